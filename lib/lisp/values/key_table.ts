import { charge, machine, spend } from "../runtime/machine.ts";
import { keyOrder, orderBy } from "./compare.ts";
import { isAtom, sameKey } from "./equality.ts";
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
/** Up to this many keys are searched one by one. */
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

  /** @param keys Distinct keys, already in order if there is a comparator. */
  constructor(keys: Value[], comparator?: Comparator) {
    this.keys = keys;
    this.comparator = comparator;
    this.custom = comparator?.source === null ? undefined : comparator;
    this.hasKeywords = keys.some(isKeyword);
    this.shape = keys.length <= FEW_KEYS && !comparator ? ++lastShape : 0;
    if (this.custom) this.order = Array.from(keys.keys());
  }

  /** The slot of `key`, or -1. */
  find(key: Value): number {
    const { keys, index } = this;
    if (index !== undefined) return index.find(key);
    if (keys.length > SEARCHED || this.custom !== undefined) return this.seek(key);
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
    if (mayRemember(table.keys) && shape !== 0) widened[shape % WIDENED] = { shape, table };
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

function isKeyword(key: Value): boolean {
  return key instanceof Keyword;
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

/** How many tables of each size are remembered. */
const REMEMBERED = 4;
const MAX_REMEMBERED_KEY = 256;
const recent: KeyTable[][] = [];

function startsWith(keys: readonly Value[], start: readonly Value[]): boolean {
  for (let i = start.length - 1; i >= 0; i--) if (keys[i] !== start[i]) return false;
  return true;
}

/** A recent record's table with just `keys`. */
export function recentTable(keys: readonly Value[]): KeyTable | undefined {
  const tables = recent[keys.length];
  for (let i = 0; tables !== undefined && i < tables.length; i++) {
    if (startsWith(tables[i].keys, keys)) return tables[i];
  }
}

/** Whether these keys are few and small enough to outlive the evaluation that made them. */
export function mayRemember(keys: readonly Value[]): boolean {
  return keys.length <= FEW_KEYS &&
    keys.every((key) =>
      typeof key === "string"
        ? key.length <= MAX_REMEMBERED_KEY
        : typeof key !== "bigint" && isAtom(key)
    );
}

/**
 * A table of distinct `keys`. Records in a row tend to have the same few, and then share a table
 * and its sorted order. No map adds to a table that small.
 */
export function tableOf(keys: Value[]): KeyTable {
  const known = recentTable(keys);
  if (known) return known;
  const table = new KeyTable(keys);
  if (mayRemember(keys)) {
    const tables = recent[keys.length] ??= [];
    if (tables.unshift(table) > REMEMBERED) tables.pop();
  }
  return table;
}
