import { charge, chargeItems, spend } from "../runtime/machine.ts";
import { type Front, frontWith } from "./front.ts";
import { type Comparator, FEW_KEYS, KeyTable, recentTable, tableOf } from "./key_table.ts";
import { copyWith, Trie } from "./trie.ts";
import type { Value } from "./types.ts";

/** Marks a removed entry in the changes, where `undefined` means unchanged. */
const REMOVED = Symbol("removed");
type Change = Value | typeof REMOVED;

/** Marks a map as changed when only its flat array has grown. It is never written to. */
const NO_CHANGES = new Trie<Change>();

/**
 * A persistent map. Its versions share one table of keys. Each has its own values by slot: the first
 * `flat` of an array, with changes laid over them, of which it reads the first `end`.
 */
export class Dict {
  // Declared fields are set once, where others would be set twice.
  declare table: KeyTable;
  declare base: readonly Value[];
  declare changes: Trie<Change> | undefined;
  declare flat: number;
  declare end: number;
  declare readonly size: number;
  declare front: Front | undefined;

  /** @param base An array of its own, which it may add to. */
  constructor(
    table: KeyTable,
    base: readonly Value[],
    changes?: Trie<Change>,
    flat: number = base.length,
    end: number = flat,
    size: number = flat,
    front?: Front,
  ) {
    this.table = table;
    this.base = base;
    this.changes = changes;
    this.flat = flat;
    this.end = end;
    this.size = size;
    this.front = front;
  }

  /** The value in `slot`, or `undefined` if this version has none. */
  valueAt(slot: number): Value | undefined {
    if (slot < 0 || slot >= this.end) return undefined;
    if (this.changes === undefined) return this.base[slot];
    const change = this.changes.get(slot);
    if (change === undefined) return slot < this.flat ? this.base[slot] : undefined;
    return change === REMOVED ? undefined : change;
  }

  get(key: Value): Value | undefined {
    return this.valueAt(this.table.find(key));
  }

  /** @param slot What the table finds for `key`. */
  set(key: Value, value: Value, slot: number = this.table.find(key)): Dict {
    const { table, base, size } = this;
    if (!this.isRecord()) return this.change(key, value, slot);
    chargeItems(size * 2);
    if (slot >= 0) return new Dict(table, copyWith(base, slot, value));
    const wider = recentTable(table.keys, key) ?? tableOf(copyWith(table.keys, size, key));
    return new Dict(wider, copyWith(base, size, value));
  }

  private change(key: Value, value: Value, slot: number): Dict {
    const { table, base, changes = NO_CHANGES, flat, end, size, front } = this;
    if (this.valueAt(slot) !== undefined) {
      return new Dict(table, base, changes.with(slot, value), flat, end, size, front);
    }
    const isNew = slot < 0;
    if (isNew) {
      if (this.isSparse(size)) return this.compact().set(key, value);
      slot = table.add(key);
    }
    // A new slot right after ours is one that no other version reads yet.
    const isNext = isNew && slot === end;
    if (isNext && slot === flat) {
      (base as Value[]).push(value);
      return new Dict(table, base, changes, flat + 1, end + 1, size + 1, front);
    }
    const changed = isNext && changes !== NO_CHANGES
      ? changes.fill(slot, value)
      : (slot < end ? changes : changes.before(end)).with(slot, value);
    const last = Math.max(end, slot + 1);
    return new Dict(table, base, changed, flat, last, size + 1, frontWith(this, slot));
  }

  delete(key: Value): Dict {
    const { table, base, size } = this;
    const slot = table.find(key);
    if (this.valueAt(slot) === undefined) return this;
    if (this.isRecord()) {
      chargeItems(size * 2);
      return new Dict(tableOf(table.keys.toSpliced(slot, 1)), base.toSpliced(slot, 1));
    }
    if (this.isSparse(size)) return this.compact().delete(key);
    const changes = (this.changes ?? NO_CHANGES).with(slot, REMOVED);
    return new Dict(table, base, changes, this.flat, this.end, size - 1, this.front);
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

  /** Whether `base` has a value for just the keys of the table, which is never added to. */
  isRecord(): boolean {
    const { keys, comparator } = this.table;
    return keys.length <= FEW_KEYS && keys.length === this.size && !this.changes && !comparator;
  }

  private isSparse(size: number): boolean {
    return this.table.keys.length > size * 2 + FEW_KEYS;
  }

  /** Drops the keys of other versions, in place, so that a much-used version pays only once. */
  private compact(): this {
    const { comparator } = this.table;
    const keys = this.collect((key) => key, comparator !== undefined);
    this.base = this.collect((_, value) => value, comparator !== undefined);
    this.table = new KeyTable(keys, comparator);
    this.changes = this.front = undefined;
    this.flat = this.end = keys.length;
    return this;
  }
}

/** Builds a map in place. Keys match exactly. Use it no more after {@linkcode MapBuilder.build}. */
export class MapBuilder {
  private readonly table: KeyTable;
  /** The values by slot, which may be read and replaced. */
  readonly values: Value[] = [];

  constructor(comparator?: Comparator) {
    this.table = new KeyTable([], comparator);
  }

  /** The keys by slot, in the order they were added. */
  get keys(): readonly Value[] {
    return this.table.keys;
  }

  /** The slot of `key`, which is added with the value `initial` if it is new. */
  slot(key: Value, initial: Value): number {
    const found = this.table.find(key);
    if (found >= 0) return found;
    this.values.push(initial);
    return this.table.add(key);
  }

  get(key: Value): Value | undefined {
    const slot = this.table.find(key);
    return slot < 0 ? undefined : this.values[slot];
  }

  set(key: Value, value: Value): this {
    this.values[this.slot(key, value)] = value;
    return this;
  }

  build(): Dict {
    charge(32);
    const { table, values } = this;
    if (values.length > FEW_KEYS || table.comparator) return new Dict(table, values);
    return new Dict(tableOf(table.keys), values.slice());
  }
}

/** The map of `keys` to `values`, an array that it takes over. Of two equal keys the later wins. */
export function pairUp(keys: readonly Value[], values: Value[]): Dict {
  chargeItems(keys.length + 4);
  const table = recentTable(keys);
  if (table) return new Dict(table, values);
  const builder = new MapBuilder();
  for (let i = 0; i < keys.length; i++) builder.set(keys[i], values[i]);
  return builder.build();
}
