import { charge, chargeItems } from "../runtime/machine.ts";
import { Dict } from "./dict.ts";
import { type Comparator, KeyTable, withoutRepeats } from "./key_table.ts";
import { FEW_KEYS, recentTable, tableOf } from "./shapes.ts";
import type { Value } from "./types.ts";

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
    return new Dict(tableOf(table.keys.slice()), values.slice());
  }
}

/** The map of alternating keys and values. Of two equal keys the later wins. */
export function alternating(flat: readonly Value[], comparator?: Comparator): Dict {
  const keys = new Array<Value>(flat.length / 2);
  const values = new Array<Value>(keys.length);
  for (let i = 0; i < keys.length; i++) {
    keys[i] = flat[i * 2];
    values[i] = flat[i * 2 + 1];
  }
  return pairUp(keys, values, comparator);
}

/** The map of `keys` to `values`, an array that it takes over. Of two equal keys the later wins. */
export function pairUp(keys: readonly Value[], values: Value[], comparator?: Comparator): Dict {
  chargeItems(keys.length + 4);
  const table = comparator ? undefined : recentTable(keys);
  if (table) return new Dict(table, values);
  const distinct = keys.length <= FEW_KEYS && !comparator ? withoutRepeats(keys) : undefined;
  if (distinct?.length === keys.length) return new Dict(tableOf(distinct), values);
  const builder = new MapBuilder(comparator);
  for (let i = 0; i < keys.length; i++) builder.set(keys[i], values[i]);
  return builder.build();
}
