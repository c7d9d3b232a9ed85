/** Bit operations work on 64-bit two's complement integers, as on the JVM. */

import { type Builtin, integer, isInteger, type Value, wrongType } from "../../core.ts";
import { isLong } from "./numbers.ts";

function asLong(value: Value, who: string): bigint {
  if (isInteger(value) && isLong(value as bigint)) return BigInt(value as bigint);
  throw wrongType(who, "an integer that fits 64 bits", value);
}

function isInt32(value: Value): value is number {
  return typeof value === "number" && (value | 0) === value;
}

/** `combine` must work on two 32-bit numbers and on two bigints alike. */
function logical(name: string, doc: string, combine: (a: number, b: number) => number): Builtin {
  const wide = combine as unknown as (a: bigint, b: bigint) => bigint;
  const run = (a: Value, b: Value): Value =>
    isInt32(a) && isInt32(b) ? combine(a, b) : integer(wide(asLong(a, name), asLong(b, name)));
  return { name, params: ["x y", "x y & more"], doc, run, runAll: (xs) => xs.reduce(run) };
}

/** `quick` may answer for a safe integer, with the same result as `exact`. */
function positional(
  name: string,
  doc: string,
  exact: (x: bigint, n: bigint) => bigint,
  quick?: (x: number, scale: number) => number,
): Builtin {
  function run(x: Value, n: Value): Value {
    if (quick && Number.isSafeInteger(x) && isInt32(n)) {
      const result = quick(x as number, 2 ** (n & 63));
      if (Number.isSafeInteger(result)) return result;
    }
    return integer(BigInt.asIntN(64, exact(asLong(x, name), asLong(n, name) & 63n)));
  }
  return { name, params: ["x n"], doc, run };
}

/** The bit operations. */
export const bits: Builtin[] = [
  logical("bit-and", "The bits set in every integer.", (a, b) => a & b),
  logical("bit-or", "The bits set in any integer.", (a, b) => a | b),
  logical("bit-xor", "The bits set in an odd number of the integers.", (a, b) => a ^ b),
  logical("bit-and-not", "The bits of x that are set in none of the rest.", (a, b) => a & ~b),
  {
    name: "bit-not",
    params: ["x"],
    doc: "x with every bit flipped.",
    run: (x) => integer(~asLong(x, "bit-not")),
  },
  positional(
    "bit-shift-left",
    "x moved n bits up, within 64 bits.",
    (x, n) => x << n,
    (x, scale) => x * scale,
  ),
  positional(
    "bit-shift-right",
    "x moved n bits down, keeping its sign.",
    (x, n) => x >> n,
    (x, scale) => Math.floor(x / scale),
  ),
  positional(
    "unsigned-bit-shift-right",
    "x moved n bits down, filling with zeros.",
    (x, n) => BigInt.asUintN(64, x) >> n,
  ),
  positional("bit-set", "x with bit n on.", (x, n) => x | 1n << n),
  positional("bit-clear", "x with bit n off.", (x, n) => x & ~(1n << n)),
  positional("bit-flip", "x with bit n flipped.", (x, n) => x ^ 1n << n),
  {
    name: "bit-test",
    params: ["x n"],
    doc: "Whether bit n of x is on.",
    run: (x, n) => (asLong(x, "bit-test") >> (asLong(n, "bit-test") & 63n) & 1n) === 1n,
  },
];
