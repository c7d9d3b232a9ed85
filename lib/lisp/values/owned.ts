/**
 * Changes in place to the collection that a loop is building. The compiler decides where that is
 * allowed (`compiler/optimize/ownership.ts`), and these rules keep it unseen:
 *
 * - A collection with the owner's mark has storage of its own, and only one variable leads to it.
 * - Whatever holds a marked collection is marked too.
 * - Before a marked collection goes anywhere else, the owner takes a new mark, which gives up all.
 */

import { chargeItems } from "../runtime/machine.ts";
import { Dict } from "./dict.ts";
import { asDict, isMap } from "./map.ts";
import { FEW_KEYS, tableWith } from "./shapes.ts";
import { copyWith } from "./short_arrays.ts";
import type { Value, Vector } from "./types.ts";
import { copyItems, isVector, SMALL, Vec } from "./vector.ts";

/** How many items could be copied for what one change to a trie costs. */
const CHANGE_WORTH = 64;
/** The most credit that copying one item can take. */
const MAX_PRICE = 256;

let lastMark = 0;

/** One call's right to change collections in place. A call that starts again gets a new one. */
export class Owner {
  mark = 0;
  /** Items that may be copied for the slower changes made so far. */
  private credit: number;
  /** The credit that copying an item takes. It rises while copies are given up unused. */
  private price = 1;
  /** The items copied under the current mark, less the worth of the changes made in place. */
  private debt = 0;

  /** @param changes How many changes are sure to follow, which pay for a copy in advance. */
  constructor(changes = 0) {
    this.credit = changes * CHANGE_WORTH;
    // A field that was set only once would make V8 drop its optimized code at the first new mark.
    this.mark = ++lastMark;
  }

  owns(value: Value): value is Dict | Vec {
    return (value instanceof Dict || value instanceof Vec) && value.owner === this.mark;
  }

  /** Gives `value`, which the program may keep, and so will never be changed again. */
  giveUp(value: Value): Value {
    if (!this.owns(value)) return value;
    this.mark = ++lastMark;
    this.price = this.debt > 0 ? Math.min(this.price * 4, MAX_PRICE) : 1;
    this.debt = 0;
    return value;
  }

  /** Whether slower changes have paid for a copy, so that no pattern of use makes copies dominate. */
  private affords(size: number, worth = CHANGE_WORTH): boolean {
    if ((this.credit += worth) < size * this.price) return false;
    this.credit -= size * this.price;
    return true;
  }

  /** `coll` or a marked copy of it, unless setting `key` the usual way is the better buy. */
  claim(coll: Value, key: Value): Dict | Vec | undefined {
    if (this.owns(coll)) return this.reuse(coll);
    if (coll === null || isMap(coll)) return this.claimMap(asDict(coll ?? {}), key);
    return isVector(coll) ? this.claimVector(coll) : undefined;
  }

  /** Likewise, for a change whose usual way costs as much as copying `worth` items. */
  claimVector(vector: Vector, worth = CHANGE_WORTH): Vec | undefined {
    if (this.owns(vector)) return this.reuse(vector as Vec);
    // A short vector is quicker to read as an array.
    if (vector.length <= SMALL || !this.affords(vector.length, worth)) return undefined;
    this.debt += vector.length;
    return new Vec(copyItems(vector), 0, vector.length, this.mark);
  }

  private reuse<T>(owned: T): T {
    if (this.debt > 0) this.debt -= CHANGE_WORTH;
    return owned;
  }

  private claimMap(dict: Dict, key: Value): Dict | undefined {
    if (dict.table.comparator) return undefined;
    // A new key goes into a large map without any copying.
    const isWorthIt = dict.size <= FEW_KEYS ||
      this.affords(dict.size) && dict.has(dict.slotOf(key));
    if (!isWorthIt) return undefined;
    if (dict.size > FEW_KEYS) this.debt += dict.size;
    const copy = dict.copy();
    copy.owner = this.mark;
    return copy;
  }
}

/** `assoc` on a marked map. */
export function setInPlace(dict: Dict, key: Value, value: Value): void {
  const { table, size } = dict;
  const slot = dict.slotOf(key);
  if (slot >= 0 && slot < size) return void (dict.base[slot] = value);
  if (size <= FEW_KEYS) {
    chargeItems(size);
    dict.table = tableWith(table, key);
    dict.base = copyWith(dict.base, size, value);
  } else {
    // Other versions may have added to the table that it came with.
    if (table.keys.length > size) dict.compact();
    dict.table.add(key);
    dict.base.push(value);
  }
  dict.size++;
}
