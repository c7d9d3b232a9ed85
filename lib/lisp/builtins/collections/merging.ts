import { chargeItems, Dict, Keyword, mapFindKey, spend, type Value } from "../../core.ts";
import type { KeyTable } from "../../values/key_table.ts";
import { existingKeyword } from "../../values/keyword.ts";
import { mayRemember } from "../../values/shapes.ts";

/**
 * The key of `map` that the `key` of `added` replaces: itself, or else another spelling of it, under
 * which a lookup would go on finding the old value. No key of `added` replaces another, so of two
 * that could replace one entry only the closer spelling does.
 */
export function replacedKey(map: Dict, added: Dict, key: Value): Value | undefined {
  let found = mapFindKey(map, key);
  if (found === key) return key;
  if (typeof key === "string" && !(found instanceof Keyword) && !map.table.custom) {
    // Two strings are two names, as they are in JSON.
    found = key.includes("_") ? existingKeyword(key.replaceAll("_", "-")) : undefined;
  }
  if (found === undefined || map.get(found) === undefined) return undefined;
  const closest = mapFindKey(added, found);
  return closest === undefined || closest === key ? found : undefined;
}

/** `map` with `value` in place of the entry at `old`, in the spelling that both keys find. */
export function replaceEntry(map: Dict, old: Value | undefined, key: Value, value: Value): Dict {
  const respelt = old instanceof Keyword && typeof key === "string" && key !== old.name;
  return respelt ? map.delete(old).set(key, value) : map.set(old ?? key, value);
}

/** How records of two tables merge: `result` has, for each value, its position among both theirs. */
interface Plan {
  readonly left: KeyTable;
  readonly right: KeyTable;
  readonly result: Dict;
}

const MAX_PLANS = 8;
const plans: Plan[] = [];

/** Rows in turn tend to have the same keys, so which value wins is worked out once. */
function planFor({ table: left }: Dict, { table: right }: Dict): Dict | undefined {
  for (let i = 0; i < plans.length; i++) {
    if (plans[i].left === left && plans[i].right === right) return plans[i].result;
  }
  return makePlan(left, right);
}

function makePlan(left: KeyTable, right: KeyTable): Dict | undefined {
  const { length } = left.keys;
  if (!mayRemember(left.keys.concat(right.keys))) return undefined;
  const positions = (table: KeyTable, from: number) =>
    new Dict(table, table.keys.map((_, slot) => from + slot));
  const result = mergeEntries(positions(left, 0), positions(right, length));
  if (plans.unshift({ left, right, result }) > MAX_PLANS) plans.pop();
  return result;
}

/** `dict` with the entries of `added`. */
export function merge(dict: Dict, added: Dict): Dict {
  const plan = dict.isRecord() && added.isRecord() ? planFor(dict, added) : undefined;
  if (!plan) return mergeEntries(dict, added);
  chargeItems(plan.size * 2);
  const values = new Array<Value>(plan.size);
  for (let slot = 0; slot < values.length; slot++) {
    const from = plan.base[slot] as number;
    values[slot] = from < dict.size ? dict.base[from] : added.base[from - dict.size];
  }
  return new Dict(plan.table, values);
}

function mergeEntries(dict: Dict, added: Dict): Dict {
  spend(added.size * 4);
  added.collect(
    (key, value) => dict = replaceEntry(dict, replacedKey(dict, added, key), key, value),
    false,
  );
  return dict;
}
