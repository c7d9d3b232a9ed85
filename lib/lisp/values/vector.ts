import { charge, chargeItems, machine } from "../runtime/machine.ts";
import { copyWith } from "./short_arrays.ts";
import { Trie } from "./trie.ts";
import type { Value, Vector } from "./types.ts";

/** Up to this length, copying an array is cheaper than sharing it. */
export const SMALL = 24;
/** A slice this short is copied. */
const SHORT_SLICE = 8;
const VEC_BYTES = 16;
/** The owner of a window on an array that no program can see, and so may be added to. */
const GROWS = -1;
/** How many items could be copied for what adding one to a trie costs. */
export const PUSH_WORTH = 2;

/**
 * A window from `start` on a flat array, with changes laid over it: `back` for positions
 * from zero up, `front` for those below. Any array becomes one without being copied.
 */
export class Vec {
  declare readonly base: readonly Value[];
  declare readonly start: number;
  declare length: number;
  declare readonly back: Trie<Value> | undefined;
  declare readonly front: Trie<Value> | undefined;
  /**
   * Zero if `base` is a vector itself. Otherwise it may be added to, and a positive number is the
   * mark of the call that may change it in place. See `owned.ts`.
   */
  declare readonly owner: number;

  constructor(
    base: readonly Value[],
    start: number,
    length: number,
    owner: number,
    back?: Trie<Value>,
    front?: Trie<Value>,
  ) {
    this.base = base;
    this.start = start;
    this.length = length;
    this.back = back;
    this.front = front;
    this.owner = owner;
  }

  get(index: number): Value | undefined {
    return index >= 0 && index < this.length ? this.item(this.start + index) : undefined;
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
    super([], 0, length, 0);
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
interface ListingSource {
  first(): Value;
  list(sorted: boolean): readonly Value[];
}

/** Whether `value` is a vector. Both forms have `length`. */
export function isVector(value: unknown): value is Vector {
  // V8's quicker optimizer leaves `Array.isArray` as a call.
  return value instanceof Array || value instanceof Vec;
}

/** The item at the integer `index`, or `undefined` when out of range. */
export function vectorGet(vector: Vector, index: number): Value | undefined {
  return vector instanceof Array ? vector[index] : vector.get(index);
}

/** The items as an array that must not be changed. Free for an array, a copy otherwise. */
export function vectorItems(vector: Vector): readonly Value[] {
  if (!(vector instanceof Vec)) return vector;
  if (vector instanceof Listing) return vector.items();
  return copyItems(vector);
}

/** The items in a new array. */
export function copyItems(vector: Vector): Value[] {
  const { base, start, length, back, front } = asVec(vector);
  chargeItems(length);
  if (!back && !front) return base.slice(start, start + length);
  const items = new Array<Value>(length);
  for (let i = 0; i < length; i++) items[i] = (vector as Vec).item(start + i);
  return items;
}

function asVec(vector: Vector): Vec {
  if (vector instanceof Listing) vector = vector.items();
  return vector instanceof Vec ? vector : new Vec(vector, 0, vector.length, 0);
}

/** Another window on the storage of `vec`. */
function window(vec: Vec, start: number, length: number, back = vec.back, front = vec.front): Vec {
  return new Vec(vec.base, start, length, vec.owner === 0 ? 0 : GROWS, back, front);
}

/** A position that was never written is outside every window, so it can be filled in place. */
function put(vec: Vec, position: number, value: Value, start: number, length: number): Vec {
  charge(VEC_BYTES);
  const index = position < 0 ? ~position : position;
  const trie = (position < 0 ? vec.front : vec.back) ?? new Trie<Value>();
  const unused = (position < 0 || position >= vec.base.length) && trie.get(index) === undefined;
  const changed = unused ? trie.fill(index, value) : trie.with(index, value);
  return position < 0
    ? window(vec, start, length, vec.back, changed)
    : window(vec, start, length, changed);
}

/** The vector with `value` added at the end. */
export function vectorPush(vector: Vector, value: Value): Vector {
  const { length } = vector;
  if (vector instanceof Vec) {
    const { base, start } = vector;
    if (vector.owner !== 0 && start + length === base.length && vector.back === undefined) {
      charge(VEC_BYTES);
      (base as Value[]).push(value);
      return window(vector, start, length + 1);
    }
  } else if (length < SMALL) {
    chargeItems(length + 1);
    return copyWith(vector, length, value);
  }
  // Slower additions pay for the copy, so no pattern of use makes copies dominate.
  if ((machine.credit += PUSH_WORTH) >= length) {
    machine.credit -= length;
    return vectorPush(new Vec(copyItems(vector), 0, length, GROWS), value);
  }
  const vec = asVec(vector);
  return put(vec, vec.start + length, value, vec.start, length + 1);
}

/** The vector with `value` added at the front. */
export function vectorPrepend(vector: Vector, value: Value): Vector {
  if (vector.length < SMALL) {
    chargeItems(vector.length + 1);
    const items = new Array<Value>(vector.length + 1);
    items[0] = value;
    for (let i = 1; i < items.length; i++) items[i] = vectorGet(vector, i - 1)!;
    return items;
  }
  const vec = asVec(vector);
  return put(vec, vec.start - 1, value, vec.start - 1, vec.length + 1);
}

/** The vector with `value` at `index`, which is from 0 to its length. */
export function vectorSet(vector: Vector, index: number, value: Value): Vector {
  if (index === vector.length) return vectorPush(vector, value);
  if (!(vector instanceof Vec) && vector.length <= SMALL) {
    chargeItems(vector.length);
    return copyWith(vector, index, value);
  }
  const vec = asVec(vector);
  return put(vec, vec.start + index, value, vec.start, vec.length);
}

/** The items from `from` up to `to`, both clamped. Shares storage, so `rest` and `pop` are cheap. */
export function vectorSlice(vector: Vector, from: number, to: number = vector.length): Vector {
  from = Math.max(from, 0);
  to = Math.min(to, vector.length);
  if (from >= to) return [];
  if (to - from === vector.length) return vector;
  if (to - from <= SHORT_SLICE) {
    chargeItems(to - from);
    // The engine's copy keeps floats unboxed.
    if (vector instanceof Array && typeof vector[from] === "number") return vector.slice(from, to);
    const items = new Array<Value>(to - from);
    for (let i = 0; i < items.length; i++) items[i] = vectorGet(vector, from + i)!;
    return items;
  }
  const vec = asVec(vector);
  const slice = window(vec, vec.start + from, to - from);
  // Copy a window that has become a small part of its storage, so that the rest can be freed.
  const storage = Math.max(vec.base.length, vec.start + to) - Math.min(slice.start, 0);
  return slice.length * 8 < storage ? vectorItems(slice) : slice;
}
