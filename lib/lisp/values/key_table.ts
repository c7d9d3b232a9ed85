import { charge, chargeItems, machine, spend } from "../runtime/machine.ts";
import { keyOrder, orderBy } from "./compare.ts";
import { isAtom, isOneKey, sameKey } from "./equality.ts";
import { KeyIndex } from "./key_index.ts";
import { Keyword } from "./keyword.ts";
import { textOrder } from "./text_order.ts";
import { copyWith } from "./trie.ts";
import type { Value } from "./types.ts";

/** A custom key order. Keys that it ranks alike are one key. */
export interface Comparator {
  compare(a: Value, b: Value): number;
  /** The function behind it. Nil stands for the usual order, and only marks a collection as sorted. */
  readonly source: Value;
}

/** A map of up to this many keys is a record: it is copied whole, and shares its table with others. */
export const FEW_KEYS = 32;
/** Up to this many keys are searched one by one, and so are a record's for this many times. */
const SEARCHED = 12;
const KEY_BYTES = 24;

let lastShape = 0;
/** For a few shapes, the table that was last made by adding a key. */
const WIDENED = 64;
const widened = new Array<{ shape: number; table: KeyTable } | undefined>(WIDENED);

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
    if (this.custom !== undefined) return this.seek(key);
    if (keys.length > SEARCHED && (this.shape === 0 || ++this.searches > SEARCHED)) {
      return this.seek(key);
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

  private seek(key: Value): number {
    if (!this.custom) return (this.index = new KeyIndex(this.keys)).find(key);
    const rank = this.rank(key);
    return rank < 0 ? -1 : this.order![rank];
  }

  /** Whether any key may be a string with an underscore. */
  mayHaveUnderscores(): boolean {
    for (const { keys } = this; this.plainKeys < keys.length; this.plainKeys++) {
      const key = keys[this.plainKeys];
      if (typeof key !== "string") continue;
      if (key.length > MAX_REMEMBERED_KEY || key.includes("_")) return true;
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

  /** The table for a record of these keys and one more. */
  with(key: Value): KeyTable {
    const { keys, shape } = this;
    const known = widened[shape % WIDENED];
    if (known?.shape === shape && known.table.keys[keys.length] === key) return known.table;
    const table = tableOf(copyWith(keys, keys.length, key));
    if (shape !== 0 && mayRemember(table.keys)) widened[shape % WIDENED] = { shape, table };
    return table;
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

/** How many tables are remembered: a power of two. */
const REMEMBERED = 256;
const MAX_REMEMBERED_KEY = 128;
/** The table of each size that was last asked for, and others by a sample of their keys. */
const latest = new Array<KeyTable | undefined>(FEW_KEYS + 1);
const recent = new Array<KeyTable | undefined>(REMEMBERED);

function hasJust(table: KeyTable | undefined, keys: readonly Value[]): table is KeyTable {
  if (table?.keys.length !== keys.length) return false;
  for (let i = keys.length - 1; i >= 0; i--) if (table.keys[i] !== keys[i]) return false;
  return true;
}

/** A place in `recent` that few other lists of names have. */
function placeOf(keys: readonly Value[]): number {
  let code = 0;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    const name = key instanceof Keyword ? key.name : key as string;
    const ends = name === "" ? 0 : name.charCodeAt(0) << 8 ^ name.charCodeAt(name.length - 1);
    code = Math.imul(code ^ name.length << 16 ^ ends, 0x9e3779b1) + 1 | 0;
  }
  return code >>> 16 & REMEMBERED - 1;
}

/** A recent record's table with just `keys`. */
export function recentTable(keys: readonly Value[]): KeyTable | undefined {
  if (keys.length > FEW_KEYS) return undefined;
  if (hasJust(latest[keys.length], keys)) return latest[keys.length];
  const table = mayRemember(keys) ? recent[placeOf(keys)] : undefined;
  return hasJust(table, keys) ? latest[keys.length] = table : undefined;
}

/** Whether these keys are names, few and short enough to outlive the evaluation that made them. */
export function mayRemember(keys: readonly Value[]): boolean {
  if (keys.length > FEW_KEYS) return false;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (typeof key === "string" ? key.length > MAX_REMEMBERED_KEY : !(key instanceof Keyword)) {
      return false;
    }
  }
  return true;
}

/**
 * A table of distinct `keys`. Records in a row tend to have the same few, and then share a table
 * and its sorted order. No map adds to a table that small.
 */
export function tableOf(keys: Value[]): KeyTable {
  const known = recentTable(keys);
  if (known) return known;
  const table = new KeyTable(keys);
  return mayRemember(keys) ? recent[placeOf(keys)] = latest[keys.length] = table : table;
}

/** `keys` with each only once, in a new array. */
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
