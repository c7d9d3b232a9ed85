import { charge, chargeItems, machine, spend } from "../runtime/machine.ts";
import { keyOrder, orderBy } from "./compare.ts";
import { isAtom, isOneKey, sameKey } from "./equality.ts";
import { KeyIndex } from "./key_index.ts";
import { Keyword } from "./keyword.ts";
import { FEW_KEYS } from "./shapes.ts";
import { textOrder } from "./text_order.ts";
import type { Value } from "./types.ts";

/** A custom key order. Keys that it ranks alike are one key. */
export interface Comparator {
  compare(a: Value, b: Value): number;
  /** The function behind it. Nil stands for the usual order, and only marks a collection as sorted. */
  readonly source: Value;
}

/** Up to this many keys are searched one by one. A record with more is indexed after as many searches. */
const SEARCHED = 12;
/** A longer key is not read for underscores, but taken to have one. */
const MAX_SCANNED_KEY = 128;
const KEY_BYTES = 24;

let lastShape = 0;

/** Gives each key a slot number. It only grows, so the versions of a map can share one. */
export class KeyTable {
  declare readonly keys: Value[];
  declare readonly comparator: Comparator | undefined;
  /** The comparator, unless it is the usual order. */
  declare readonly custom: Comparator | undefined;
  /** Without any, a keyword need be sought only as a string, and a string only as itself. */
  declare hasKeywords: boolean;
  /** A number of its own while it is a record's table, which keywords remember; otherwise zero. */
  declare shape: number;
  private index: KeyIndex | undefined;
  private order: number[] | undefined;
  private searches = 0;
  /** How many keys from the first are known to have no underscore. */
  private plainKeys = 0;

  /** @param keys Distinct keys, already in order if there is a comparator. */
  constructor(keys: Value[], comparator?: Comparator) {
    this.keys = keys;
    this.comparator = comparator;
    this.custom = comparator?.source === null ? undefined : comparator;
    this.hasKeywords = hasKeyword(keys);
    this.shape = keys.length <= FEW_KEYS && !comparator ? ++lastShape : 0;
    if (this.custom) this.order = Array.from(keys.keys());
  }

  /** The slot of `key`, or -1. */
  find(key: Value): number {
    const { keys, index } = this;
    if (index !== undefined) return index.find(key);
    if (this.custom !== undefined) return this.findAmongMany(key);
    if (keys.length > SEARCHED && (this.shape === 0 || ++this.searches > SEARCHED)) {
      return this.findAmongMany(key);
    }
    // A loop for each type lets the engine compare in the quickest way.
    if (typeof key === "string") {
      machine.fuel -= key.length >>> 5;
      for (let slot = 0; slot < keys.length; slot++) {
        const known = keys[slot];
        if (typeof known === "string" && known === key) return slot;
      }
    } else if (key instanceof Keyword) {
      for (let slot = 0; slot < keys.length; slot++) {
        const known = keys[slot];
        if (known instanceof Keyword && known === key) return slot;
      }
    } else return search(keys, key);
    return -1;
  }

  /** Searches the custom order, or else makes the index. */
  private findAmongMany(key: Value): number {
    if (!this.custom) return (this.index = new KeyIndex(this.keys)).find(key);
    const rank = this.rank(key);
    return rank < 0 ? -1 : this.order![rank];
  }

  /** Whether any key may be a string with an underscore. */
  mayHaveUnderscores(): boolean {
    for (const { keys } = this; this.plainKeys < keys.length; this.plainKeys++) {
      const key = keys[this.plainKeys];
      if (typeof key !== "string") continue;
      if (key.length > MAX_SCANNED_KEY || key.includes("_")) return true;
    }
    return false;
  }

  /** Gives the next slot to a key that has none. */
  add(key: Value): number {
    charge(KEY_BYTES);
    const slot = this.keys.length;
    if (this.custom) this.order!.splice(~this.rank(key), 0, slot);
    else this.index?.add(key);
    this.keys.push(key);
    this.shape = 0;
    if (key instanceof Keyword) this.hasKeywords = true;
    return slot;
  }

  /** Every slot, in the order of its key. */
  sorted(): readonly number[] {
    const { keys } = this;
    if (this.order?.length === keys.length) return this.order;
    return this.order = keys.length <= FEW_KEYS ? orderBy(keys, keyOrder) : this.sortMany();
  }

  private sortMany(): number[] {
    const { keys } = this;
    spend(keys.length * 8);
    const order = this.order?.slice() ?? [];
    // The engine's sort is quick to take a few new keys into an order.
    const mostlyNew = keys.length > FEW_KEYS + order.length * 2;
    if (mostlyNew && keys.every(isString)) return textOrder(keys);
    for (let slot = order.length; slot < keys.length; slot++) order.push(slot);
    return keys.every(isShortString) || keys.every(Number.isFinite)
      ? order.sort((a, b) => keys[a]! < keys[b]! ? -1 : 1)
      : order.sort((a, b) => keyOrder(keys[a], keys[b]));
  }

  /** The order of the keys in two slots. */
  compareSlots(a: number, b: number): number {
    const { keys, custom } = this;
    return custom ? custom.compare(keys[a], keys[b]) : keyOrder(keys[a], keys[b]);
  }

  /** The position of `key` in the custom order, or the complement of where it belongs. */
  private rank(key: Value): number {
    let low = 0;
    let high = this.order!.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const sign = this.custom!.compare(key, this.keys[this.order![middle]]);
      if (sign === 0) return middle;
      if (sign < 0) high = middle;
      else low = middle + 1;
    }
    return ~low;
  }
}

/** A new table of the first occurrence of each of `keys`. */
export function distinctKeys(keys: readonly Value[], comparator?: Comparator): KeyTable {
  const table = new KeyTable([], comparator);
  for (let i = 0; i < keys.length; i++) {
    spend(1);
    if (table.find(keys[i]) < 0) table.add(keys[i]);
  }
  return table;
}

function hasKeyword(keys: readonly Value[]): boolean {
  for (let i = 0; i < keys.length; i++) if (keys[i] instanceof Keyword) return true;
  return false;
}

function isString(key: Value): key is string {
  return typeof key === "string";
}

function isShortString(key: Value): boolean {
  return isString(key) && key.length <= 256;
}

function search(keys: readonly Value[], key: Value): number {
  if (isAtom(key)) return Number.isNaN(key) ? keys.findIndex(Number.isNaN) : keys.indexOf(key);
  for (let slot = 0; slot < keys.length; slot++) if (sameKey(keys[slot], key)) return slot;
  return -1;
}

/** `keys` with each only once, in a new array. A few are compared without making a table. */
export function withoutRepeats(keys: readonly Value[]): Value[] {
  if (keys.length > SEARCHED) return distinctKeys(keys).keys;
  chargeItems(keys.length);
  const kept = keys.slice();
  let count = Math.min(kept.length, 1);
  for (let i = 1; i < keys.length; i++) {
    let known = 0;
    while (known < count && !isOneKey(kept[known], keys[i])) known++;
    if (known === count) kept[count++] = keys[i];
  }
  return count === kept.length ? kept : kept.slice(0, count);
}
