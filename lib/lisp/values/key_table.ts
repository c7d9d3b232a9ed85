import { charge, spend } from "../runtime/machine.ts";
import { keyOrder } from "./compare.ts";
import { hash, isAtom, sameKey } from "./equality.ts";
import type { Value } from "./types.ts";

/** A custom key order. Keys that it ranks alike are one key. */
export interface Comparator {
  compare(a: Value, b: Value): number;
  /** The function behind it. Nil stands for the usual order, and only marks a collection as sorted. */
  readonly source: Value;
}

/** Up to this many keys are searched one by one. */
export const FEW_KEYS = 12;
const KEY_BYTES = 24;

/** Whether a native `Map` indexes `key` well. V8 hashes only part of a bigint or a very long string. */
function isIndexable(key: Value): boolean {
  return typeof key === "string" ? key.length < 16_000 : typeof key !== "bigint" && isAtom(key);
}

/** Gives each key a slot number. It only grows, so the versions of a map can share one. */
export class KeyTable {
  /** The comparator, unless it is the usual order. */
  readonly custom: Comparator | undefined;
  private atoms: Map<Value, number> | undefined;
  private hashed: Map<number, number[]> | undefined;
  private lastKey: Value | undefined;
  private lastSlot = -1;
  private order: number[] | undefined;

  /** @param keys Distinct keys, already in order if there is a comparator. */
  constructor(readonly keys: Value[], readonly comparator?: Comparator) {
    this.custom = comparator?.source === null ? undefined : comparator;
    if (this.custom) this.order = keys.map((_, slot) => slot);
  }

  /** The slot of `key`, or -1. */
  find(key: Value): number {
    const { keys } = this;
    if (typeof key === "string" && key.length > 256) spend(key.length >>> 5);
    if (this.custom) {
      const rank = this.rank(key);
      return rank < 0 ? -1 : this.order![rank];
    }
    if (keys.length <= FEW_KEYS) {
      for (let slot = 0; slot < keys.length; slot++) if (keys[slot] === key) return slot;
      return isAtom(key) ? -1 : keys.findIndex((other) => sameKey(other, key));
    }
    if (!this.atoms) {
      this.atoms = new Map();
      for (let slot = 0; slot < keys.length; slot++) this.index(keys[slot], slot);
    }
    // An update looks its key up several times in a row.
    if (key === this.lastKey) return this.lastSlot;
    const slot = isIndexable(key)
      ? this.atoms.get(key)
      : this.hashed?.get(hash(key))?.find((slot) => sameKey(keys[slot], key));
    this.lastKey = key;
    return this.lastSlot = slot ?? -1;
  }

  /** Gives the next slot to a key that has none. */
  add(key: Value): number {
    charge(KEY_BYTES);
    const slot = this.keys.length;
    if (this.custom) this.order!.splice(~this.rank(key), 0, slot);
    else if (this.atoms) this.index(key, slot);
    this.keys.push(key);
    this.lastKey = undefined;
    return slot;
  }

  /** Every slot, in the order of its key. */
  sorted(): readonly number[] {
    const { keys } = this;
    if (this.order?.length === keys.length) return this.order;
    const order = this.order?.slice() ?? [];
    for (let slot = order.length; slot < keys.length; slot++) order.push(slot);
    spend(keys.length * 8);
    const allShort = keys.every((key) => typeof key === "string" && key.length <= 256);
    return this.order = allShort
      ? order.sort((a, b) => keys[a]! < keys[b]! ? -1 : 1)
      : order.sort((a, b) => keyOrder(keys[a], keys[b]));
  }

  /** The order of the keys in two slots. */
  compareSlots(a: number, b: number): number {
    const { keys, custom } = this;
    return custom ? custom.compare(keys[a], keys[b]) : keyOrder(keys[a], keys[b]);
  }

  private index(key: Value, slot: number): void {
    if (isIndexable(key)) return void this.atoms!.set(key, slot);
    const code = hash(key);
    const bucket = (this.hashed ??= new Map()).get(code);
    if (bucket) bucket.push(slot);
    else this.hashed.set(code, [slot]);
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

const recent: (KeyTable | undefined)[] = [];

/**
 * A table of distinct `keys`. Records in a row tend to have the same few, and then share a table
 * and its sorted order. No map adds to a table that small.
 */
export function tableOf(keys: Value[]): KeyTable {
  const { length } = keys;
  if (length > FEW_KEYS) return new KeyTable(keys);
  const last = recent[length];
  let same = 0;
  if (last) { while (same < length && keys[same] === last.keys[same]) same++; }
  if (last && same === length) return last;
  const table = new KeyTable(keys);
  if (keys.every(isAtom)) recent[length] = table;
  return table;
}
