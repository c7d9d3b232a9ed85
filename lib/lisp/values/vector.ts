import { charge, chargeItems } from "../runtime/machine.ts";
import { copyWith, Trie } from "./trie.ts";
import type { Value, Vector } from "./types.ts";

/** Up to this length, copying an array is cheaper than sharing it. */
const SMALL = 24;
/** A slice this short is copied. */
const SHORT_SLICE = 8;
const VEC_BYTES = 16;

/**
 * A window from `start` to `end` on a flat array, with changes laid over it: `back` for positions
 * from zero up, `front` for those below. Any array becomes one without being copied.
 */
export class Vec {
  readonly length: number;

  constructor(
    readonly base: readonly Value[],
    readonly start: number,
    readonly end: number,
    readonly back: Trie<Value> | undefined,
    readonly front: Trie<Value> | undefined,
  ) {
    this.length = end - start;
  }

  item(position: number): Value {
    if (position < 0) return this.front!.get(~position)!;
    const changed = this.back?.get(position);
    return changed === undefined ? this.base[position] : changed;
  }
}

/** The items of a large map or set, put in order only once that matters for more than the first. */
export class Listing extends Vec {
  private listed: readonly Value[] | undefined;

  constructor(length: number, private source: ListingSource | undefined) {
    super([], 0, length, undefined, undefined);
  }

  items(): readonly Value[] {
    this.listed ??= this.source!.list(true);
    this.source = undefined;
    return this.listed;
  }

  /** The items in no particular order. */
  unordered(): readonly Value[] {
    return this.listed ?? this.source!.list(false);
  }

  override item(position: number): Value {
    return position === 0 && this.source ? this.source.first() : this.items()[position];
  }
}

/** What a {@linkcode Listing} is made from. */
export interface ListingSource {
  first(): Value;
  list(sorted: boolean): readonly Value[];
}

/** Whether `value` is a vector. Both forms have `length`. */
export function isVector(value: unknown): value is Vector {
  return Array.isArray(value) || value instanceof Vec;
}

/** The item at the integer `index`, or `undefined` when out of range. */
export function vectorGet(vector: Vector, index: number): Value | undefined {
  if (index < 0 || index >= vector.length) return undefined;
  return vector instanceof Vec ? vector.item(vector.start + index) : vector[index];
}

/** The items as an array that must not be changed. Free for an array, a copy otherwise. */
export function vectorItems(vector: Vector): readonly Value[] {
  if (!(vector instanceof Vec)) return vector;
  if (vector instanceof Listing) return vector.items();
  chargeItems(vector.length);
  if (!vector.back && !vector.front) return vector.base.slice(vector.start, vector.end);
  const items: Value[] = [];
  for (let position = vector.start; position < vector.end; position++) {
    items.push(vector.item(position));
  }
  return items;
}

function asVec(vector: Vector): Vec {
  if (vector instanceof Listing) vector = vector.items();
  return vector instanceof Vec ? vector : new Vec(vector, 0, vector.length, undefined, undefined);
}

/** A position that was never written is outside every window, so it can be filled in place. */
function put(vec: Vec, position: number, value: Value, start: number, end: number): Vec {
  charge(VEC_BYTES);
  const index = position < 0 ? ~position : position;
  const trie = (position < 0 ? vec.front : vec.back) ?? new Trie<Value>();
  const unused = (position < 0 || position >= vec.base.length) && trie.get(index) === undefined;
  const changed = unused ? trie.fill(index, value) : trie.with(index, value);
  return position < 0
    ? new Vec(vec.base, start, end, vec.back, changed)
    : new Vec(vec.base, start, end, changed, vec.front);
}

/** The vector with `value` added at the end. */
export function vectorPush(vector: Vector, value: Value): Vector {
  if (!(vector instanceof Vec) && vector.length < SMALL) {
    chargeItems(vector.length + 1);
    return copyWith(vector, vector.length, value);
  }
  const vec = asVec(vector);
  return put(vec, vec.end, value, vec.start, vec.end + 1);
}

/** The vector with `value` added at the front. */
export function vectorPrepend(vector: Vector, value: Value): Vector {
  if (!(vector instanceof Vec) && vector.length < SMALL) {
    chargeItems(vector.length + 1);
    return vector.toSpliced(0, 0, value);
  }
  const vec = asVec(vector);
  return put(vec, vec.start - 1, value, vec.start - 1, vec.end);
}

/** The vector with `value` at `index`, which is from 0 to its length. */
export function vectorSet(vector: Vector, index: number, value: Value): Vector {
  if (index === vector.length) return vectorPush(vector, value);
  if (!(vector instanceof Vec) && vector.length <= SMALL) {
    chargeItems(vector.length);
    return copyWith(vector, index, value);
  }
  const vec = asVec(vector);
  return put(vec, vec.start + index, value, vec.start, vec.end);
}

/** The items from `from` up to `to`, both clamped. Shares storage, so `rest` and `pop` are cheap. */
export function vectorSlice(vector: Vector, from: number, to: number = vector.length): Vector {
  from = Math.max(from, 0);
  to = Math.min(to, vector.length);
  if (from >= to) return [];
  if (to - from === vector.length) return vector;
  if (to - from <= SHORT_SLICE && Array.isArray(vector)) {
    chargeItems(to - from);
    return vector.slice(from, to);
  }
  const { base, start, back, front } = asVec(vector);
  const slice = new Vec(base, start + from, start + to, back, front);
  // Copy a window that has become a small part of its storage, so that the rest can be freed.
  const storage = Math.max(base.length, slice.end) - Math.min(slice.start, 0);
  return slice.length <= SHORT_SLICE || slice.length * 8 < storage ? vectorItems(slice) : slice;
}
