/** `deno task bench [SUITE…]`. Every suite checks each result that it times. */

import type { Workload } from "./evaluation/workload.ts";

interface Suite {
  run(scratch: string): Promise<void>;
}

async function evaluating(workloads: Promise<Record<string, Workload>>): Promise<Suite> {
  const { compare } = await import("./evaluation/mod.ts");
  return { run: async (scratch) => compare(await workloads, scratch) };
}

const SUITES: Record<string, () => Promise<Suite>> = {
  serve: () => import("./serve.ts"),
  process: () => import("./process.ts"),
  growth: () => import("./growth.ts"),
  evaluation: () => evaluating(import("./evaluation/workloads/mod.ts")),
  further: () => evaluating(import("./evaluation/further/mod.ts")),
  fuel: () => import("./evaluation/fuel.ts"),
  evidence: () => import("./evidence.ts"),
  viewer: () => import("./viewer.ts"),
};

for (const name of Deno.args.length ? Deno.args : Object.keys(SUITES)) {
  if (!Object.hasOwn(SUITES, name)) throw new Error(`The suites are ${Object.keys(SUITES)}.`);
  const scratch = Deno.makeTempDirSync({ prefix: "ptc-bench-" });
  try {
    await (await SUITES[name]()).run(scratch);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}
