/**
 * Arithmetic on the number forms of lib/json/value.ts. Integers never overflow or become floats.
 */

import {
  charge,
  float,
  integer,
  isInteger,
  isSafe,
  LispError,
  type LispNumber,
  printNumber,
  spend,
  type Value,
  WholeFloat,
} from "../../core.ts";
import { machine } from "../../runtime/machine.ts";
import { bigintBytes, SHARED_INTEGER } from "../../values/size.ts";
import { toDouble } from "./arguments.ts";

/** About 630,000 digits. V8 cannot be interrupted while it multiplies or prints one integer. */
const MAX_INTEGER_BITS = 2 ** 21;

/** Whether `value` fits Java's `long`. */
export function isLong(value: number | bigint): boolean {
  return typeof value === "number" || BigInt.asIntN(64, value) === value;
}

/** Arithmetic on integers below this is so cheap that measuring them would cost more. */
const MODEST = 2n ** 255n;
const MINUS_MODEST = -MODEST;

function isModest(value: bigint): boolean {
  return value < MODEST && value > MINUS_MODEST;
}

// Made once: a closure for each call would be half of all that the call allocates.
const plus = (x: bigint, y: bigint) => x + y;
const minus = (x: bigint, y: bigint) => x - y;
const times = (x: bigint, y: bigint) => x * y;
const over = (x: bigint, y: bigint) => x / y;
const leftOver = (x: bigint, y: bigint) => x % y;

/** Applies `operation` to two integers of any size, and pays for it first. */
function exactly(a: Value, b: Value, operation: typeof plus): LispNumber {
  const x = typeof a === "bigint" ? a : BigInt(a as number);
  const y = typeof b === "bigint" ? b : BigInt(b as number);
  if ((typeof a === "number" || isModest(x)) && (typeof b === "number" || isModest(y))) {
    charge(64);
    return integer(operation(x, y));
  }
  return exactlyHuge(x, y, operation);
}

function exactlyHuge(x: bigint, y: bigint, operation: typeof plus): LispNumber {
  const [xBits, yBits] = [bigintBytes(x) * 8, bigintBytes(y) * 8];
  charge((xBits + yBits) >>> 3);
  spend(Math.min(xBits * yBits / 65536, 1e6) >>> 0);
  const result = operation(x, y);
  const bytes = bigintBytes(result);
  if (bytes >= SHARED_INTEGER) machine.evaluation?.heap.noteCopy(bytes);
  if (bytes * 8 > MAX_INTEGER_BITS) {
    throw new LispError(
      "memory_exceeded",
      `an integer may have at most ${MAX_INTEGER_BITS} bits; use floats, or reduce it with mod`,
    );
  }
  return integer(result);
}

function areIntegers(a: Value, b: Value): boolean {
  return isInteger(a) && isInteger(b);
}

/** Whether what JavaScript makes of two numbers is right: a fraction, or all are safe integers. */
export function isExact(a: number, b: number, result: number): boolean {
  return Math.floor(result) < result || isSafe(result) && isSafe(a) && isSafe(b);
}

/** `+`. */
export function add(a: Value, b: Value, who = "+"): LispNumber {
  if (typeof a === "number" && typeof b === "number" && isExact(a, b, a + b)) return a + b;
  return areIntegers(a, b) ? exactly(a, b, plus) : float(toDouble(a, who) + toDouble(b, who));
}

/** V8's quicker optimizer would box a variable's float at every step. */
const total = new Float64Array(1);

/** `first` plus the items from an index on, if JavaScript's sum is right at every step. */
export function addPlain(first: number, xs: readonly Value[], from: number): number | undefined {
  spend(xs.length - from);
  total[0] = first;
  // So few small integers cannot add up to an unsafe one.
  const isSmall = (first | 0) === first && xs.length < 2 ** 21;
  const next = isSmall ? addSmall(xs, from) : from;
  if (next < xs.length && !addExact(xs, next)) return undefined;
  return total[0] === (total[0] | 0) ? total[0] | 0 : total[0];
}

/** Adds items for as long as they are small integers, and gives the index of the next. */
function addSmall(xs: readonly Value[], index: number): number {
  for (; index < xs.length; index++) {
    const x = xs[index];
    if (typeof x !== "number" || (x | 0) !== x) break;
    total[0] += x;
  }
  return index;
}

function addExact(xs: readonly Value[], from: number): boolean {
  for (let i = from; i < xs.length; i++) {
    const x = xs[i];
    if (typeof x !== "number" || !isExact(total[0], x, total[0] + x)) return false;
    total[0] += x;
  }
  return true;
}

/** `+` of two or more. */
export function sum(values: readonly Value[]): Value {
  const first = values[0];
  const plain = typeof first === "number" ? addPlain(first, values, 1) : undefined;
  if (plain !== undefined) return plain;
  let result = first;
  for (let i = 1; i < values.length; i++) result = add(result, values[i]);
  return result;
}

/** `-`. */
export function subtract(a: Value, b: Value, who = "-"): LispNumber {
  if (typeof a === "number" && typeof b === "number" && isExact(a, b, a - b)) return a - b;
  return areIntegers(a, b) ? exactly(a, b, minus) : float(toDouble(a, who) - toDouble(b, who));
}

/** `*`. */
export function multiply(a: Value, b: Value): LispNumber {
  // Adding zero turns the negative zero of `0 * -1` into the integer.
  if (typeof a === "number" && typeof b === "number" && isExact(a, b, a * b)) return a * b + 0;
  return areIntegers(a, b) ? exactly(a, b, times) : float(toDouble(a, "*") * toDouble(b, "*"));
}

function divisionByZero(who: string): LispError {
  return new LispError("arithmetic_error", `${who} cannot divide by zero; test the divisor first`);
}

/** `/`, which always gives a float. Only the integer zero is refused as a divisor. */
export function divide(a: Value, b: Value): LispNumber {
  const x = toDouble(a, "/");
  const y = toDouble(b, "/");
  if (b === 0) throw divisionByZero("/");
  if (!areIntegers(a, b)) return float(x / y);
  if (typeof a === "number" && typeof b === "number") return float(x / y + 0);
  return divideLarge(a, b);
}

/** Rounding large integers first would round twice, or make them infinite. */
function divideLarge(a: Value, b: Value): LispNumber {
  const [p, q] = [BigInt(a as number), BigInt(b as number)];
  const shift = 80 + 4 * (q.toString(16).length - p.toString(16).length);
  const scaled = exactly(p, q, (p, q) => {
    const [n, d] = shift < 0 ? [p, q << BigInt(-shift)] : [p << BigInt(shift), q];
    const whole = n / d;
    // An odd last bit keeps a quotient that is just past a tie from rounding as one.
    return whole % 2n !== 0n || whole * d === n ? whole : whole + (whole < 0n ? -1n : 1n);
  });
  return float(Number(scaled) / 2 ** (shift >> 1) / 2 ** (shift >> 1) + 0);
}

function floatQuotient(a: Value, b: Value, who: string): number {
  const quotient = toDouble(a, who) / toDouble(b, who);
  if (Number.isFinite(quotient)) return Math.trunc(quotient) + 0;
  if (toDouble(b, who) === 0) throw divisionByZero(who);
  const operands = [a, b].map((n) => printNumber(n as LispNumber)).join(" by ");
  throw new LispError("arithmetic_error", `${who} has no finite result when dividing ${operands}`);
}

/** `quot`: the quotient, rounded toward zero. */
export function quotient(a: Value, b: Value): LispNumber {
  if (b === 0 || !areIntegers(a, b)) return float(floatQuotient(a, b, "quot"));
  // No quotient of safe integers is so near the next integer as to round to it.
  if (typeof a === "number" && typeof b === "number") return Math.trunc(a / b) + 0;
  return exactly(a, b, over);
}

/** `rem`: the remainder, with the sign of `a`. */
export function remainder(a: Value, b: Value, who = "rem"): LispNumber {
  if (b === 0 || !areIntegers(a, b)) {
    return float(toDouble(a, who) - floatQuotient(a, b, who) * toDouble(b, who));
  }
  if (typeof a === "number" && typeof b === "number") return a - Math.trunc(a / b) * b + 0;
  return exactly(a, b, leftOver);
}

function signOf(value: LispNumber): number {
  if (typeof value === "bigint") return value < 0n ? -1 : 1;
  return Math.sign(value instanceof WholeFloat ? value.value : value);
}

/** `mod`: the remainder, with the sign of `b`. */
export function modulo(a: Value, b: Value, who = "mod"): LispNumber {
  const rest = remainder(a, b, who);
  const sign = signOf(rest);
  return sign !== 0 && sign < 0 !== signOf(b as LispNumber) < 0 ? add(rest, b) : rest;
}

/** The integer that `round` makes of `value`. Infinities and NaN stay as they are. */
export function toWhole(value: Value, who: string, round: (x: number) => number): LispNumber {
  if (typeof value === "bigint") return value;
  if (value instanceof WholeFloat) return value.value + 0;
  const whole = round(toDouble(value, who)) + 0;
  return isSafe(whole) || !Number.isFinite(whole) ? whole : BigInt(whole);
}
