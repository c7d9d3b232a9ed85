import {
  asDict,
  type Builtin,
  type Dict,
  hold,
  items,
  type LispMap,
  type LispSet,
  MapBuilder,
  mapDelete,
  mapEntries,
  mapGet,
  mapKeys,
  mapValues,
  setOf,
  type Value,
} from "../../core.ts";
import { mapArgument } from "./arguments.ts";
import { conjAll } from "./building.ts";
import { selectKeys } from "./maps.ts";
import { emit } from "./visit.ts";

function renameKeys(given: LispMap, names: LispMap): LispMap {
  const map = asDict(given);
  const pairs = mapEntries(names);
  let renamed = pairs.reduce<LispMap>((rest, [old]) => mapDelete(rest, old), map);
  for (const [old, name] of pairs) {
    const value = mapGet(map, old);
    if (value !== undefined) renamed = asDict(renamed).set(name, value);
  }
  return renamed;
}

function invert(map: LispMap): Dict {
  const inverse = new MapBuilder();
  for (const [key, value] of mapEntries(map)) inverse.set(value, key);
  return inverse.build();
}

function mapRows(rows: Value, who: string, change: (row: LispMap) => Value): LispSet {
  const changed = hold<Value[]>([]);
  for (const row of items(rows, who)) emit(changed, change(mapArgument(row, who)));
  return setOf(changed);
}

/** The rows, as arrays, under the map of their values for `keys`. */
function index(rows: readonly Value[], keys: readonly Value[], who: string): MapBuilder {
  const groups = new MapBuilder();
  hold([groups.keys, groups.values]);
  for (const row of rows) {
    emit(groups.values[groups.slot(selectKeys(row, keys, who), [])] as Value[], row);
  }
  return groups;
}

/** Each key that the first rows of both sides have, mapped to itself. */
function sharedKeys(left: Value, right: Value): LispMap {
  const shared = new MapBuilder();
  const other = mapArgument(right, "join");
  for (const key of mapKeys(mapArgument(left, "join"))) {
    if (mapGet(other, key) !== undefined) shared.set(key, key);
  }
  return shared.build();
}

function join(leftRows: Value, rightRows: Value, keyMap?: Value): LispSet {
  const [left, right] = [items(leftRows, "join"), items(rightRows, "join")];
  if (left.length === 0 || right.length === 0) return setOf([]);
  const names = keyMap === undefined ? sharedKeys(left[0], right[0]) : mapArgument(keyMap, "join");
  // The smaller side is indexed, and loses where both have a key.
  const [indexed, scanned, toIndexed] = left.length <= right.length
    ? [left, right, invert(names)]
    : [right, left, names];
  const groups = index(indexed, mapValues(toIndexed), "join");
  const keys = mapKeys(toIndexed);
  const joined = hold<Value[]>([]);
  for (const row of scanned) {
    const matches = groups.get(renameKeys(selectKeys(row, keys, "join"), toIndexed)) ?? [];
    for (const match of matches as Value[]) emit(joined, conjAll(match, [row], "join"));
  }
  return setOf(joined);
}

/** Collections of maps, taken as the rows of a table. */
export const relationBuiltins: Builtin[] = [
  {
    name: "clojure.set/rename-keys",
    aliases: ["rename-keys"],
    params: ["map names"],
    doc: "The map with each key that names has replaced by its value there.",
    run: (map, names) =>
      map === null
        ? null
        : renameKeys(mapArgument(map, "rename-keys"), mapArgument(names, "rename-keys")),
  },
  {
    name: "clojure.set/map-invert",
    aliases: ["map-invert"],
    params: ["map"],
    doc: "A map from each value to its key.",
    run: (map) => invert(mapArgument(map, "map-invert")),
  },
  {
    name: "clojure.set/project",
    params: ["rows keys"],
    doc: "The set of the rows, each cut down to the keys.",
    run(rows, keys) {
      const wanted = items(keys, "project");
      return mapRows(rows, "project", (row) => selectKeys(row, wanted, "project"));
    },
  },
  {
    name: "clojure.set/rename",
    params: ["rows names"],
    doc: "The set of the rows, each with its keys renamed as by rename-keys.",
    run: (rows, names) =>
      mapRows(rows, "rename", (row) => renameKeys(row, mapArgument(names, "rename"))),
  },
  {
    name: "clojure.set/index",
    params: ["rows keys"],
    doc: "A map from each combination of values for the keys to the set of rows that have it.",
    run(rows, keys) {
      const groups = index(items(rows, "index"), items(keys, "index"), "index");
      groups.values.forEach((group, slot) => groups.values[slot] = setOf(group as Value[]));
      return groups.build();
    },
  },
  {
    name: "clojure.set/join",
    params: ["left right", "left right key-map"],
    doc: "The set of merged rows that agree on their shared keys, or on the pairs in key-map.",
    run: join,
  },
];
