/** A workload as an application, evaluated in this process or by the executable. */

import { join } from "node:path";
import { loadPlan, openTarget } from "../../../lib/config/mod.ts";
import * as kernel from "../../../lib/kernel/mod.ts";
import { output, PTC } from "../measure.ts";

/** As generous as the limits that the peers get. */
const LIMITS = {
  run_duration_ms: 600_000,
  workflow_timeout_ms: 600_000,
  workflow_heap_words: 200_000_000,
  terminal_result_bytes: 16_000_000,
};

export interface Application {
  readonly inputFile: string;
  /** Compiles the program afresh, as the peers must, and runs it from text to text. */
  warm(): Promise<string>;
  /** One whole `ptc run`. */
  cold(): string;
}

/** Writes an application into the new folder `dir`. */
export async function application(dir: string, lisp: string, text: string): Promise<Application> {
  Deno.mkdirSync(dir);
  const write = (name: string, content: string) => {
    Deno.writeTextFileSync(join(dir, name), content);
    return join(dir, name);
  };
  write("main.clj", lisp);
  const inputFile = write("input.json", text);
  const hostConfig = write("ptc-host.json", JSON.stringify({ install: {}, limits: LIMITS }));
  const workflow = { components: [{ id: "bench", path: "main.clj" }], entry: "bench/run" };
  const manifest = write(
    "ptc.json",
    JSON.stringify({ version: 1, workflow, input: { path: "input.json" }, limits: LIMITS }),
  );
  const plan = await loadPlan(openTarget(manifest), { hostConfig });
  return {
    inputFile,
    async warm() {
      const compiled = await kernel.compile(plan.application);
      const input = kernel.readInput(compiled, { ...plan.input, content: text });
      const outcome = await kernel.run(compiled, input, { runId: "bench" });
      if (!outcome.ok) throw new Error(JSON.stringify(outcome.diagnostic));
      return outcome.result;
    },
    cold: () => output([PTC, "run", manifest, "--host-config", hostConfig]),
  };
}
