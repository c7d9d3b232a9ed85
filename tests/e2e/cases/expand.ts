/**
 * The shorthand in which cases are written.
 *
 * Variables, in any string or key: `{{dir}}` is the case folder, `{{port}}` a
 * port on 127.0.0.1 where the runner hangs up on every connection, `{{it}}`
 * the current scalar of `each`; an object in `each` supplies its own names. A
 * string that is exactly one variable takes that variable's JSON value.
 *
 * Generated values:
 *   {"$use": NAME, ...patch}   a shared value; objects in the patch are merged
 *                              into it, "$omit" removes a key, the rest replace
 *   {"$exact": V}              V, replacing instead of merging
 *   {"$repeat": S, "times": N} S written N times
 *   {"$count": N, "value": V}  an array of N values, `{{i}}` counting from 0;
 *                              with "key": K, an object
 *   {"$concat": [V, ...]}      the texts joined; non-strings are written as JSON
 *   {"$lines": [V, ...]}       the same, each followed by a newline
 *   {"$pad": V, "bytes": N}    ASCII text filled with spaces to N bytes
 *   {"$hex": H}                raw bytes, as a whole file only
 */

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

const GENERATORS = ["$use", "$exact", "$repeat", "$count", "$concat", "$lines", "$pad", "$hex"];

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const text = (value: Json): string =>
  typeof value === "string" ? value : JSON.stringify(value);

/** Resolves variables and generated values. */
export class Expander {
  constructor(private shared: JsonObject, private variables: JsonObject) {}

  expand(value: Json): Json {
    if (typeof value === "string") {
      const name = /^\{\{(\w+)\}\}$/.exec(value)?.[1];
      return name && name in this.variables ? this.expand(this.variables[name]) : this.fill(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.expand(item));
    if (!isObject(value)) return value;
    if ("$use" in value) {
      const { $use, ...patch } = value;
      const name = this.fill($use as string);
      if (!(name in this.shared)) throw new Error(`no shared value is named ${name}`);
      const base = this.expand(this.shared[name]);
      return Object.keys(patch).length ? this.merge(base, patch) : base;
    }
    if ("$exact" in value) return this.expand(value.$exact);
    if ("$repeat" in value) return text(this.expand(value.$repeat)).repeat(this.size(value.times));
    if ("$pad" in value) return text(this.expand(value.$pad)).padEnd(this.size(value.bytes));
    if ("$concat" in value) return this.texts(value.$concat).join("");
    if ("$lines" in value) return this.texts(value.$lines).map((line) => line + "\n").join("");
    if ("$count" in value) {
      const entries = Array.from({ length: this.size(value.$count) }, (_, i) => {
        const inner = new Expander(this.shared, { ...this.variables, i });
        return [inner.fill(String(value.key)), inner.expand(value.value)] as const;
      });
      return "key" in value ? Object.fromEntries(entries) : entries.map(([, item]) => item);
    }
    return this.merge({}, value);
  }

  merge(base: Json | undefined, patch: Json): Json {
    if (!isObject(base) || !isObject(patch)) return this.expand(patch);
    const merged = new Map(Object.entries(base));
    for (const [rawKey, item] of Object.entries(patch)) {
      const key = this.fill(rawKey);
      const generated = isObject(item) && GENERATORS.some((name) => name in item);
      if (item === "$omit") merged.delete(key);
      else merged.set(key, generated ? this.expand(item) : this.merge(merged.get(key), item));
    }
    return Object.fromEntries(merged);
  }

  private fill(source: string): string {
    return source.replace(/\{\{(\w+)\}\}/g, (_, name) => {
      if (!(name in this.variables)) throw new Error(`no variable is named ${name}`);
      return text(this.expand(this.variables[name]));
    });
  }

  private size = (value: Json) => this.expand(value) as number;
  private texts = (value: Json) => (this.expand(value) as Json[]).map(text);
}
