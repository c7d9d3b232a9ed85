import {
  alternating,
  asDict,
  type Builtin,
  chargeItems,
  type Comparator,
  type Dict,
  isMap,
  isVector,
  items,
  LispError,
  type LispMap,
  LispSet,
  MapBuilder,
  mapComparator,
  pairUp,
  setOf,
  SMALL,
  spend,
  type Value,
  type Vector,
  vectorGet,
  vectorItems,
  vectorPush,
  wrongType,
} from "../../core.ts";
import { FEW_KEYS } from "../../values/shapes.ts";
import { pairArgument } from "./arguments.ts";
import { merge } from "./merging.ts";
import { finite } from "./source.ts";

/** Whether adding `added` items one by one to a vector of `length` costs less than copying it. */
export function isFewToAdd(added: number, length: number): boolean {
  return length > SMALL + added * 8;
}

/** The vector with `added` at its end, at a cost that follows the number added. */
export function appendAll(vector: Vector, added: readonly Value[]): Vector {
  if (vector.length === 0) return added;
  if (isFewToAdd(added.length, vector.length)) {
    for (let i = 0; i < added.length; i++) vector = vectorPush(vector, added[i]);
    return vector;
  }
  chargeItems(vector.length + added.length);
  return vectorItems(vector).concat(added);
}

/** Adds a pair, the entries of a map, or nothing for nil. */
function putEntries(builder: MapBuilder, item: Value, who: string): void {
  spend(4);
  if (isVector(item) && item.length === 2) builder.set(vectorGet(item, 0)!, vectorGet(item, 1)!);
  else if (isMap(item)) asDict(item).collect(builder.set.bind(builder), false);
  else if (item !== null) pairArgument(item, `${who} on a map`);
}

/** The map of `items`, if those are all arrays of two. */
function mapOfPairs(items: readonly Value[], comparator?: Comparator): Dict | undefined {
  const keys = new Array<Value>(items.length);
  const values = new Array<Value>(items.length);
  for (let i = 0; i < items.length; i++) {
    const pair = items[i];
    if (!(pair instanceof Array) || pair.length !== 2) return undefined;
    keys[i] = pair[0];
    values[i] = pair[1];
  }
  return pairUp(keys, values, comparator);
}

function mapFrom(items: readonly Value[], who: string, comparator?: Comparator): Dict {
  const small = items.length <= FEW_KEYS ? mapOfPairs(items, comparator) : undefined;
  if (small) return small;
  const builder = new MapBuilder(comparator);
  for (let i = 0; i < items.length; i++) putEntries(builder, items[i], who);
  return builder.build();
}

function putAll(map: LispMap, items: readonly Value[], who: string): Dict {
  const dict = asDict(map);
  if (dict.size > 0 && items.length === 1 && isMap(items[0])) return merge(dict, asDict(items[0]));
  const added = mapFrom(items, who, mapComparator(map));
  return dict.size === 0 ? added : merge(dict, added);
}

/** `conj` of the items. Among themselves their keys match exactly, as in a map literal. */
export function conjAll(coll: Value, added: readonly Value[], who: string): Value {
  if (coll === null || isVector(coll)) return appendAll(coll ?? [], added);
  if (isMap(coll)) return putAll(coll, added, who);
  if (!(coll instanceof LispSet)) throw wrongType(who, "a vector, a map, a set or nil", coll);
  spend(added.length * 4);
  if (coll.size === 0) return setOf(added, coll.comparator);
  return added.reduce((set: LispSet, member) => set.add(member), coll);
}

/** `conj` of one item. */
export function conj(coll: Value, item: Value): Value {
  if (isVector(coll)) return vectorPush(coll, item);
  return coll instanceof LispSet ? coll.add(item) : conjAll(coll, [item], "conj");
}

/** An empty collection of the same kind and order, or nil for any other value. */
export function emptyLike(coll: Value): Value {
  if (coll instanceof LispSet) return setOf([], coll.comparator);
  if (isMap(coll)) return mapFrom([], "empty", mapComparator(coll));
  return isVector(coll) ? [] : null;
}

/** Refuses arguments that do not come as keys and values. */
export function checkPaired(count: number, who: string): void {
  if (count % 2 === 0) return;
  throw new LispError("arity_error", `${who} expects a value after each key; the last has none`);
}

/** The map of alternating keys and values. */
export function mapOf(pairs: readonly Value[], who: string, comparator?: Comparator): Dict {
  checkPaired(pairs.length, who);
  return alternating(pairs, comparator);
}

/** The items of a collection as a set. */
export function toSet(coll: Value, who: string): LispSet {
  if (coll instanceof LispSet) return coll;
  const members = items(coll, who);
  spend(members.length * 4);
  return setOf(members);
}

/** Making collections, and adding to them. */
export const buildingBuiltins: Builtin[] = [
  {
    name: "vector",
    aliases: ["list"],
    params: ["& items"],
    doc: "A vector of the arguments.",
    runAll(args) {
      chargeItems(args.length);
      return args;
    },
  },
  {
    name: "vec",
    params: ["coll"],
    doc: "The items as a vector.",
    run: (coll) => finite(coll, "vec"),
  },
  {
    name: "hash-map",
    aliases: ["array-map"],
    params: ["& keyvals"],
    doc: "A map of alternating keys and values. Of two equal keys the later wins.",
    runAll: (pairs) => mapOf(pairs, "hash-map"),
  },
  {
    name: "hash-set",
    params: ["& members"],
    doc: "A set of the arguments.",
    runAll: (members) => toSet(members, "hash-set"),
  },
  {
    name: "set",
    params: ["coll"],
    doc: "The distinct items as a set.",
    run: (coll) => toSet(coll, "set"),
  },
  {
    name: "empty",
    params: ["coll"],
    doc: "An empty collection of the same kind; nil for anything else.",
    run: emptyLike,
  },
  {
    name: "conj",
    params: ["", "coll", "coll x", "coll x & xs"],
    doc: "Adds items to the end of a vector, members to a set, or [key value] pairs to a map.",
    run: (coll = [], item?: Value) => item === undefined ? coll : conj(coll, item),
    runAll: (args) => conjAll(args[0], args.slice(1), "conj"),
  },
];
