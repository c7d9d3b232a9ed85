/** JSON for code that is not ours, which knows neither `WholeFloat` nor our encoders. */

import { parseEscapedKeys } from "./escaped_keys.ts";

/** Source text access, which TypeScript's library does not declare yet. */
const json = JSON as unknown as { rawJSON(text: string): unknown };

/** Like `JSON.parse`, but an integer beyond 2^53 is a `bigint`. */
export function parsePlain(text: string): unknown {
  if (!/\d{16}/.test(text)) return parseEscapedKeys(text);
  return parseEscapedKeys(text, (value, source) => {
    return !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
  });
}

/** For a `text` that `stringifyJson` wrote: a value of which `JSON.stringify` keeps every number. */
export function parseVerbatim(text: string): unknown {
  if (!/\d{16}|\d\.0\b/.test(text)) return parseEscapedKeys(text);
  return parseEscapedKeys(text, (value, source) => {
    return String(value) === source ? value : json.rawJSON(source);
  });
}

/** Like `JSON.stringify`, but takes a `bigint`, and throws where that would write `null` or `{}`. */
export function stringifyPlain(root: unknown): string {
  return JSON.stringify(root, (key, value) => {
    if (typeof value === "bigint") return json.rawJSON(String(value));
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const lost = typeof value === "number"
      ? !Number.isFinite(value)
      : !/^(Object|Array|String|Boolean|Null|Undefined)$/.test(kind);
    if (!lost) return value;
    throw new TypeError(`The ${kind === "Number" ? value : kind} at "${key}" has no JSON form.`);
  });
}
