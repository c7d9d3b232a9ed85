import {
  asDict,
  type Builtin,
  type Callee,
  Dict,
  hold,
  isMap,
  lookup,
  Native,
  type Result,
  truthy,
  type Value,
} from "../../core.ts";
import { Owner, setInPlace } from "../../values/owned.ts";
import { callback, mapArgument } from "./arguments.ts";
import { replacedKey, replaceEntry } from "./merging.ts";
import { indexes } from "./source.ts";
import { assoc } from "./updates.ts";
import { visit, type Visitor } from "./visit.ts";

/** These have no effects, so the keys need not be sorted for them. */
const ARITHMETIC: ReadonlySet<string> = new Set(["+", "-", "*", "max", "min"]);

/** Whether no key of a map can stand for another, which would make their order matter. */
function matchesExactly(map: Value): boolean {
  return map instanceof Dict && !map.table.hasKeywords && !map.table.comparator;
}

/** Takes the entries of `maps` in turn into `merged[0]`. */
class Merger implements Visitor {
  private mapIndex = 0;
  private keys: readonly Value[] = [];
  private values: readonly Value[] = [];
  private keyIndex = 0;
  /** The key of the entry that the current one replaces. */
  private old: Value | undefined;

  constructor(
    private readonly owner: Owner,
    private readonly combine: Callee,
    private readonly maps: readonly Dict[],
    private readonly merged: Value[],
    private readonly isArithmetic: boolean,
  ) {}

  ask(): Result {
    while (this.keyIndex === this.keys.length) {
      const map = this.maps[this.mapIndex++];
      const inOrder = !(this.isArithmetic && matchesExactly(map) && matchesExactly(this.merged[0]));
      this.keys = map.keys(inOrder);
      this.values = map.values(inOrder);
      this.keyIndex = 0;
    }
    const added = this.maps[this.mapIndex - 1];
    const coll = this.merged[0];
    const key = this.keys[this.keyIndex];
    const value = this.values[this.keyIndex];
    let earlier = coll instanceof Dict ? coll.get(key) : undefined;
    this.old = earlier === undefined && isMap(coll) ? replacedKey(asDict(coll), added, key) : key;
    if (earlier === undefined && this.old !== undefined) earlier = lookup(coll, this.old);
    return earlier === undefined ? value : this.combine.run(earlier, value);
  }

  use(value: Value): void {
    const { merged, old } = this;
    const coll = merged[0];
    const key = this.keys[this.keyIndex++];
    if (!isMap(coll)) return void (merged[0] = assoc(coll, key, value, "merge-with"));
    const owned = old === key ? this.owner.claim(coll, key) as Dict | undefined : undefined;
    if (owned) setInPlace(owned, key, value);
    merged[0] = owned ?? replaceEntry(asDict(coll), old, key, value);
  }
}

function mergeWith(args: readonly Value[]): Result {
  if (!args.some((map, i) => i > 0 && truthy(map))) return null;
  const combine = callback(args[0], 2, "merge-with");
  const maps = hold(args.slice(2).map((map) => asDict(mapArgument(map, "merge-with"))));
  const merged = hold<Value[]>([args[1] ?? {}]);
  const count = maps.reduce((sum, { size }) => sum + size, 0);
  const isArithmetic = args[0] instanceof Native && ARITHMETIC.has(args[0].name);
  const merger = new Merger(new Owner(count), combine, maps, merged, isArithmetic);
  return visit(indexes(count), merger, () => merged[0]);
}

/** `merge-with`. */
export const mergeWithBuiltin: Builtin = {
  name: "merge-with",
  params: ["f & maps"],
  doc: "Merges maps, with (f earlier later) as the value of a key that two of them have.",
  stepsAll: mergeWith,
};
