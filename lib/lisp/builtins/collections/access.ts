import {
  type Builtin,
  count,
  Endless,
  isMap,
  isVector,
  items,
  LispSet,
  lookup,
  type Result,
  spend,
  type Value,
  vectorGet,
  vectorSlice,
  wrongType,
} from "../../core.ts";
import { keyOf } from "../../values/dict.ts";
import { leastSlot } from "../../values/front.ts";
import { toIndex } from "../scalars/arguments.ts";
import { vectorArgument } from "./arguments.ts";
import { dictOf, entry, listing } from "./listings.ts";
import { drop, Stream } from "./source.ts";
import { then } from "./visit.ts";

/** Whether a collection has no items. It costs less than counting them. */
function isEmpty(coll: Value, who: string): boolean {
  if (typeof coll === "string") return coll === "";
  return !(coll instanceof Endless) && count(coll, who) === 0;
}

/** The collection, or nil in place of an empty one. */
export function notEmpty(coll: Value, who: string): Value {
  return isEmpty(coll, who) ? null : coll;
}

/** The first or last item of a map or set, found without listing the others. */
function edge(coll: Value, side: 0 | -1, who: string): Value {
  const dict = dictOf(coll);
  if (!dict) return items(coll, who).at(side) ?? null;
  const slot = side === 0 ? leastSlot(dict) : dict.table.sorted().findLast((slot) => {
    spend(1);
    return dict.valueAt(slot) !== undefined;
  });
  if (slot === undefined) return null;
  const key = dict.table.keys[slot];
  return coll instanceof LispSet ? key : [key, dict.valueAt(slot)!];
}

function item(coll: Value, index: number, who: string): Result {
  if (isVector(coll)) return vectorGet(coll, index) ?? null;
  if (coll instanceof Stream) return coll.at(index);
  if (typeof coll === "string") return lookup(coll, index) ?? null;
  return index === 0 ? edge(coll, 0, who) : items(coll, who)[index] ?? null;
}

function last(coll: Value, who: string): Value {
  return isVector(coll) ? vectorGet(coll, coll.length - 1) ?? null : edge(coll, -1, who);
}

/** All but the first `skipped` items, or nil when none are left. */
export function next(coll: Value, skipped: number, who: string): Value {
  const rest = drop(skipped, coll, who);
  return rest.length === 0 ? null : rest;
}

/** `pop`. */
export function pop(value: Value): Value {
  const vector = vectorArgument(value ?? [], "pop");
  return vector.length === 0 ? null : vectorSlice(vector, 0, vector.length - 1);
}

/** Reading a collection by position. */
export const accessBuiltins: Builtin[] = [
  {
    name: "count",
    params: ["coll"],
    doc: "The number of items in a collection or characters in a string; 0 for nil.",
    run: (coll) => count(coll, "count"),
  },
  {
    name: "empty?",
    params: ["coll"],
    doc: "Whether coll is nil or has no items.",
    run: (coll) => isEmpty(coll, "empty?"),
  },
  {
    name: "not-empty",
    params: ["coll"],
    doc: "coll itself, or nil when it has no items.",
    run: (coll) => notEmpty(coll, "not-empty"),
  },
  {
    name: "seq",
    params: ["coll"],
    doc: "The items as a vector, or nil when there are none. A map gives [key value] pairs.",
    run: (coll) => dictOf(coll) ? listing(coll, isMap(coll) ? entry : keyOf) : next(coll, 0, "seq"),
  },
  {
    name: "first",
    params: ["coll"],
    doc: "The first item, or nil.",
    steps: (coll) => item(coll, 0, "first"),
  },
  {
    name: "second",
    aliases: ["fnext"],
    params: ["coll"],
    doc: "The second item, or nil.",
    steps: (coll) => item(coll, 1, "second"),
  },
  {
    name: "ffirst",
    params: ["coll"],
    doc: "The first item of the first item.",
    steps: (coll) => then(item(coll, 0, "ffirst"), (inner) => item(inner, 0, "ffirst")),
  },
  {
    name: "nfirst",
    params: ["coll"],
    doc: "The first item without its own first item, or nil when nothing is left.",
    steps: (coll) => then(item(coll, 0, "nfirst"), (inner) => next(inner, 1, "nfirst")),
  },
  {
    name: "last",
    params: ["coll"],
    doc: "The final item, or nil.",
    run: (coll) => last(coll, "last"),
  },
  {
    name: "nth",
    params: ["coll index", "coll index default"],
    doc: "The item at index, counting from 0. Out of range, default or nil.",
    steps(coll, index, otherwise = null) {
      const at = toIndex(index, "nth");
      let found: Result | undefined;
      if (isVector(coll)) found = vectorGet(coll, at);
      else if (coll instanceof Stream) found = at < 0 ? undefined : coll.at(at);
      else if (coll === null || typeof coll === "string") found = lookup(coll, at);
      else throw wrongType("nth", "a vector, a string or nil", coll);
      return found === undefined ? otherwise : found;
    },
  },
  {
    name: "rest",
    params: ["coll"],
    doc: "The items after the first; [] when there are none.",
    run: (coll) => drop(1, coll, "rest"),
  },
  {
    name: "next",
    params: ["coll"],
    doc: "The items after the first; nil when there are none.",
    run: (coll) => next(coll, 1, "next"),
  },
  {
    name: "nnext",
    params: ["coll"],
    doc: "The items after the second; nil when there are none.",
    run: (coll) => next(coll, 2, "nnext"),
  },
  {
    name: "peek",
    params: ["vector"],
    doc: "The final item of a vector, or nil.",
    run: (vector) => last(vectorArgument(vector ?? [], "peek"), "peek"),
  },
  {
    name: "pop",
    params: ["vector"],
    doc: "The vector without its final item; nil when it is empty.",
    run: pop,
  },
];
