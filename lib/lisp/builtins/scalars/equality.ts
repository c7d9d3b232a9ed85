import { type Builtin, compare, equal, type Value } from "../../core.ts";

function allEqual(xs: readonly Value[]): boolean {
  return xs.every((x, i) => i === 0 || equal(xs[i - 1], x));
}

/** Equality and order of any values. */
export const equality: Builtin[] = [
  {
    name: "=",
    aliases: ["=="],
    params: ["x y", "x & more"],
    doc: "Whether all are equal. Collections compare by content, and 1 equals 1.0.",
    run: equal,
    runAll: allEqual,
  },
  {
    name: "not=",
    params: ["x y", "x & more"],
    doc: "Whether any two differ.",
    run: (a, b) => !equal(a, b),
    runAll: (xs) => !allEqual(xs),
  },
  {
    name: "compare",
    params: ["x y"],
    doc: "-1, 0 or 1 as x sorts before, with or after y. nil is first; unlike types are an error.",
    run: (a, b) => Math.sign(compare(a, b)) + 0,
  },
];
