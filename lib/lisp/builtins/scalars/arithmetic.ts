import {
  type Builtin,
  float,
  isInteger,
  LispError,
  mention,
  type Value,
  wrongType,
} from "../../core.ts";
import { asNumber, magnitude, toDouble } from "./arguments.ts";
import {
  add,
  divide,
  isLong,
  modulo,
  multiply,
  quotient,
  remainder,
  subtract,
  sum,
  toWhole,
} from "./numbers.ts";
import { parseInteger } from "./parsing.ts";

/** An operator that folds its arguments from the left. */
function folding(
  name: string,
  doc: string,
  run: (a: Value, b: Value) => Value,
  one: (x: Value) => Value,
  none?: Value,
  many = (xs: readonly Value[]) => {
    let result = xs[0];
    for (let i = 1; i < xs.length; i++) result = run(result, xs[i]);
    return result;
  },
): Builtin {
  return {
    name,
    doc,
    params: ["x y", none === undefined ? "x & more" : "& xs"],
    run,
    runAll: (xs) => xs.length > 1 ? many(xs) : xs.length === 0 ? none! : one(xs[0]),
  };
}

/** Integers never overflow, so Clojure's promoting forms such as `+'` are other names. */
function promoting(builtin: Builtin): Builtin {
  return { ...builtin, aliases: [`${builtin.name}'`] };
}

function negate(x: Value): Value {
  return isInteger(x) ? subtract(0, x) : float(-toDouble(x, "-"));
}

/** `abs`. */
export function absolute(x: Value): Value {
  if (!isInteger(x)) return float(Math.abs(toDouble(x, "abs")));
  return (x as number) < 0 ? negate(x) : x;
}

function extreme(name: "max" | "min", doc: string): Builtin {
  return folding(name, doc, (a, b) => {
    const x = magnitude(a, name);
    const y = magnitude(b, name);
    return (name === "max" ? x > y : x < y) || Number.isNaN(x) ? a : b;
  }, (x) => x);
}

function rounding(name: string, doc: string, round: (x: number) => number): Builtin {
  return { name, params: ["x"], doc, run: (x) => toWhole(x, name, round) };
}

function narrowing(name: "int" | "long", doc: string, fits: (n: number) => boolean): Builtin {
  function run(x: Value): Value {
    if (typeof x === "string") {
      if (/^.$/su.test(x)) return x.codePointAt(0)!;
      throw wrongType(name, "a number or one character (parse-long reads digits)", x);
    }
    const whole = (toWhole(x, name, Math.trunc) || 0) as number;
    if (isInteger(whole) && fits(whole)) return whole;
    throw new LispError(
      "arithmetic_error",
      `${mention(x)} is out of range for ${name}; trunc takes a finite number of any size`,
    );
  }
  return { name, params: ["x"], doc, run };
}

function bigint(x: Value): Value {
  const whole = typeof x === "string" ? parseInteger(x) : toWhole(x, "bigint", Math.trunc);
  if (isInteger(whole)) return whole!;
  throw wrongType("bigint", "a finite number or a string of at most 100,000 digits", x);
}

/** Operators, rounding and conversions between numbers. */
export const arithmetic: Builtin[] = [
  promoting(
    folding("+", "The sum. Integers stay exact at any size.", add, (x) => asNumber(x, "+"), 0, sum),
  ),
  promoting(folding("-", "Subtracts the rest from x, or negates a lone x.", subtract, negate)),
  promoting(folding("*", "The product.", multiply, (x) => asNumber(x, "*"), 1)),
  folding(
    "/",
    "Divides x by the rest, or 1 by a lone x. Always a float; see quot.",
    divide,
    (x) => divide(1, x),
  ),
  promoting({ name: "inc", params: ["x"], doc: "One more than x.", run: (x) => add(x, 1, "inc") }),
  promoting({
    name: "dec",
    params: ["x"],
    doc: "One less than x.",
    run: (x) => subtract(x, 1, "dec"),
  }),
  {
    name: "quot",
    params: ["x y"],
    doc: "x divided by y, rounded toward zero.",
    run: quotient,
  },
  {
    name: "rem",
    params: ["x y"],
    doc: "What quot leaves over; has the sign of x.",
    run: (x, y) => remainder(x, y),
  },
  {
    name: "mod",
    params: ["x y"],
    doc: "x modulo y; has the sign of y.",
    run: (x, y) => modulo(x, y),
  },
  { name: "abs", params: ["x"], doc: "x without its sign.", run: absolute },
  extreme("max", "The greatest of the numbers."),
  extreme("min", "The least of the numbers."),
  rounding("floor", "The greatest integer not above x.", Math.floor),
  rounding("ceil", "The least integer not below x.", Math.ceil),
  rounding("trunc", "x without its fraction, as an integer.", Math.trunc),
  rounding(
    "round",
    "The nearest integer; halves go away from zero.",
    (x) => Math.sign(x) * Math.round(Math.abs(x)),
  ),
  {
    name: "sqrt",
    params: ["x"],
    doc: "The square root as a float; ##NaN below zero.",
    run: (x) => float(Math.sqrt(toDouble(x, "sqrt"))),
  },
  {
    name: "pow",
    params: ["x y"],
    doc: "x to the power y, as a float.",
    run: (x, y) => float(toDouble(x, "pow") ** toDouble(y, "pow")),
  },
  {
    name: "double",
    aliases: ["float"],
    params: ["x"],
    doc: "The number as a 64-bit float.",
    run: (x) => float(toDouble(x, "double")),
  },
  narrowing(
    "int",
    "The number without its fraction, within 32 bits; or a character's code.",
    (n) => typeof n === "number" && (n | 0) === n,
  ),
  narrowing("long", "The number without its fraction, within 64 bits.", isLong),
  {
    name: "bigint",
    aliases: ["biginteger"],
    params: ["x"],
    doc: "A number or a string of digits as an integer of any size.",
    run: bigint,
  },
];
