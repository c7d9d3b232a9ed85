import { compareUtf8 } from "./text.ts";
import { type Json, type JsonObject, WholeFloat } from "./value.ts";

/** Compact JSON that `parseJson` reads back to the same value. */
export function stringifyJson(value: Json): string {
  return byHand(value, false) ?? JSON.stringify(value);
}

/**
 * Compact JSON with keys in UTF-8 byte order, so that equal values have equal text.
 * @param isPlain Whether its keys are known to be in order, and its numbers to need no care.
 */
export function canonicalJson(value: Json, isPlain = false): string {
  return (isPlain ? undefined : byHand(value, true)) ?? JSON.stringify(value);
}

/** The shortest text that reads back as this float, and never as an integer. */
export function formatFloat(value: number): string {
  const text = Object.is(value, -0) ? "-0" : String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** The keys in UTF-8 byte order. */
export function sortedKeys(object: JsonObject): string[] {
  return Object.keys(object).sort(compareUtf8);
}

/** The text of `value`, unless `JSON.stringify` writes it faithfully, and if `sorted` in order. */
function byHand(value: Json, sorted: boolean): string | undefined {
  if (typeof value === "number") {
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return undefined;
    if (!Number.isFinite(value)) throw new RangeError(`${value} has no JSON form`);
    return formatFloat(value);
  }
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return undefined;
  if (Array.isArray(value)) return arrayByHand(value, sorted);
  return value instanceof WholeFloat ? formatFloat(value.value) : objectByHand(value, sorted);
}

function arrayByHand(items: Json[], sorted: boolean): string | undefined {
  let texts: string[] | undefined;
  for (let i = 0; i < items.length; i++) {
    const text = byHand(items[i], sorted);
    if (text !== undefined) texts ??= items.slice(0, i).map((item) => JSON.stringify(item));
    texts?.push(text ?? JSON.stringify(items[i]));
  }
  return texts && `[${texts.join(",")}]`;
}

function objectByHand(object: JsonObject, sorted: boolean): string | undefined {
  let texts: Map<string, string> | undefined;
  let inOrder = true;
  let last = "";
  for (const key in object) {
    const text = byHand(object[key], sorted);
    if (text !== undefined) (texts ??= new Map()).set(key, text);
    inOrder &&= !sorted || compareUtf8(last, key) <= 0;
    last = key;
  }
  if (inOrder && !texts) return undefined;
  let members = "";
  for (const key of inOrder ? Object.keys(object) : sortedKeys(object)) {
    const text = texts?.get(key) ?? JSON.stringify(object[key]);
    // Optional properties of typed records are left out, as JSON.stringify does.
    if (text !== undefined) members += `${members && ","}${JSON.stringify(key)}:${text}`;
  }
  return `{${members}}`;
}
