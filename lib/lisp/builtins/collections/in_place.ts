/** The forms of `assoc` and its kin for a collection that may be owned. See `values/owned.ts`. */

import { charge, Dict, isVector, lookup, PUSH_WORTH, type Value, Vec } from "../../core.ts";
import { type Owner, setInPlace } from "../../values/owned.ts";
import { pop } from "./access.ts";
import { checkPaired, conj } from "./building.ts";
import { assoc, assocIn, keysOf } from "./updates.ts";

/** Sets `key` of a marked collection, unless that would add to a vector or be an error. */
function store(coll: Dict | Vec, key: Value, value: Value): boolean {
  if (coll instanceof Dict) setInPlace(coll, key, value);
  else if (Number.isInteger(key) && (key as number) >= 0 && (key as number) < coll.length) {
    (coll.base as Value[])[key as number] = value;
  } else return false;
  return true;
}

/** `assoc`. */
export function assocOwned(
  owner: Owner,
  coll: Value,
  key: Value,
  value: Value,
  who = "assoc",
): Value {
  const owned = owner.claim(coll, key);
  if (owned !== undefined && store(owned, key, value)) return owned;
  return assoc(owner.giveUp(coll), key, value, who);
}

/** `assoc` of several keys. */
export function assocAllOwned([owner, coll, ...pairs]: [Owner, ...Value[]]): Value {
  checkPaired(pairs.length, "assoc");
  for (let i = 0; i < pairs.length; i += 2) coll = assocOwned(owner, coll, pairs[i], pairs[i + 1]);
  return coll;
}

/** `conj` of one item. */
export function conjOwned(owner: Owner, coll: Value, item: Value): Value {
  const owned = isVector(coll) ? owner.claimVector(coll, PUSH_WORTH) : undefined;
  if (owned === undefined) return conj(owner.giveUp(coll), item);
  charge(8);
  owned.length = (owned.base as Value[]).push(item);
  return owned;
}

/** `pop`. The item that it takes off may keep its mark: any other use of it has given that up. */
export function popOwned(owner: Owner, coll: Value): Value {
  if (!(coll instanceof Vec && coll.length > 1 && owner.owns(coll))) return pop(owner.giveUp(coll));
  // Unlike `pop`, this makes V8 give back the room, which the heap count does not see.
  (coll.base as Value[]).length = --coll.length;
  return coll;
}

/** Whether a marked collection has a place for `key`, or can make one. */
function hasPlace(coll: Dict | Vec, key: Value): boolean {
  return coll instanceof Dict || Number.isInteger(key) && coll.get(key as number) !== undefined;
}

/** `assoc-in`. It claims each level from the top, for as long as it can. */
export function assocInOwned(
  owner: Owner,
  root: Value,
  path: Value,
  value: Value,
  who = "assoc-in",
): Value {
  const keys = keysOf(path, who);
  const top = owner.claim(root, keys[0]);
  if (top === undefined || !hasPlace(top, keys[0])) {
    return assocIn(owner.giveUp(root), keys, value, who);
  }
  let parent = top;
  let depth = 1;
  for (; depth < keys.length; depth++) {
    const child = lookup(parent, keys[depth - 1]) ?? null;
    const owned = owner.claim(child, keys[depth]);
    if (owned === undefined || !hasPlace(owned, keys[depth])) {
      value = assocIn(owner.giveUp(child), keys.slice(depth), value, who);
      break;
    }
    if (owned !== child) store(parent, keys[depth - 1], owned);
    parent = owned;
  }
  store(parent, keys[depth - 1], value);
  return top;
}

/** Sets the last key of a path in the collection that the others lead to, if that is marked. */
export function storeIfOwned(owner: Owner, parent: Value, key: Value, value: Value): boolean {
  return owner.owns(parent) && store(parent, key, value);
}
