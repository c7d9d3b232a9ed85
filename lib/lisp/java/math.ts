import { absolute } from "../builtins/scalars/arithmetic.ts";
import { isLong, modulo, quotient, subtract, toWhole } from "../builtins/scalars/numbers.ts";
import { type Builtin, float, integer, isInteger, type Value } from "../core.ts";
import { field, javaDouble, javaLong, member, wrongClass } from "./member.ts";

const LONG_MIN = -(2n ** 63n);

function unary(name: string, doc: string, f: (x: number) => number): Builtin {
  return member(
    `Math/${name}`,
    "x",
    `${doc}, as a float.`,
    (who, x) => float(f(javaDouble(who, x))),
  );
}

function binary(
  name: string,
  params: string,
  doc: string,
  f: (a: number, b: number) => number,
): Builtin {
  return member(
    `Math/${name}`,
    params,
    `${doc}, as a float.`,
    (who, a, b) => float(f(javaDouble(who, a), javaDouble(who, b))),
  );
}

function extreme(name: "max" | "min", doc: string): Builtin {
  return member(
    `Math/${name}`,
    "x y",
    `The ${doc} of two integers, or of two floats.`,
    (who, a, b) => {
      const result = float(Math[name](javaDouble(who, a), javaDouble(who, b)));
      if (isInteger(a) !== isInteger(b)) {
        throw wrongClass(who, `two integers or two floats (${name} takes a mix)`, [a, b]);
      }
      return !isInteger(a)
        ? result
        : javaLong(who, a) > javaLong(who, b) === (name === "max")
        ? a
        : b;
    },
  );
}

function abs(who: string, x: Value): Value {
  if (!isInteger(x)) return float(Math.abs(javaDouble(who, x)));
  return javaLong(who, x) === LONG_MIN ? x : absolute(x);
}

function round(who: string, x: Value): Value {
  if (isInteger(x)) throw wrongClass(who, "a float (round takes any number)", x);
  const value = javaDouble(who, x) || 0;
  if (Math.abs(value) >= 2 ** 63) return value < 0 ? LONG_MIN : ~LONG_MIN;
  return toWhole(float(value), who, Math.round);
}

function rint(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

function floorDiv(who: string, a: Value, b: Value): Value {
  const [x, y] = [javaLong(who, a), javaLong(who, b)];
  const result = quotient(subtract(x, modulo(x, y, who)), y) as number | bigint;
  return isLong(result) ? result : integer(LONG_MIN);
}

/** The members of Math. */
export const math: Builtin[] = [
  field("Math/PI", "Half a turn, in radians.", () => Math.PI),
  field("Math/E", "The base of natural logarithms.", () => Math.E),
  member("Math/abs", "x", "A float or 64-bit integer without its sign.", abs),
  member("Math/round", "x", "The integer nearest to a float; halves go up.", round),
  extreme("max", "greater"),
  extreme("min", "lesser"),
  member("Math/floorDiv", "x y", "The integer x divided by y, rounded down.", floorDiv),
  member(
    "Math/floorMod",
    "x y",
    "What floorDiv leaves over.",
    (who, x, y) => modulo(javaLong(who, x), javaLong(who, y), who),
  ),
  unary("ceil", "x rounded up", Math.ceil),
  unary("floor", "x rounded down", Math.floor),
  unary("rint", "x rounded, with halves going to the even side", rint),
  unary("signum", "The sign of x: -1, 0 or 1", Math.sign),
  unary("sqrt", "The square root", Math.sqrt),
  unary("cbrt", "The cube root", Math.cbrt),
  unary("exp", "e to the power x", Math.exp),
  unary("log", "The natural logarithm", Math.log),
  unary("log10", "The logarithm to base 10", Math.log10),
  unary("log1p", "The natural logarithm of 1 + x", Math.log1p),
  unary("sin", "The sine of x radians", Math.sin),
  unary("cos", "The cosine of x radians", Math.cos),
  unary("tan", "The tangent of x radians", Math.tan),
  unary("tanh", "The hyperbolic tangent", Math.tanh),
  unary("asin", "The angle whose sine is x", Math.asin),
  unary("acos", "The angle whose cosine is x", Math.acos),
  unary("atan", "The angle whose tangent is x", Math.atan),
  unary("toRadians", "x degrees in radians", (x) => x * (Math.PI / 180)),
  unary("toDegrees", "x radians in degrees", (x) => x * (180 / Math.PI)),
  binary("atan2", "y x", "The angle of the point (x, y)", Math.atan2),
  binary("hypot", "x y", "The distance from the origin to (x, y)", Math.hypot),
  binary("pow", "x y", "x to the power y", Math.pow),
];
