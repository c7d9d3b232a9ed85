/** JSON for code that is not ours, which knows neither `WholeFloat` nor our encoders. */

type Reviver = (key: string, value: unknown, context: { source: string }) => unknown;

/** Source text access, which TypeScript's library does not declare yet. */
const json = JSON as unknown as {
  parse(text: string, reviver?: Reviver): unknown;
  rawJSON(text: string): unknown;
};

/** Like `JSON.parse`, but an integer beyond 2^53 is a `bigint`. */
export function parsePlain(text: string): unknown {
  if (!/\d{16}/.test(text)) return json.parse(text);
  return json.parse(text, (_, value, { source }) => {
    const unsafe = typeof value === "number" && !Number.isSafeInteger(value);
    return unsafe && /^-?\d+$/.test(source) ? BigInt(source) : value;
  });
}

/** A value that `JSON.stringify` writes with every number just as `text` has it. */
export function parseVerbatim(text: string): unknown {
  if (!/\d{16}|\d\.0\b/.test(text)) return json.parse(text);
  return json.parse(text, (_, value, { source }) => {
    return typeof value === "number" && String(value) !== source ? json.rawJSON(source) : value;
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
