import { isJsonObject } from "../../json/value.ts";
import { chargeItems, spend } from "../runtime/machine.ts";
import { Dict, MapBuilder } from "./dict.ts";
import { type Comparator, tableOf } from "./key_table.ts";
import { existingKeyword, Keyword, keyword } from "./keyword.ts";
import type { Fields, LispMap, Value } from "./types.ts";

/** Whether `value` is a map in either form. */
export function isMap(value: unknown): value is LispMap {
  return value instanceof Dict || isJsonObject(value);
}

const converted = new WeakMap<Fields, Dict>();

/** The map as a `Dict`. A large object is converted only once. */
export function asDict(map: LispMap): Dict {
  return map instanceof Dict ? map : converted.get(map) ?? convert(map);
}

function convert(map: Fields): Dict {
  const keys = Object.keys(map);
  chargeItems(keys.length * 2);
  const values = new Array<Value>(keys.length);
  let slot = 0;
  for (const key in map) values[slot++] = map[key];
  const dict = new Dict(tableOf(keys), values);
  if (keys.length > 64) converted.set(map, dict);
  return dict;
}

/** The number of entries. */
export function mapSize(map: LispMap): number {
  return asDict(map).size;
}

/** The value under exactly `key`, or `undefined`. */
export function mapGetExact(map: LispMap, key: Value): Value | undefined {
  if (map instanceof Dict) return map.get(key);
  return typeof key === "string" && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** The other spelling of `key` that the map has: keyword for string or back, or a string with `_` for `-`. */
function otherSpelling(map: LispMap, key: Value): Value | undefined {
  const isKeyword = key instanceof Keyword;
  if (!isKeyword && typeof key !== "string") return undefined;
  const table = map instanceof Dict ? map.table : undefined;
  if (table?.custom) return undefined;
  if (!isKeyword) spend(key.length >>> 5);
  const twin = isKeyword ? key.name : table?.hasKeywords ? existingKeyword(key) : undefined;
  if (twin !== undefined && mapGetExact(map, twin) !== undefined) return twin;
  const name = isKeyword ? key.underscored : key.includes("-") ? key.replaceAll("-", "_") : null;
  return name && mapGetExact(map, name) !== undefined ? name : undefined;
}

/** The key of the map that `key` matches the way `get` does, or `undefined`. */
export function mapFindKey(map: LispMap, key: Value): Value | undefined {
  return mapGetExact(map, key) !== undefined ? key : otherSpelling(map, key);
}

/** The value under `key` or another spelling of it, or `undefined`. */
export function mapGet(map: LispMap, key: Value): Value | undefined {
  const exact = mapGetExact(map, key);
  if (exact !== undefined) return exact;
  const other = otherSpelling(map, key);
  return other === undefined ? undefined : mapGetExact(map, other);
}

/** `assoc`: replaces the entry that `get` would find, or adds one. */
export function mapSet(map: LispMap, key: Value, value: Value): Dict {
  const dict = asDict(map);
  const slot = dict.table.find(key);
  const other = dict.valueAt(slot) === undefined ? otherSpelling(dict, key) : undefined;
  return other === undefined ? dict.set(key, value, slot) : dict.set(other, value);
}

/** `dissoc`: removes the entry that `get` would find. */
export function mapDelete(map: LispMap, key: Value): LispMap {
  const found = mapFindKey(map, key);
  return found === undefined ? map : asDict(map).delete(found);
}

/** The keys, sorted. */
export function mapKeys(map: LispMap): Value[] {
  return asDict(map).collect((key) => key);
}

/** The values, in the order of their keys. */
export function mapValues(map: LispMap): Value[] {
  return asDict(map).collect((_, value) => value);
}

/** The `[key, value]` pairs, in key order. */
export function mapEntries(map: LispMap): [Value, Value][] {
  const dict = asDict(map);
  chargeItems(dict.size * 4);
  return dict.collect((key, value) => [key, value]);
}

/** The custom order of a map from `sorted-map-by`. */
export function mapComparator(map: LispMap): Comparator | undefined {
  return map instanceof Dict ? map.table.comparator : undefined;
}

/** A map whose keys are the keywords named by `fields`. Undefined fields are left out. */
export function keywordMap(fields: Readonly<Record<string, Value | undefined>>): Dict {
  const builder = new MapBuilder();
  for (const name in fields) {
    const value = fields[name];
    if (value !== undefined) builder.set(keyword(name), value);
  }
  return builder.build();
}
