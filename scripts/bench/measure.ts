/** What every benchmark shares: interleaved timing, and tables of ratios. */

import { join } from "node:path";
import { ROOT } from "../bundle.ts";

export const PTC: string = Deno.env.get("PTC_BIN") ?? join(ROOT, "dist/ptc");

export function median(samples: number[]): number {
  return samples.toSorted((a, b) => a - b)[samples.length >> 1];
}

/** The median milliseconds of each task. They take turns, so that drift affects all alike. */
export async function sideBySide(rounds: number, tasks: (() => unknown)[]): Promise<number[]> {
  const samples = tasks.map((): number[] => []);
  // Round zero fills the caches.
  for (let round = 0; round <= rounds; round++) {
    for (const [i, task] of tasks.entries()) {
      const start = performance.now();
      await task();
      if (round) samples[i].push(performance.now() - start);
    }
  }
  return samples.map(median);
}

/** The stdout of a command that must succeed. */
export function output([command, ...args]: string[], cwd?: string, env = {}): string {
  const { success, stdout } = new Deno.Command(command, { args, cwd, env, stderr: "inherit" })
    .outputSync();
  if (!success) throw new Error(`${command} ${args.join(" ")} failed`);
  return new TextDecoder().decode(stdout);
}

/** The yardstick for whole processes: Deno running an empty file in `dir`. */
export function emptyProgram(dir: string): () => string {
  const file = join(dir, "empty.js");
  Deno.writeTextFileSync(file, "");
  // A well-used cache would slow it down, and flatter every ratio.
  const env = { DENO_DIR: join(dir, "cache"), DENO_NO_UPDATE_CHECK: "1" };
  return () => output([Deno.execPath(), "run", "--no-config", file], dir, env);
}

export const ms = (value: number): string => `${value.toPrecision(value < 1000 ? 3 : 4)} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;

/** Prints a Markdown table, ready for docs/performance.md. */
export function printTable(title: string, head: string[], rows: string[][]): void {
  const widths = head.map((_, i) => Math.max(3, ...[head, ...rows].map((row) => row[i].length)));
  const line = (row: string[]) => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log([`\n${title}\n`, ...[head, rule, ...rows].map(line)].join("\n"));
}
