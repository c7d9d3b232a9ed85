import { chargeItems, spend } from "../runtime/machine.ts";
import { sameKey } from "./equality.ts";
import { type Front, frontWith } from "./front.ts";
import { KeyTable } from "./key_table.ts";
import { existingKeyword, Keyword, underscored } from "./keyword.ts";
import { FEW_KEYS, tableOf, tableWith } from "./shapes.ts";
import { copyWith, copyWithout } from "./short_arrays.ts";
import { Trie } from "./trie.ts";
import type { Value } from "./types.ts";

/** Marks a removed entry in the changes, where `undefined` means unchanged. */
const REMOVED = Symbol("removed");
type Change = Value | typeof REMOVED;

/** It is never written to. */
const NO_CHANGES = new Trie<Change>();

/** Picks the key of an entry. */
export const keyOf = (key: Value): Value => key;
/** Picks its value. */
export const valueOf = (_: Value, value: Value): Value => value;

/** What a map has beyond the first `flat` values of its array. It reads the first `end` slots. */
export class Overlay {
  declare readonly changes: Trie<Change>;
  declare readonly flat: number;
  declare readonly end: number;
  declare front: Front | undefined;

  constructor(changes: Trie<Change>, flat: number, end: number, front?: Front) {
    this.changes = changes;
    this.flat = flat;
    this.end = end;
    this.front = front;
  }
}

/**
 * A persistent map. Its versions share one table of keys. Each has its own values by slot: the first
 * `size` of an array, unless an overlay says otherwise.
 */
export class Dict {
  // Without `declare`, each field would first be set to undefined.
  declare table: KeyTable;
  declare base: Value[];
  declare size: number;
  declare overlay: Overlay | undefined;
  /** The mark of the call that may change it in place. See `owned.ts`. */
  declare owner: number;

  /** @param base An array of its own, which it may add to. */
  constructor(table: KeyTable, base: Value[], size: number = base.length, overlay?: Overlay) {
    this.table = table;
    this.base = base;
    this.size = size;
    this.overlay = overlay;
    this.owner = 0;
  }

  /** No slot from this one on has a value. */
  get end(): number {
    return this.overlay === undefined ? this.size : this.overlay.end;
  }

  /** The value in `slot`, or `undefined` if this version has none. */
  valueAt(slot: number): Value | undefined {
    if (this.overlay !== undefined) return this.overlaid(slot);
    return slot >= 0 && slot < this.size ? this.base[slot] : undefined;
  }

  private overlaid(slot: number): Value | undefined {
    const { changes, flat, end } = this.overlay!;
    if (slot < 0 || slot >= end) return undefined;
    const change = changes.get(slot);
    if (change === undefined) return slot < flat ? this.base[slot] : undefined;
    return change === REMOVED ? undefined : change;
  }

  /** The value under exactly `key`. */
  get(key: Value): Value | undefined {
    return this.valueAt(this.table.find(key));
  }

  /**
   * The slot of the entry that `get` finds: under `key`, or else as keyword for string or back, or
   * as a string with `_` for `-`. Without one, what the table finds for `key`.
   */
  slotOf(key: Value): number {
    const { table } = this;
    if (!(key instanceof Keyword)) {
      return typeof key === "string" ? this.findAnySpelling(key) : table.find(key);
    }
    if (key.shape === table.shape) return key.slot;
    const slot = this.findAnySpelling(key);
    if (table.shape !== 0) {
      key.shape = table.shape;
      key.slot = slot;
    }
    return slot;
  }

  /** The value that `get` finds for a keyword, if that is known without a search. */
  field(key: Keyword): Value | undefined {
    return key.shape === this.table.shape && key.slot >= 0 ? this.base[key.slot] : undefined;
  }

  private findAnySpelling(key: Keyword | string): number {
    const { table } = this;
    const isKeyword = typeof key !== "string";
    const exact = isKeyword && !table.hasKeywords && !table.custom ? -1 : table.find(key);
    if (this.has(exact) || table.custom) return exact;
    const twin = isKeyword ? key.name : table.hasKeywords ? existingKeyword(key) : undefined;
    let slot = twin === undefined ? -1 : table.find(twin);
    if (this.has(slot)) return slot;
    const isHyphenated = isKeyword ? key.underscored !== undefined : key.includes("-");
    if (!isHyphenated || !table.mayHaveUnderscores()) return exact;
    slot = table.find((isKeyword ? key.underscored : underscored(key))!);
    return this.has(slot) ? slot : exact;
  }

  /** Whether this version has a value in `slot`. */
  has(slot: number): boolean {
    if (this.overlay !== undefined) return this.overlaid(slot) !== undefined;
    return slot >= 0 && slot < this.size;
  }

  /** @param slot The slot to fill, or -1 if the table lacks `key`. */
  set(key: Value, value: Value, slot: number = this.table.find(key)): Dict {
    const { table, base, size } = this;
    if (!this.isRecord()) return this.change(key, value, slot);
    chargeItems(size * 2);
    if (slot >= 0) return new Dict(table, copyWith(base, slot, value));
    return new Dict(tableWith(table, key), copyWith(base, size, value));
  }

  private change(key: Value, value: Value, slot: number): Dict {
    const { table, base, size } = this;
    const isNew = slot < 0;
    if (isNew) {
      if (this.isSparse()) return this.compact().set(key, value);
      slot = table.add(key);
      // A new slot right after ours is one that no other version reads yet.
      if (slot === size && this.overlay === undefined) {
        base.push(value);
        return new Dict(table, base, size + 1);
      }
    }
    const { changes, flat, end, front } = this.overlay ?? this.emptyOverlay();
    if (this.has(slot)) {
      return new Dict(table, base, size, new Overlay(changes.with(slot, value), flat, end, front));
    }
    // A comparator may have matched another version's key, which is not the one to show.
    if (!isNew && table.custom && !sameKey(table.keys[slot], key)) {
      return this.compact().set(key, value);
    }
    const isNext = isNew && slot === end;
    if (isNext && slot === flat) {
      base.push(value);
      return new Dict(table, base, size + 1, new Overlay(changes, flat + 1, end + 1, front));
    }
    const changed = isNext && changes !== NO_CHANGES
      ? changes.fill(slot, value)
      : (slot < end ? changes : changes.before(end)).with(slot, value);
    const overlay = new Overlay(changed, flat, Math.max(end, slot + 1), frontWith(this, slot));
    return new Dict(table, base, size + 1, overlay);
  }

  delete(key: Value): Dict {
    const { table, base, size } = this;
    const slot = table.find(key);
    if (!this.has(slot)) return this;
    if (this.isRecord()) {
      chargeItems(size * 2);
      return new Dict(tableOf(copyWithout(table.keys, slot)), copyWithout(base, slot));
    }
    if (this.isSparse()) return this.compact().delete(key);
    const { changes, flat, end, front } = this.overlay ?? this.emptyOverlay();
    const overlay = new Overlay(changes.with(slot, REMOVED), flat, end, front);
    return new Dict(table, base, size - 1, overlay);
  }

  /** An overlay that changes nothing in a map without one. */
  emptyOverlay(): Overlay {
    return new Overlay(NO_CHANGES, this.size, this.size);
  }

  /** What `pick` makes of each entry, in key order unless `sorted` is false. */
  collect<T>(pick: (key: Value, value: Value) => T, sorted = true): T[] {
    chargeItems(this.size);
    const { keys } = this.table;
    const order = sorted && keys.length > 1 ? this.table.sorted() : undefined;
    const count = order?.length ?? this.end;
    spend(count);
    const picked = new Array<T>(this.size);
    for (let i = 0, filled = 0; i < count; i++) {
      const slot = order ? order[i] : i;
      const value = this.valueAt(slot);
      if (value !== undefined) picked[filled++] = pick(keys[slot], value);
    }
    return picked;
  }

  /** The keys, in a new array, in key order unless `sorted` is false. */
  keys(sorted = true): Value[] {
    if (sorted || this.overlay) return this.collect(keyOf, sorted);
    chargeItems(this.size);
    return this.table.keys.slice(0, this.size);
  }

  /** The values, likewise. */
  values(sorted = true): Value[] {
    if (sorted || this.overlay) return this.collect(valueOf, sorted);
    chargeItems(this.size);
    return this.base.slice(0, this.size);
  }

  /** Whether `base` has a value for just the keys of the table, which is never added to. */
  isRecord(): boolean {
    const { size, table: { keys, comparator } } = this;
    return size <= FEW_KEYS && keys.length === size && !this.overlay && !comparator;
  }

  /** An equal map without an overlay, whose array is its own. A small one is a record. */
  copy(): Dict {
    const { table, size } = this;
    const fits = size > FEW_KEYS ? size === this.end : this.isRecord();
    return new Dict(fits ? table : tableOf(this.keys(false)), this.values(false));
  }

  private isSparse(): boolean {
    return this.table.keys.length > this.size * 2 + FEW_KEYS;
  }

  /** Drops the keys of other versions, in place, so that a much-used version pays only once. */
  compact(): this {
    const { comparator } = this.table;
    const table = new KeyTable(this.keys(comparator !== undefined), comparator);
    this.base = this.values(comparator !== undefined);
    this.table = table;
    this.overlay = undefined;
    return this;
  }
}
