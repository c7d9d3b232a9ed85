/** Growth in the evaluator's own count of its work, which caches and collectors do not bend. */

import { join } from "node:path";
import { machine } from "../../../lib/lisp/runtime/machine.ts";
import { output, printTable, times } from "../measure.ts";
import { application } from "./ptc.ts";
import { seeded } from "./workload.ts";
import * as WORKLOADS from "./workloads/mod.ts";

/** Counts in a process of its own, since watching the fuel would slow every later suite. */
export function run(scratch: string): Promise<void> {
  console.log(output([Deno.execPath(), "run", "-A", import.meta.filename!, scratch]));
  return Promise.resolve();
}

if (import.meta.main) {
  let { fuel } = machine;
  let spent = 0;
  Object.defineProperty(machine, "fuel", {
    get: () => fuel,
    set(left: number) {
      spent += Math.max(fuel - left, 0);
      fuel = left;
    },
  });
  const rows: string[][] = [];
  for (const [name, { sizes, growth = 10, lisp, input }] of Object.entries(WORKLOADS)) {
    const counts: number[] = [];
    for (const size of sizes) {
      const text = JSON.stringify(input(size, seeded()));
      const { warm } = await application(join(Deno.args[0], `${name}-${size}`), lisp, text);
      spent = 0;
      await warm();
      counts.push(spent);
    }
    rows.push([name, times(growth), times(counts[1] / counts[0])]);
  }
  printTable("Growth from the small input to the large", ["Workload", "Algorithm", "Fuel"], rows);
}
