/** The keys, values or entries of a map or set, which are sorted only if their order matters. */

import {
  asDict,
  chargeItems,
  type Dict,
  hold,
  isMap,
  LispSet,
  Listing,
  Native,
  type Value,
} from "../../core.ts";
import { keyOf, valueOf } from "../../values/dict.ts";
import { leastSlot } from "../../values/front.ts";

/** Up to this many items, listing them all is quicker than finding the first. */
const FEW = 32;

/** The builtins that give the same for integers in any order. */
const ANY_ORDER: ReadonlySet<string> = new Set(["+", "max", "min"]);

/** The `Dict` behind a map or a set. */
export function dictOf(coll: Value): Dict | undefined {
  return coll instanceof LispSet ? coll.dict : isMap(coll) ? asDict(coll) : undefined;
}

/**
 * What `pick` makes of each entry of a map or set, or nil for none. Those of a large one are not
 * sorted yet, as a worklist needs only the first, and a count or a sum none.
 */
export function listing(coll: Value, pick: (key: Value, value: Value) => Value): Value {
  const dict = dictOf(coll)!;
  if (dict.size <= FEW) return dict.size === 0 ? null : dict.collect(pick);
  const findFirst = () => {
    const slot = leastSlot(dict)!;
    return pick(dict.table.keys[slot], dict.valueAt(slot)!);
  };
  chargeItems(16);
  // A program's comparator can be called only while the program runs.
  let first = dict.table.custom && findFirst();
  return new Listing(dict.size, {
    list: (sorted) =>
      pick === keyOf
        ? dict.keys(sorted)
        : pick === valueOf
        ? dict.values(sorted)
        : dict.collect(pick, sorted),
    first: () => first === undefined ? first = findFirst() : first,
  });
}

/** Picks an entry as a pair. */
export function entry(key: Value, value: Value): Value {
  chargeItems(2);
  return [key, value];
}

/**
 * `coll`, or its items in any order if `f` makes the same of them in each. That spares a sum of a
 * map's values the sorting of its keys.
 */
export function operandsOf(f: Value, coll: Value): Value {
  if (!(coll instanceof Listing && f instanceof Native && ANY_ORDER.has(f.name))) {
    return coll;
  }
  const unordered = coll.unordered();
  return unordered.every(Number.isSafeInteger) ? hold(unordered) : coll;
}
