/** Whole processes through `dist/ptc`, beside an empty Deno program. `WORKLOADS` picks cases by name. */

import { emptyProgram, ms, printTable, sideBySide, times } from "./measure.ts";
import { CASES } from "./process_cases.ts";

export async function run(scratch: string): Promise<void> {
  const rows: string[][] = [];
  const wanted = Deno.env.get("WORKLOADS")?.split(",");
  for (const { name, target, prepare } of CASES) {
    if (wanted?.every((part) => !name.includes(part))) continue;
    const task = await prepare(Deno.makeTempDirSync({ dir: scratch }));
    const [empty, ptc] = await sideBySide(target ? 41 : 7, [emptyProgram(scratch), task]);
    rows.push([name, ms(ptc), ms(empty), times(ptc / empty), target ? `${target}x` : ""]);
  }
  printTable("Whole process", ["Command", "ptc", "Empty Deno program", "Ratio", "Target"], rows);
}
