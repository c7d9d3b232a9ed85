import {
  type Builtin,
  Endless,
  Fn,
  isCallable,
  isMap,
  isVector,
  LispSet,
  mapComparator,
  type Result,
  truthy,
  type Value,
} from "../../core.ts";
import { predicate } from "../scalars/comparison.ts";
import { callback } from "./arguments.ts";
import { toSet } from "./building.ts";
import { sourceOf } from "./source.ts";
import { searchItems } from "./sweeps.ts";
import { then } from "./visit.ts";

/** Looks for an answer of `pred` whose truthiness is `wanted`, and reports on it. */
function search(
  name: string,
  doc: string,
  wanted: boolean,
  report: (found: Value) => Value,
): Builtin {
  const steps = (pred: Value, coll: Value): Result => {
    const f = callback(pred, 1, name);
    return then(searchItems(f, sourceOf(coll, name), wanted), report);
  };
  return { name, params: ["pred coll"], doc, steps };
}

function kind(name: string, what: string, run: (value: Value) => boolean): Builtin {
  return predicate(name, `Whether x is ${what}.`, run);
}

const isCounted = (x: Value) => isVector(x) || isMap(x) || x instanceof LispSet;
const isCollection = (x: Value) => isCounted(x) || x instanceof Endless;
const isSequential = (x: Value) => isVector(x) || x instanceof Endless;
const isSorted = (x: Value) =>
  (x instanceof LispSet ? x.comparator : isMap(x) ? mapComparator(x) : undefined) !== undefined;

const none = (found: Value) => found === null;

/** Questions about collections and their items. */
export const predicateBuiltins: Builtin[] = [
  search("some", "The first truthy result of pred, or nil.", true, (found) => found),
  search("not-any?", "Whether pred is truthy for no item.", true, none),
  search("every?", "Whether pred is truthy for all items; true when there are none.", false, none),
  search("not-every?", "Whether pred gives nil or false for some item.", false, truthy),
  {
    name: "distinct?",
    params: ["x & more"],
    doc: "Whether no two of the arguments are the same. NaN differs from itself.",
    runAll(args) {
      const comparable = args.filter((arg) => !Number.isNaN(arg));
      return toSet(comparable, "distinct?").size === comparable.length;
    },
  },
  {
    name: "identical?",
    params: ["x y"],
    doc: "Whether x and y are one object, or the same simple value.",
    run: (a, b) => a === b,
  },
  kind("any?", "any value, which it always is", () => true),
  kind("fn?", "a function", (x) => x instanceof Fn),
  kind("ifn?", "callable: a function, keyword, map, set or vector", isCallable),
  kind("vector?", "a vector, as every finite sequence is", isVector),
  kind("map?", "a map", isMap),
  kind("set?", "a set", (x) => x instanceof LispSet),
  kind("coll?", "a vector, map, set or endless sequence", isCollection),
  kind("sequential?", "a vector or an endless sequence", isSequential),
  kind("seq?", "a sequence: a vector or an endless one", isSequential),
  kind("associative?", "a map or a vector", (x) => isMap(x) || isVector(x)),
  kind("counted?", "a vector, map or set", isCounted),
  kind("indexed?", "a vector", isVector),
  kind("reversible?", "a vector, a sorted map or a sorted set", (x) => isVector(x) || isSorted(x)),
  kind("sorted?", "a sorted map or a sorted set", isSorted),
  kind(
    "seqable?",
    "a collection, a string or nil",
    (x) => x === null || typeof x === "string" || isCollection(x),
  ),
  kind("map-entry?", "a map entry, which nothing is: entries are plain vectors", () => false),
];
