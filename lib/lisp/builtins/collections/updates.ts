import {
  apply,
  type Builtin,
  isMap,
  isNumber,
  isVector,
  items,
  LispError,
  lookup,
  mapDelete,
  mapSet,
  pairUp,
  pending,
  type Result,
  spend,
  truthy,
  type Value,
  vectorSet,
  wrongType,
} from "../../core.ts";
import { toDouble } from "../scalars/arguments.ts";
import { callback, mapArgument } from "./arguments.ts";
import { checkPaired, conjAll } from "./building.ts";
import { keyedItems } from "./maps.ts";
import { mapVector } from "./sweeps.ts";
import { resuming, then } from "./visit.ts";

/** `assoc` of one key. */
export function assoc(coll: Value, key: Value, value: Value, who: string): Value {
  if (coll === null || isMap(coll)) return mapSet(coll ?? {}, key, value);
  if (!isVector(coll)) throw wrongType(who, "a map, a vector or nil", coll);
  const index = isNumber(key) ? toDouble(key, who) : NaN;
  if (!Number.isInteger(index)) throw wrongType(`${who} on a vector`, "an integer index", key);
  if (index >= 0 && index <= coll.length) return vectorSet(coll, index, value);
  throw new LispError(
    "runtime_error",
    `${who} on this vector expects an index from 0 to ${coll.length}, got ${index}`,
  );
}

/** Calls the function among the arguments `coll key f & more` with `value` and `more`. */
function call(value: Value, args: readonly Value[], who: string): Result {
  const callee = callback(args[2], args.length - 2, who);
  if (args.length > 4) return apply(args[2], [value, ...args.slice(3)]);
  return args.length === 3 ? callee.run(value) : callee.run(value, args[3]);
}

/** The keys of a path. An empty one means the key nil. */
export function keysOf(path: Value, who: string): readonly Value[] {
  const keys = items(path, who);
  spend(keys.length * 4);
  return keys.length === 0 ? [null] : keys;
}

/** `root`, and what each key in turn leads to. */
function descend(root: Value, keys: readonly Value[]): Value[] {
  const levels = new Array<Value>(keys.length + 1);
  levels[0] = root;
  for (let i = 0; i < keys.length; i++) levels[i + 1] = lookup(levels[i], keys[i]) ?? null;
  return levels;
}

/** The first of `levels`, with `result` in place of the last. */
function ascend(result: Result, levels: Value[], keys: readonly Value[], who: string): Result {
  if (pending(result)) return resuming(result, ascend, levels, keys, who);
  for (let i = keys.length - 1; i >= 0; i--) result = assoc(levels[i], keys[i], result, who);
  return result;
}

/** `assoc-in`. */
export function assocIn(root: Value, path: Value, value: Value, who = "assoc-in"): Value {
  const keys = keysOf(path, who);
  return ascend(value, descend(root, keys), keys, who) as Value;
}

function updateIn(args: readonly Value[]): Result {
  const keys = keysOf(args[1], "update-in");
  const levels = descend(args[0], keys);
  const result = call(levels[keys.length], args, "update-in");
  return ascend(result, levels, keys, "update-in");
}

function update(args: readonly Value[]): Result {
  return replace(call(lookup(args[0], args[1]) ?? null, args, "update"), args);
}

function replace(result: Result, args: readonly Value[]): Result {
  if (pending(result)) return resuming(result, replace, args);
  return assoc(args[0], args[1], result, "update");
}

function updateKeys(coll: Value, f: Value): Result {
  const callee = callback(f, 1, "update-keys");
  const [keys, values] = keyedItems(coll, "update-keys");
  return then(mapVector(callee, keys), (changed) => pairUp(changed as Value[], values.slice()));
}

function updateVals(coll: Value, f: Value): Result {
  const callee = callback(f, 1, "update-vals");
  const [keys, values] = keyedItems(coll, "update-vals");
  const changed = mapVector(callee, values);
  return isVector(coll) ? changed : then(changed, (values) => pairUp(keys, values as Value[]));
}

/** Changed copies of maps and vectors. */
export const updateBuiltins: Builtin[] = [
  {
    name: "assoc",
    params: ["coll key val", "coll key val & keyvals"],
    doc: "Sets keys of a map or indexes of a vector. It replaces the entry that get would find.",
    run: (coll, key, value) => assoc(coll, key, value, "assoc"),
    runAll(args) {
      checkPaired(args.length - 1, "assoc");
      let coll = args[0];
      for (let i = 1; i < args.length; i += 2) coll = assoc(coll, args[i], args[i + 1], "assoc");
      return coll;
    },
  },
  {
    name: "assoc-in",
    params: ["coll path val"],
    doc: "Sets the value at a path of keys, making maps where there are none.",
    run: (root, path, value) => assocIn(root, path, value),
  },
  {
    name: "dissoc",
    params: ["map & keys"],
    doc: "The map without the entries that get would find for the keys.",
    runAll(args) {
      if (args[0] === null) return null;
      let map = mapArgument(args[0], "dissoc");
      for (let i = 1; i < args.length; i++) map = mapDelete(map, args[i]);
      return map;
    },
  },
  {
    name: "update",
    params: ["coll key f", "coll key f arg", "coll key f arg & args"],
    doc: "Replaces the value under key with (f value args...). A missing value is nil.",
    stepsAll: update,
  },
  {
    name: "update-in",
    params: ["coll path f & args"],
    doc: "Replaces the value at a path of keys with (f value args...).",
    stepsAll: updateIn,
  },
  {
    name: "update-keys",
    params: ["map f"],
    doc: "The map with each key replaced by (f key).",
    steps: updateKeys,
  },
  {
    name: "update-vals",
    params: ["map f"],
    doc: "The map with each value replaced by (f value).",
    steps: updateVals,
  },
  {
    name: "merge",
    params: ["& maps"],
    doc:
      "The entries of all the maps, the later winning even if it spells a key otherwise; nil when all are nil.",
    runAll(maps) {
      if (!maps.some(truthy)) return null;
      let merged = maps[0];
      for (let i = 1; i < maps.length; i++) merged = conjAll(merged ?? {}, [maps[i]], "merge");
      return merged;
    },
  },
];
