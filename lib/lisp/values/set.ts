import { type Dict, MapBuilder } from "./dict.ts";
import type { Comparator } from "./key_table.ts";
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
    return this.dict.get(member) !== undefined;
  }

  add(member: Value): LispSet {
    return this.has(member) ? this : new LispSet(this.dict.set(member, true));
  }

  delete(member: Value): LispSet {
    return new LispSet(this.dict.delete(member));
  }

  /** The members, sorted unless `sorted` is false. */
  members(sorted = true): Value[] {
    return this.dict.collect((member) => member, sorted);
  }
}

/** The set of `members`. */
export function setOf(members: readonly Value[], comparator?: Comparator): LispSet {
  const builder = new MapBuilder(comparator);
  for (const member of members) builder.slot(member, true);
  return new LispSet(builder.build());
}
