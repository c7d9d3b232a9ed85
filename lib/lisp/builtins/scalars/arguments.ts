import {
  BIGINT_COMPARISON,
  display,
  isNumber,
  Keyword,
  type LispNumber,
  Opaque,
  spend,
  Sym,
  type Value,
  WholeFloat,
  wrongType,
} from "../../core.ts";

/** `value`, which `who` needs to be a number. */
export function asNumber(value: Value, who: string): LispNumber {
  if (isNumber(value)) return value;
  throw wrongType(
    who,
    typeof value === "string" ? "a number (see parse-double)" : "a number",
    value,
  );
}

/** The number `value` in a form that JavaScript's operators compare exactly. */
export function magnitude(value: Value, who: string): number | bigint {
  if (typeof value === "number") return value;
  if (value instanceof WholeFloat) return value.value;
  spend(BIGINT_COMPARISON);
  return asNumber(value, who) as bigint;
}

/** The nearest double to the number `value`. */
export function toDouble(value: Value, who: string): number {
  return typeof value === "number" ? value : Number(magnitude(value, who));
}

/** A position or a count. A float loses its fraction, as in Clojure. */
export function toIndex(value: Value, who: string): number {
  return Math.trunc(toDouble(value, who)) || 0;
}

/** `value`, which `who` needs to be a string. */
export function asString(value: Value, who: string): string {
  if (typeof value === "string") return value;
  throw wrongType(who, "a string", value);
}

/** The text of a string or another single value, for the functions that Clojure lets take those. */
export function textOf(value: Value, who: string): string {
  if (typeof value === "string") return value;
  const isSingle = isNumber(value) || typeof value === "boolean" || value instanceof Keyword ||
    value instanceof Sym || value instanceof Opaque;
  return isSingle ? display(value) : asString(value, who);
}
