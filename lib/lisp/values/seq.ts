import { isSafe, WholeFloat } from "../../json/value.ts";
import { LispError, wrongType } from "../runtime/errors.ts";
import { Dict } from "./dict.ts";
import { graphemes } from "./graphemes.ts";
import { Keyword } from "./keyword.ts";
import { isMap, mapEntries, mapGet, mapSize } from "./map.ts";
import { substring, textLength } from "./positions.ts";
import { LispSet } from "./set.ts";
import { Endless, type Fields, type Value } from "./types.ts";
import { isVector, Vec, vectorGet, vectorItems } from "./vector.ts";

function notFinite(value: Value, who: string): LispError {
  if (!(value instanceof Endless)) return wrongType(who, "a collection, a string or nil", value);
  return new LispError(
    "memory_exceeded",
    `${who} would need all of an endless sequence; bound it first with take or take-while`,
  );
}

/**
 * The items of nil, a vector, a map, a set or a string, as an array that must not be changed.
 * @param who The builtin to name in an error.
 */
export function items(value: Value, who: string): readonly Value[] {
  if (value instanceof Array) return value;
  if (value === null) return [];
  if (value instanceof Vec) return vectorItems(value);
  if (typeof value === "string") return graphemes(value);
  if (value instanceof LispSet) return value.members();
  if (isMap(value)) return mapEntries(value);
  throw notFinite(value, who);
}

/** The length of {@linkcode items}, without making them. */
export function count(value: Value, who: string): number {
  if (isVector(value)) return value.length;
  if (value === null) return 0;
  if (typeof value === "string") return textLength(value);
  if (value instanceof LispSet) return value.size;
  if (isMap(value)) return mapSize(value);
  throw notFinite(value, who);
}

/** `get`: what a map, set, vector or string holds under `key`, or `undefined`. */
export function lookup(from: Value, key: Value): Value | undefined {
  if (from instanceof Dict) return from.valueAt(from.slotOf(key));
  const name = key instanceof Keyword ? key.name : key;
  if (typeof name === "string" && from?.constructor === Object) {
    const found: unknown = (from as Fields)[name];
    // What an object inherits is a function, or else its prototype.
    const isOwn = found !== undefined && typeof found !== "function" && found !== Object.prototype;
    return isOwn ? found as Value : mapGet(from as Fields, key);
  }
  return lookupOther(from, key);
}

function lookupOther(from: Value, key: Value): Value | undefined {
  if (from === null) return undefined;
  if (isMap(from)) return mapGet(from, key);
  if (from instanceof LispSet) return from.has(key) ? key : undefined;
  // Division gives floats, so a whole one serves as an index.
  if (key instanceof WholeFloat) key = key.value;
  if (typeof key !== "number" || !isSafe(key)) return undefined;
  if (isVector(from)) return vectorGet(from, key);
  if (typeof from === "string" && key >= 0) return substring(from, key, key + 1) || undefined;
}
