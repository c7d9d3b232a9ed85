import { type Builtin, isInteger, isNumber, type Value } from "../../core.ts";
import { magnitude } from "./arguments.ts";

type Magnitude = number | bigint;

function ordering(
  name: string,
  doc: string,
  holds: (a: Magnitude, b: Magnitude) => boolean,
): Builtin {
  const run = (a: Value, b: Value) => holds(magnitude(a, name), magnitude(b, name));
  return {
    name,
    params: ["x y", "x & more"],
    doc: `Whether each number is ${doc} the next. Use compare for strings and dates.`,
    run,
    runAll: (xs) => xs.every((x, i) => i === 0 || run(xs[i - 1], x)),
  };
}

/** A builtin that asks one thing of any value. */
export function predicate(
  name: string,
  doc: string,
  run: (x: Value) => boolean,
  ...aliases: string[]
): Builtin {
  return { name, aliases, params: ["x"], doc, run };
}

/** Data is often missing, so these are false for a value that is not a number. */
function property(name: string, doc: string, holds: (x: Magnitude) => boolean): Builtin {
  return predicate(name, `Whether x is ${doc}.`, (x) => isNumber(x) && holds(magnitude(x, name)));
}

function parity(x: Magnitude): number {
  return Math.abs(typeof x === "number" ? x % 2 : Number(BigInt.asUintN(1, x)));
}

/** Ordering numbers, and questions about them. */
export const comparison: Builtin[] = [
  ordering("<", "below", (a, b) => a < b),
  ordering("<=", "at most", (a, b) => a <= b),
  ordering(">", "above", (a, b) => a > b),
  ordering(">=", "at least", (a, b) => a >= b),
  predicate("number?", "Whether x is an integer or a float.", isNumber),
  predicate("integer?", "Whether x is an integer of any size.", isInteger, "int?", "rational?"),
  predicate("float?", "Whether x is a float.", (x) => isNumber(x) && !isInteger(x), "double?"),
  predicate("ratio?", "False: there are no ratios or decimals.", () => false, "decimal?"),
  predicate(
    "nat-int?",
    "Whether x is an integer from zero up.",
    (x) => isInteger(x) && (x as number) >= 0,
  ),
  predicate(
    "pos-int?",
    "Whether x is an integer above zero.",
    (x) => isInteger(x) && (x as number) > 0,
  ),
  predicate(
    "neg-int?",
    "Whether x is an integer below zero.",
    (x) => isInteger(x) && (x as number) < 0,
  ),
  property("zero?", "the number zero", (x) => x === 0),
  property("pos?", "a number above zero", (x) => x > 0),
  property("neg?", "a number below zero", (x) => x < 0),
  property("even?", "a whole number that 2 divides", (x) => parity(x) === 0),
  property("odd?", "a whole number that 2 does not divide", (x) => parity(x) === 1),
  property("infinite?", "##Inf or ##-Inf", (x) => x === Infinity || x === -Infinity),
  property("NaN?", "##NaN", Number.isNaN),
];
