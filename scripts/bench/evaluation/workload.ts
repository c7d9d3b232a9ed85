/** One job, written three times, each as its language would have it. */

import { join } from "node:path";
import { ROOT } from "../../bundle.ts";

/** Gives a whole number below `bound`; the sequence is the same on every run. */
export type Random = (bound: number) => number;

export interface Workload<Input = unknown> {
  /** Two sizes, of which the second is about ten times the work. */
  readonly sizes: readonly [number, number];
  /** By how much the algorithm's work grows between them, if not tenfold. */
  readonly growth?: number;
  input(size: number, random: Random): Input;
  /** A component that defines `bench/run`. */
  readonly lisp: string;
  /** Defines `run(input)`. */
  readonly python: string;
  /** Also runs in QuickJS, from its source, so it may use no name from outside. */
  readonly javascript: (input: Input) => unknown;
}

/** Checks the types of a workload, and forgets them. */
export function workload<Input>(given: Workload<Input>): Workload {
  return given as Workload;
}

/** The component of an application in `fixtures/workloads`. */
export function fixture(name: string): string {
  return Deno.readTextFileSync(join(ROOT, "fixtures/workloads", name, "main.clj"));
}

export function seeded(): Random {
  let seed = 42;
  return (bound) => (seed = (seed * 48271) % 2147483647) % bound;
}

export function list<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}

export function pick<T>(choices: readonly T[], random: Random): T {
  return choices[random(choices.length)];
}

export function word(random: Random): string {
  return String.fromCharCode(...list(2 + random(8), () => 97 + random(26)));
}
