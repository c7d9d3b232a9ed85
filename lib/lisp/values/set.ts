import { charge } from "../runtime/machine.ts";
import { Dict } from "./dict.ts";
import { type Comparator, distinctKeys, KeyTable, withoutRepeats } from "./key_table.ts";
import { FEW_KEYS, tableOf } from "./shapes.ts";
import type { Value } from "./types.ts";

/** A persistent set. Members match exactly. */
export class LispSet {
  constructor(readonly dict: Dict) {}

  get size(): number {
    return this.dict.size;
  }

  /** The custom order of a set from `sorted-set-by`. */
  get comparator(): Comparator | undefined {
    return this.dict.table.comparator;
  }

  has(member: Value): boolean {
    return this.dict.has(this.dict.table.find(member));
  }

  add(member: Value): LispSet {
    const { dict } = this;
    const slot = dict.table.find(member);
    return dict.has(slot) ? this : new LispSet(dict.set(member, true, slot));
  }

  delete(member: Value): LispSet {
    return new LispSet(this.dict.delete(member));
  }

  /** The members, sorted unless `sorted` is false. */
  members(sorted = true): Value[] {
    return this.dict.keys(sorted);
  }
}

/** The set of `members`. */
export function setOf(members: readonly Value[], comparator?: Comparator): LispSet {
  if (members.length <= FEW_KEYS && !comparator) return distinctSet(withoutRepeats(members));
  const table = distinctKeys(members, comparator);
  return table.keys.length > FEW_KEYS || comparator ? setOver(table) : distinctSet(table.keys);
}

/** The values of a small set by its size. No map changes those of a record, so all can share them. */
const allTrue: Value[][] = [];

/** The set of `members`, an array of distinct values that it takes over. None is hashed yet. */
export function distinctSet(members: Value[]): LispSet {
  const { length } = members;
  if (length > FEW_KEYS) return setOver(new KeyTable(members));
  charge(32);
  return new LispSet(new Dict(tableOf(members), allTrue[length] ??= new Array(length).fill(true)));
}

function setOver(table: KeyTable): LispSet {
  charge(32);
  return new LispSet(new Dict(table, new Array(table.keys.length).fill(true)));
}
