import {
  type Builtin,
  chargeItems,
  count,
  type Dict,
  hold,
  isMap,
  isNumber,
  isVector,
  items,
  LispSet,
  lookup,
  mapEntries,
  mapFindKey,
  mapKeys,
  mapValues,
  pairUp,
  sameKey,
  spend,
  type Value,
  vectorGet,
  wrongType,
} from "../../core.ts";
import { keyOf, valueOf } from "../../values/dict.ts";
import { toIndex } from "../scalars/arguments.ts";
import { notEmpty } from "./access.ts";
import { mapArgument, pairArgument } from "./arguments.ts";
import { listing } from "./listings.ts";

/** The keys and the values of a map, or the indexes and the items of a vector. Both are held. */
export function keyedItems(coll: Value, who: string): [readonly Value[], readonly Value[]] {
  if (!isVector(coll)) {
    const map = mapArgument(coll, who);
    return hold([mapKeys(map), mapValues(map)]);
  }
  chargeItems(coll.length);
  const values = items(coll, who);
  return hold([values.map((_, index) => index), values]);
}

/** One side of each entry. A vector of pairs, as `filter` makes of a map, serves as a map. */
function side(coll: Value, index: number, who: string): Value {
  if (!isVector(coll)) {
    return listing(mapArgument(coll, who), index === 0 ? keyOf : valueOf);
  }
  chargeItems(coll.length);
  return notEmpty(items(coll, who).map((pair) => vectorGet(pairArgument(pair, who), index)!), who);
}

function checkKeyed(coll: Value, who: string): void {
  if (coll === null || isMap(coll) || isVector(coll)) return;
  throw wrongType(who, "a map, a vector or nil", coll);
}

/** The entries of `map` under `keys`, each spelled as in `keys`. */
export function selectKeys(map: Value, keys: readonly Value[], who: string): Dict {
  checkKeyed(map, who);
  spend(keys.length * 2);
  const values = new Array<Value>(keys.length);
  for (let i = 0; i < keys.length; i++) {
    const value = lookup(map, keys[i]);
    if (value === undefined) return selectKeys(map, presentKeys(map, keys), who);
    values[i] = value;
  }
  return pairUp(keys, values);
}

function presentKeys(map: Value, keys: readonly Value[]): Value[] {
  return keys.filter((key) => lookup(map, key) !== undefined);
}

function hasItem(all: readonly Value[], wanted: Value): boolean {
  return all.some((item) => sameKey(item, wanted));
}

function contains(coll: Value, key: Value): boolean {
  if (coll instanceof LispSet) return coll.has(key);
  if (coll === null || isMap(coll)) return lookup(coll, key) !== undefined;
  if (isVector(coll)) {
    spend(coll.length);
    return hasItem(items(coll, "contains?"), key);
  }
  if (typeof coll !== "string") throw wrongType("contains?", "a map, a set or a vector", coll);
  if (!isNumber(key)) {
    throw wrongType("contains? on a string", "an index (use includes? to find text)", key);
  }
  const index = toIndex(key, "contains?");
  return index >= 0 && index < count(coll, "contains?");
}

/** Reading maps. */
export const mapBuiltins: Builtin[] = [
  {
    name: "get",
    params: ["coll key", "coll key default"],
    doc: 'The value under key, or else default or nil. :a-b also finds "a-b" and "a_b".',
    run(coll, key, otherwise = null) {
      const found = lookup(coll, key);
      return found === undefined ? otherwise : found;
    },
  },
  {
    name: "get-in",
    params: ["coll path", "coll path default"],
    doc: "The value at a path of keys and indexes, or else default or nil.",
    run(coll, path, otherwise = null) {
      const keys = items(path, "get-in");
      spend(keys.length);
      for (let i = 0; i < keys.length; i++) {
        const found = lookup(coll, keys[i]);
        if (found === undefined) return otherwise;
        coll = found;
      }
      return coll;
    },
  },
  {
    name: "contains?",
    params: ["coll key"],
    doc: "Whether a map has the key, or a set or a vector has it as an item.",
    run: contains,
  },
  {
    name: "find",
    params: ["coll key"],
    doc: "The [key value] pair for a key of a map or an index of a vector, or nil.",
    run(coll, key) {
      checkKeyed(coll, "find");
      const found = lookup(coll, key);
      return found === undefined ? null : [isMap(coll) ? mapFindKey(coll, key)! : key, found];
    },
  },
  {
    name: "keys",
    params: ["map"],
    doc: "The keys in sorted order; nil when there are none.",
    run: (map) => side(map, 0, "keys"),
  },
  {
    name: "vals",
    params: ["map"],
    doc: "The values in the order of their keys; nil when there are none.",
    run: (map) => side(map, 1, "vals"),
  },
  {
    name: "entries",
    params: ["map"],
    doc: "The [key value] pairs in the order of their keys.",
    run: (map) => mapEntries(mapArgument(map, "entries")),
  },
  {
    name: "key",
    params: ["entry"],
    doc: "The key of a [key value] pair.",
    run: (entry) => vectorGet(pairArgument(entry, "key"), 0)!,
  },
  {
    name: "val",
    params: ["entry"],
    doc: "The value of a [key value] pair.",
    run: (entry) => vectorGet(pairArgument(entry, "val"), 1)!,
  },
  {
    name: "select-keys",
    params: ["map keys"],
    doc: "A map of those of the keys that map has.",
    run: (map, keys) => selectKeys(map, items(keys, "select-keys"), "select-keys"),
  },
];
