/** Whole processes through `dist/ptc`, beside an empty Deno program. */

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../bundle.ts";
import { emptyProgram, ms, output, printTable, PTC, sideBySide, times } from "./measure.ts";

export async function run(scratch: string): Promise<void> {
  const source = join(ROOT, "fixtures/workloads");
  const rows: string[][] = [];
  for (const name of [...Deno.readDirSync(source)].map((entry) => entry.name).sort()) {
    const dir = join(scratch, name);
    cpSync(join(source, name), dir, { recursive: true });
    output([Deno.execPath(), "run", "-A", "--no-config", "gen.mjs"], dir);
    const expected = JSON.parse(Deno.readTextFileSync(join(dir, "expected.json")));
    const command = [PTC, "run", "ptc.json", "--host-config", "ptc-host.json"];
    const [empty, ptc] = await sideBySide(name === "hello" ? 61 : 11, [
      emptyProgram(scratch),
      () => assert.deepEqual(JSON.parse(output(command, dir)), expected),
    ]);
    rows.push([name, ms(ptc), ms(empty), times(ptc / empty)]);
  }
  printTable("Whole process", ["Workload", "ptc", "Empty Deno program", "Ratio"], rows);
}
