import { charge, chargeItems, spend } from "../runtime/machine.ts";
import { type Front, frontWith } from "./front.ts";
import { type Comparator, FEW_KEYS, KeyTable, tableOf } from "./key_table.ts";
import { Trie } from "./trie.ts";
import type { Value } from "./types.ts";

/** Marks a removed entry in the changes, where `undefined` means unchanged. */
const REMOVED = Symbol("removed");
type Change = Value | typeof REMOVED;

/**
 * A persistent map. Its versions share one table of keys, which a native `Map` indexes. Each has its
 * own values by slot: a flat array with changes laid over it, of which it reads the first `end`.
 */
export class Dict {
  constructor(
    public table: KeyTable,
    public base: readonly Value[],
    public changes: Trie<Change> | undefined = undefined,
    public end: number = base.length,
    readonly size: number = base.length,
    public front: Front | undefined = undefined,
  ) {}

  /** The value in `slot`, or `undefined` if this version has none. */
  valueAt(slot: number): Value | undefined {
    if (slot < 0 || slot >= this.end) return undefined;
    if (this.changes === undefined) return this.base[slot];
    const change = this.changes.get(slot);
    return change === undefined ? this.base[slot] : change === REMOVED ? undefined : change;
  }

  get(key: Value): Value | undefined {
    return this.valueAt(this.table.find(key));
  }

  set(key: Value, value: Value): Dict {
    const { table, base, end, size } = this;
    let slot = table.find(key);
    if (this.isSmall()) {
      chargeItems(size * 2);
      if (slot >= 0) return new Dict(table, base.with(slot, value));
      const keys = table.keys.toSpliced(size, 0, key);
      return new Dict(tableOf(keys), base.toSpliced(size, 0, value));
    }
    const changes = this.changes ?? new Trie<Change>();
    if (this.valueAt(slot) !== undefined) {
      return new Dict(table, base, changes.with(slot, value), end, size, this.front);
    }
    const isNew = slot < 0;
    if (isNew) {
      if (this.isSparse(size)) return this.compact().set(key, value);
      slot = table.add(key);
    }
    // A new slot right after ours is one that no other version reads yet.
    const changed = isNew && slot === end
      ? changes.fill(slot, value)
      : (slot < end ? changes : changes.before(end)).with(slot, value);
    return new Dict(table, base, changed, Math.max(end, slot + 1), size + 1, frontWith(this, slot));
  }

  delete(key: Value): Dict {
    const { table, base, size } = this;
    const slot = table.find(key);
    if (this.valueAt(slot) === undefined) return this;
    if (this.isSmall()) {
      chargeItems(size * 2);
      return new Dict(tableOf(table.keys.toSpliced(slot, 1)), base.toSpliced(slot, 1));
    }
    if (this.isSparse(size)) return this.compact().delete(key);
    const changes = (this.changes ?? new Trie<Change>()).with(slot, REMOVED);
    return new Dict(table, base, changes, this.end, size - 1, this.front);
  }

  /** What `pick` makes of each entry, in key order unless `sorted` is false. */
  collect<T>(pick: (key: Value, value: Value) => T, sorted = true): T[] {
    chargeItems(this.size);
    const { keys } = this.table;
    const order = sorted ? this.table.sorted() : undefined;
    const count = order?.length ?? this.end;
    spend(count);
    const picked: T[] = [];
    for (let i = 0; i < count; i++) {
      const slot = order ? order[i] : i;
      const value = this.valueAt(slot);
      if (value !== undefined) picked.push(pick(keys[slot], value));
    }
    return picked;
  }

  /** Small maps are copied whole, so the key table of a literal is never added to. */
  private isSmall(): boolean {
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
    this.end = keys.length;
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
