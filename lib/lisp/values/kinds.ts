import { isSafe, WholeFloat } from "../../json/value.ts";
import { Keyword } from "./keyword.ts";
import { LispSet } from "./set.ts";
import { Endless, Fn, type LispNumber, Opaque, Reduced, Sym, type Value } from "./types.ts";
import { isVector } from "./vector.ts";

/** Only nil and false are not. */
export function truthy(value: Value): boolean {
  return value !== null && value !== false;
}

/** Whether `value` is an integer or a float. */
export function isNumber(value: unknown): value is LispNumber {
  return typeof value === "number" || typeof value === "bigint" || value instanceof WholeFloat;
}

/** Whether `value` is an integer of any size. */
export function isInteger(value: unknown): boolean {
  return typeof value === "bigint" || isSafe(value);
}

/** The kind of a value as messages name it. */
export function typeName(value: Value): string {
  if (value === null) return "nil";
  if (typeof value === "string" || typeof value === "boolean") return typeof value;
  if (isNumber(value)) return isInteger(value) ? "integer" : "float";
  if (value instanceof Keyword) return "keyword";
  if (isVector(value)) return "vector";
  if (value instanceof LispSet) return "set";
  if (value instanceof Fn) return "function";
  if (value instanceof Sym) return "symbol";
  if (value instanceof Endless) return "endless sequence";
  if (value instanceof Reduced) return "reduced";
  return value instanceof Opaque ? value.type : "map";
}
