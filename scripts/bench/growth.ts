/** Whether changing a collection step by step takes ten times as long at ten times the size. */

import assert from "node:assert/strict";
import { compileBundle } from "../../lib/lisp/mod.ts";
import { ms, printTable, sideBySide, times } from "./measure.ts";

const SMALL = 20_000;
const LARGE = 200_000;
const LIMITS = { timeoutMs: 120_000, heapBytes: 1_000_000_000 };

/** A start, one step on `c` for each `i` below `n`, and a measure of `c` that each step raises by 1. */
const STEPS: Record<string, [start: string, step: string, size: string]> = {
  "assoc": ["{}", "(assoc c i i)", "(count c)"],
  "conj": ["[]", "(conj c i)", "(count c)"],
  "update-in": ["{}", "(update-in c [:by-id i :n] (fnil inc 0))", "(count (:by-id c))"],
  "str": ['""', '(str c "x")', "(.length c)"],
  "rest": ["(range n)", "(rest c)", "(- n (count c))"],
  "first and disj": ["(set (range n))", "(disj c (first c))", "(- n (count c))"],
};

/** A program that gives the size of the last version, and of the middle one if all are kept. */
function program(name: string, keeps: boolean): string {
  const [start, step, size] = STEPS[name];
  const all = name === "rest"
    ? `(loop [c ${start} old []] (if (empty? c) [c old] (recur ${step} ${
      keeps ? "(conj old c)" : "old"
    })))`
    : keeps
    ? `(reduce (fn [[c old] i] [${step} (conj old c)]) [${start} []] (range n))`
    : `[(reduce (fn [c i] ${step}) ${start} (range n)) []]`;
  return `(let [n data/n size (fn [c] ${size}) [c old] ${all}]
    [(size c) (some-> (get old (quot n 2)) size)])`;
}

export async function run(): Promise<void> {
  const bundle = compileBundle([]);
  const rows: string[][] = [];
  for (const name in STEPS) {
    for (const keeps of [false, true]) {
      // Every version of a string counts in full, so only a tenth as many fit the heap.
      const sizes = [SMALL, LARGE].map((n) => name === "str" && keeps ? n / 10 : n);
      const [small, large] = await sideBySide(
        5,
        sizes.map((n) => async () => {
          const outcome = await bundle.evaluate(program(name, keeps), {
            limits: LIMITS,
            data: { n },
          });
          if (outcome.status === "error") throw outcome.error;
          assert.deepEqual(outcome.value, [n, keeps ? n / 2 : null]);
        }),
      );
      rows.push([
        name,
        keeps ? "kept" : "dropped",
        `${sizes[0]}`,
        ms(small),
        ms(large),
        times(large / small),
      ]);
    }
  }
  printTable(
    "Growth",
    ["Step", "Old versions", "Steps", "Time", "Ten times as many", "Ratio"],
    rows,
  );
}
