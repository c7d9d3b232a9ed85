import { WholeFloat } from "../../json/value.ts";
import { LispError } from "../runtime/errors.ts";
import { spend } from "../runtime/machine.ts";
import { Keyword } from "./keyword.ts";
import { isNumber, typeName } from "./kinds.ts";
import { isMap, mapEntries } from "./map.ts";
import { LispSet } from "./set.ts";
import { Opaque, Sym, type Value, type Vector } from "./types.ts";
import { isVector, vectorGet } from "./vector.ts";

type Order = (a: Value, b: Value) => number;

/** Fuel that covers comparing the largest integers, since finding the size of one costs more. */
export const BIGINT_COMPARISON = 128;

function byOperators<T>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function compareVectors(a: Vector, b: Vector, order: Order): number {
  if (a.length !== b.length) return byOperators(a.length, b.length);
  for (let i = 0; i < a.length; i++) {
    spend(1);
    const result = order(vectorGet(a, i)!, vectorGet(b, i)!);
    if (result !== 0) return result;
  }
  return 0;
}

/** The order of two values of one kind, or `undefined` when they have none. */
function natural(a: Value, b: Value, order: Order): number | undefined {
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : a > b ? 1 : 0;
  if (typeof a === "string" && typeof b === "string") {
    if (a.length > 256) spend(a.length >>> 6);
    return a === b ? 0 : a < b ? -1 : 1;
  }
  if (typeof a === "bigint") spend(BIGINT_COMPARISON);
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (isVector(a) && isVector(b)) return compareVectors(a, b, order);
  if (a instanceof Keyword && b instanceof Keyword) return order(a.name, b.name);
  if (isNumber(a) && isNumber(b)) {
    return byOperators(
      a instanceof WholeFloat ? a.value : a,
      b instanceof WholeFloat ? b.value : b,
    );
  }
  if (typeof a === "boolean" && typeof b === "boolean") return byOperators(a, b);
  if (a instanceof Sym && b instanceof Sym) return order(a.name, b.name);
  if (a instanceof Opaque && b instanceof Opaque && a.type === b.type) return a.compareTo(b);
}

/** `compare`: negative, zero or positive, with nil first. Unlike kinds are a type error. */
export function compare(a: Value, b: Value): number {
  const result = natural(a, b, compare);
  if (result !== undefined) return result;
  throw new LispError(
    "type_error",
    `cannot order ${typeName(a)} against ${typeName(b)}; sort by values of one comparable type`,
  );
}

/** NaN is level with every number, which is no order. It goes after them. */
function nanLast(a: Value, b: Value): number {
  return byOperators(Number.isNaN(a), Number.isNaN(b));
}

/** The order of `sort`: that of {@linkcode compare}, with NaN after the other numbers. */
export function sortOrder(a: Value, b: Value): number {
  return (natural(a, b, sortOrder) ?? compare(a, b)) || nanLast(a, b);
}

const KIND_ORDER = ["integer", "float", "boolean", "keyword", "symbol", "map", "set", "vector"];

function rank(value: Value): number {
  const index = KIND_ORDER.indexOf(typeName(value));
  return index >= 0 ? index : KIND_ORDER.length + (typeof value === "string" ? 0 : 1);
}

/** The order in which maps and sets iterate. It extends {@linkcode compare} to any two values. */
export function keyOrder(a: Value, b: Value): number {
  const result = natural(a, b, keyOrder);
  if (result === 0 && isNumber(a)) return nanLast(a, b) || rank(a) - rank(b);
  if (result !== undefined) return result;
  if (isMap(a) && isMap(b)) return compareVectors(mapEntries(a), mapEntries(b), keyOrder);
  if (a instanceof LispSet && b instanceof LispSet) {
    return compareVectors(a.members(), b.members(), keyOrder);
  }
  return rank(a) - rank(b) || byOperators(typeName(a), typeName(b));
}

/** Up to this many keys, the engine's sort takes longer to begin than inserting each takes. */
const FEW = 64;

/** The positions of `keys` in `order`, or its reverse if `sign` is -1. Equal keys keep theirs. */
export function orderBy(keys: readonly Value[], order: Order, sign = 1): number[] {
  if (keys.length > FEW) return engineOrder(keys, order, sign);
  spend(keys.length * 4);
  const positions = new Array<number>(keys.length);
  for (let next = 0; next < keys.length; next++) {
    let low = 0;
    for (let high = next; low < high;) {
      const middle = (low + high) >>> 1;
      if (order(keys[next], keys[positions[middle]]) * sign < 0) high = middle;
      else low = middle + 1;
    }
    for (let i = next; i > low; i--) positions[i] = positions[i - 1];
    positions[low] = next;
  }
  return positions;
}

function engineOrder(keys: readonly Value[], order: Order, sign: number): number[] {
  return keys.map((_, i) => i).sort((a, b) => {
    spend(1);
    return order(keys[a], keys[b]) * sign;
  });
}
