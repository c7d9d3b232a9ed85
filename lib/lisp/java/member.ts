/** Declaring Java members, and taking their arguments the way Clojure passes them. */

import { type Builtin, isNumber, isSafe, LispError, mention, type Value } from "../core.ts";
import { toDouble } from "../builtins/scalars/arguments.ts";
import { isLong, toWhole } from "../builtins/scalars/numbers.ts";

/** Receives the member's name first, for its errors. */
type Body = (who: string, ...args: Value[]) => Value;

/** A method, static method or constructor. `params` separates its overloads with ` | `. */
export function member(name: string, params: string, doc: string, body: Body): Builtin {
  return { name, params: params.split(" | "), doc, run: body.bind(undefined, name) };
}

/** A static field. */
export function field(name: string, doc: string, constant: () => Value): Builtin {
  return { name, params: [], doc, constant };
}

/** The error for an argument of the wrong class. */
export function wrongClass(who: string, expected: string, got: Value): LispError {
  return new LispError("java_type_error", `${who} expects ${expected}, got ${mention(got)}`);
}

/** The error for an argument of the right class that the member cannot use. */
export function outOfDomain(who: string, expected: string, got: Value): LispError {
  return new LispError("java_domain_error", `${who} expects ${expected}, got ${mention(got)}`);
}

/** An argument for a `String` parameter. */
export function javaString(who: string, value: Value): string {
  if (typeof value === "string") return value;
  throw wrongClass(who, "a string", value);
}

/** The text that a parser is given. As in Java, nil is bad text rather than a wrong class. */
export function parserInput(who: string, value: Value): string {
  if (value === null) throw outOfDomain(who, "a string", value);
  return javaString(who, value);
}

/** An argument for a `long` parameter. A float loses its fraction. */
export function javaLong(who: string, value: Value): number | bigint {
  if (isSafe(value)) return value as number;
  const whole = isNumber(value)
    ? (toWhole(value, who, Math.trunc) || 0) as number | bigint
    : Infinity;
  if (whole !== Infinity && whole !== -Infinity && isLong(whole)) return whole;
  throw wrongClass(who, "a number that fits 64 bits", value);
}

/** An argument for an `int` parameter. */
export function javaInt(who: string, value: Value): number {
  const whole = javaLong(who, value);
  if (typeof whole === "number" && (whole | 0) === whole) return whole;
  throw wrongClass(who, "a number that fits 32 bits", value);
}

/** An argument for a `double` parameter. */
export function javaDouble(who: string, value: Value): number {
  if (typeof value === "number") return value;
  if (isNumber(value)) return toDouble(value, who);
  throw wrongClass(who, "a number", value);
}
