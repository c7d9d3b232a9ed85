import {
  type Callee,
  charge,
  compare,
  isNumber,
  isVector,
  MapBuilder,
  pending,
  spend,
  type Steps,
  tick,
  type Value,
  type Vector,
  vectorGet,
  WholeFloat,
  wrongType,
} from "../../core.ts";
import { textOrder } from "../../values/text_order.ts";

/** Up to this many keys, comparing them directly is quicker than turning them into numbers. */
const FEW = 64;

/** Each string's place among the distinct ones. */
function ranksOf(texts: readonly Value[]): (number | undefined)[] {
  const ranks = new MapBuilder();
  const slots = texts.map((text) => typeof text === "string" ? ranks.slot(text, 0) : -1);
  spend(ranks.keys.length * 8);
  textOrder(ranks.keys as string[]).forEach((slot, rank) => ranks.values[slot] = rank);
  return slots.map((slot) => slot < 0 ? undefined : ranks.values[slot] as number);
}

/** Doubles in the order of `keys`, if those are all finite numbers or all strings, nil aside. */
function asDoubles(keys: readonly Value[], sign: number): Float64Array | undefined {
  const isText = typeof keys.find((key) => key !== null) === "string";
  const ranks = isText ? ranksOf(keys) : undefined;
  const doubles = new Float64Array(keys.length);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    const double = ranks ? ranks[i] : key instanceof WholeFloat ? key.value : key;
    if (key === null) doubles[i] = -Infinity * sign;
    // Adding zero makes the two zeros one.
    else if (Number.isFinite(double)) doubles[i] = double as number * sign + 0;
    else return undefined;
  }
  return doubles;
}

/** The bytes of `doubles`, least significant first, changed in place to order as the numbers do. */
function sortableBytes(doubles: Float64Array): Uint8Array {
  const words = new Int32Array(doubles.buffer);
  for (let i = 0; i < words.length; i += 2) {
    const negative = words[i + 1] >> 31;
    words[i] ^= negative;
    words[i + 1] ^= negative | 1 << 31;
  }
  return new Uint8Array(doubles.buffer);
}

/** Sorts positions stably by one byte of their keys, unless it is the same in all. */
function sortByByte(bytes: Uint8Array, byte: number, from: Uint32Array, to: Uint32Array): boolean {
  const starts = new Array<number>(257).fill(0);
  for (let at = byte; at < bytes.length; at += 8) starts[bytes[at] + 1]++;
  if (starts[bytes[byte] + 1] === from.length) return false;
  for (let value = 1; value < 256; value++) starts[value] += starts[value - 1];
  for (let i = 0; i < from.length; i++) to[starts[bytes[from[i] * 8 + byte]]++] = from[i];
  return true;
}

/** The keys as the columns of a table: one for each index if all are vectors of one length. */
function columnsOf(keys: readonly Value[]): (readonly Value[])[] {
  const width = isVector(keys[0]) ? keys[0].length : Infinity;
  if (width > 8 || !keys.every((key) => isVector(key) && key.length === width)) return [keys];
  return Array.from({ length: width }, (_, i) => keys.map((key) => vectorGet(key as Vector, i)!));
}

/** Sorts stably by each column from the last to the first, if all can be read as doubles. */
function columnOrder(keys: readonly Value[], sign: number): Uint32Array | undefined {
  let from = new Uint32Array(keys.length).map((_, i) => i);
  let to = new Uint32Array(keys.length);
  for (const column of columnsOf(keys).reverse()) {
    const doubles = asDoubles(column, sign);
    if (!doubles) return undefined;
    const bytes = sortableBytes(doubles);
    for (let byte = 0; byte < 8; byte++) {
      spend(keys.length);
      if (sortByByte(bytes, byte, from, to)) [from, to] = [to, from];
    }
  }
  return from;
}

/** The positions of `keys` in natural order, reversed if `sign` is -1. Equal keys keep theirs. */
export function naturalOrder(keys: readonly Value[], sign: number): ArrayLike<number> {
  charge(keys.length * 8);
  const order = keys.length > FEW ? columnOrder(keys, sign) : undefined;
  return order ?? keys.map((_, i) => i).sort((a, b) => {
    spend(1);
    return compare(keys[a], keys[b]) * sign;
  });
}

/** Whether a comparator's answer puts its first argument first. */
export function comesFirst(answer: Value, who: string): boolean {
  if (typeof answer === "boolean") return answer;
  if (isNumber(answer)) return compare(answer, 0) < 0;
  throw wrongType(who, "its comparator to give a number or a boolean", answer);
}

/** The positions of `keys` in the order of a program's comparator: a merge sort that can pause. */
export function* customOrder(keys: readonly Value[], f: Callee, who: string): Steps<number[]> {
  const { length } = keys;
  charge(length * 16);
  let from = keys.map((_, i) => i);
  let to = from.slice();
  for (let width = 1; width < length; width *= 2) {
    for (let start = 0; start < length; start += width * 2) {
      const middle = Math.min(start + width, length);
      const end = Math.min(middle + width, length);
      let left = start;
      let right = middle;
      let filled = start;
      while (left < middle && right < end) {
        let answer = f.run(keys[from[right]], keys[from[left]]);
        if (pending(answer)) answer = yield* answer;
        to[filled++] = comesFirst(answer, who) ? from[right++] : from[left++];
        if (tick()) yield;
      }
      while (left < middle) to[filled++] = from[left++];
      while (right < end) to[filled++] = from[right++];
    }
    [from, to] = [to, from];
  }
  return from;
}
