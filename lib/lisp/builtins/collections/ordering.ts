import {
  type Callee,
  charge,
  compare,
  isNumber,
  orderBy,
  pending,
  sortOrder,
  type Steps,
  tick,
  type Value,
  wrongType,
} from "../../core.ts";
import { radixOrder } from "./radix.ts";

/** Up to this many keys, comparing them directly is quicker than turning them into numbers. */
const FEW = 64;

/** The positions of `keys` in natural order, reversed if `sign` is -1. Equal keys keep theirs. */
export function naturalOrder(keys: readonly Value[], sign: number): ArrayLike<number> {
  charge(keys.length * 8);
  const order = keys.length > FEW ? radixOrder(keys, sign) : undefined;
  return order ?? orderBy(keys, sortOrder, sign);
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
