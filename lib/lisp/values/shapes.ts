/** The key tables that records share. Recent ones are remembered, to be found again by their keys. */

import { isAtom } from "./equality.ts";
import { KeyTable } from "./key_table.ts";
import { Keyword } from "./keyword.ts";
import { copyWith } from "./short_arrays.ts";
import type { Value } from "./types.ts";

/** A map of up to this many keys is a record: it is copied whole, and shares its table with others. */
export const FEW_KEYS = 32;
/** How many tables are remembered: a power of two. */
const REMEMBERED = 256;
const MAX_REMEMBERED_KEY = 128;
/** The table of each size that was last asked for, and others by a sample of their keys. */
const latest = new Array<KeyTable | undefined>(FEW_KEYS + 1);
const recent = new Array<KeyTable | undefined>(REMEMBERED);
/** For a few shapes, the table that was last made by adding a key. */
const WIDENED = 64;
const widened = new Array<{ shape: number; table: KeyTable } | undefined>(WIDENED);

function hasJust(table: KeyTable | undefined, keys: readonly Value[]): table is KeyTable {
  if (table?.keys.length !== keys.length) return false;
  for (let i = keys.length - 1; i >= 0; i--) if (table.keys[i] !== keys[i]) return false;
  return true;
}

/** A place in `recent` that few other lists of keys have. */
function placeOf(keys: readonly Value[]): number {
  let code = 0;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    const name = key instanceof Keyword ? key.name : key;
    const sample = typeof name === "string" && name !== ""
      ? name.length << 16 ^ name.charCodeAt(0) << 8 ^ name.charCodeAt(name.length - 1)
      : Number(name) | 0;
    code = Math.imul(code ^ sample, 0x9e3779b1) + 1 | 0;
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

/** Whether these keys are few and small enough to outlive the evaluation that made them. */
export function mayRemember(keys: readonly Value[]): boolean {
  if (keys.length > FEW_KEYS) return false;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (typeof key === "string" ? key.length > MAX_REMEMBERED_KEY : !isAtom(key)) return false;
    if (typeof key === "bigint") return false;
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

/** The table for a record of the keys of `from` and one more. */
export function tableWith(from: KeyTable, key: Value): KeyTable {
  const { keys, shape } = from;
  const known = widened[shape % WIDENED];
  if (known?.shape === shape && known.table.keys[keys.length] === key) return known.table;
  const table = tableOf(copyWith(keys, keys.length, key));
  if (shape !== 0 && mayRemember(table.keys)) widened[shape % WIDENED] = { shape, table };
  return table;
}
