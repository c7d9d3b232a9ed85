import { isJsonObject } from "../../json/value.ts";
import { chargeItems, spend } from "../runtime/machine.ts";
import { Dict } from "./dict.ts";
import type { Comparator } from "./key_table.ts";
import { Keyword, keyword, underscored } from "./keyword.ts";
import { MapBuilder } from "./map_builder.ts";
import { tableOf } from "./shapes.ts";
import type { Fields, LispMap, Value } from "./types.ts";

/** Whether `value` is a map in either form. */
export function isMap(value: unknown): value is LispMap {
  return value instanceof Dict || !(value instanceof Array) && isJsonObject(value);
}

let converted: WeakMap<Fields, Dict> | undefined;

/** The map as a `Dict`. A large object is converted only once. */
export function asDict(map: LispMap): Dict {
  return map instanceof Dict ? map : converted?.get(map) ?? convert(map);
}

function convert(map: Fields): Dict {
  const keys = Object.keys(map);
  chargeItems(keys.length * 2);
  const values = new Array<Value>(keys.length);
  let slot = 0;
  for (const key in map) values[slot++] = map[key];
  const dict = new Dict(tableOf(keys), values);
  if (keys.length > 64) (converted ??= new WeakMap()).set(map, dict);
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

/** The member of a plain object that `key` matches the way `get` does. */
function memberName(map: Fields, key: Value): string | undefined {
  const name = key instanceof Keyword ? key.name : key;
  if (typeof name !== "string") return undefined;
  if (Object.hasOwn(map, name)) return name;
  spend(name.length >>> 5);
  const other = key instanceof Keyword ? key.underscored : underscored(name);
  return other !== undefined && Object.hasOwn(map, other) ? other : undefined;
}

/** The key of the map that `key` matches the way `get` does, or `undefined`. */
export function mapFindKey(map: LispMap, key: Value): Value | undefined {
  if (!(map instanceof Dict)) return memberName(map, key);
  if (map.get(key) !== undefined) return key;
  const slot = map.slotOf(key);
  return map.has(slot) ? map.table.keys[slot] : undefined;
}

/** The value under `key` or another spelling of it, or `undefined`. */
export function mapGet(map: LispMap, key: Value): Value | undefined {
  if (map instanceof Dict) return map.valueAt(map.slotOf(key));
  const name = memberName(map, key);
  return name === undefined ? undefined : map[name];
}

/** `assoc`: replaces the entry that `get` would find, or adds one. */
export function mapSet(map: LispMap, key: Value, value: Value): Dict {
  const dict = asDict(map);
  return dict.set(key, value, dict.slotOf(key));
}

/** `dissoc`: removes the entry that `get` would find. */
export function mapDelete(map: LispMap, key: Value): LispMap {
  const found = mapFindKey(map, key);
  return found === undefined ? map : asDict(map).delete(found);
}

/** The keys, sorted. */
export function mapKeys(map: LispMap): Value[] {
  return asDict(map).keys();
}

/** The values, in the order of their keys. */
export function mapValues(map: LispMap): Value[] {
  return asDict(map).values();
}

/** The `[key, value]` pairs, in key order. */
export function mapEntries(map: LispMap): [Value, Value][] {
  const dict = asDict(map);
  chargeItems(dict.size * 4);
  return dict.collect(entry);
}

const entry = (key: Value, value: Value): [Value, Value] => [key, value];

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
