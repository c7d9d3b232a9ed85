import { WholeFloat } from "../../json/value.ts";
import { spend } from "../runtime/machine.ts";
import { BIGINT_COMPARISON } from "./compare.ts";
import { Keyword } from "./keyword.ts";
import { isNumber } from "./kinds.ts";
import { asDict, isMap } from "./map.ts";
import { LispSet } from "./set.ts";
import { type LispMap, Opaque, Sym, type Value } from "./types.ts";
import { isVector, vectorGet } from "./vector.ts";

/** Whether `===` decides {@linkcode sameKey} for `value`. */
export function isAtom(value: Value): boolean {
  return typeof value !== "object" || value === null || value instanceof Keyword;
}

/** `=`, for which `1` equals `1.0`. A keyword never equals a string. */
export function equal(a: Value, b: Value): boolean {
  return same(a, b, false);
}

/** Whether two values are one map key or set member. Here an integer never matches a float. */
export function sameKey(a: Value, b: Value): boolean {
  return same(a, b, true);
}

/** Whether a map takes two keys for one. NaN matches itself, or each would search past all others. */
export function isOneKey(a: Value, b: Value): boolean {
  return same(a, b, true) || a !== a && b !== b;
}

function same(a: Value, b: Value, strict: boolean): boolean {
  if (typeof a === "string") {
    if (a.length > 256) spend(a.length >>> 6);
    return a === b;
  }
  if (typeof a === "bigint") spend(BIGINT_COMPARISON);
  if (a === b) return true;
  if (!strict && isNumber(a)) {
    // Loose equality compares a bigint with a number by value.
    return isNumber(b) &&
      (a instanceof WholeFloat ? a.value : a) == (b instanceof WholeFloat ? b.value : b);
  }
  if (isAtom(a) || isAtom(b)) return false;
  spend(1);
  if (isVector(a)) {
    if (!isVector(b) || a.length !== b.length) return false;
    spend(a.length);
    for (let i = 0; i < a.length; i++) {
      if (!same(vectorGet(a, i)!, vectorGet(b, i)!, strict)) return false;
    }
    return true;
  }
  if (a instanceof WholeFloat) return b instanceof WholeFloat && a.value === b.value;
  if (isMap(a)) return isMap(b) && sameMaps(a, b, strict);
  if (a instanceof LispSet) return b instanceof LispSet && sameMaps(a.dict, b.dict, strict);
  if (a instanceof Sym) return b instanceof Sym && a.name === b.name;
  return a instanceof Opaque && b instanceof Opaque && a.type === b.type &&
    a.identity() !== undefined && a.identity() === b.identity();
}

function sameMaps(a: LispMap, b: LispMap, strict: boolean): boolean {
  const left = asDict(a);
  const right = asDict(b);
  if (left.size !== right.size) return false;
  spend(left.end);
  for (let slot = 0; slot < left.end; slot++) {
    const value = left.valueAt(slot);
    if (value === undefined) continue;
    const other = right.get(left.table.keys[slot]);
    if (other === undefined || !same(value, other, strict)) return false;
  }
  return true;
}

function mix(code: number, next: number): number {
  const mixed = Math.imul(code ^ next, 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff;
}

/** Unknown to programs, so that no data can be made to collide. No order depends on a code. */
const SEED = Math.random() * 2 ** 30 | 0;

function hashText(text: string, kind: number): number {
  spend(text.length >>> 2);
  let code = SEED ^ kind;
  for (let i = 0; i < text.length; i++) {
    code = Math.imul(code ^ text.charCodeAt(i), 0x5bd1e995);
    code ^= code >>> 15;
  }
  return mix(code, text.length);
}

/** A code that is alike for values that are the same key. */
export function hash(value: Value): number {
  if (typeof value === "string") return hashText(value, 1);
  if (typeof value === "number") {
    return (value | 0) === value ? mix(mix(SEED, value), 0) : hashDouble(value);
  }
  if (value instanceof Keyword) return value.code ||= hashText(value.name, 3);
  return hashOther(value);
}

let floatBits: DataView | undefined;

function hashDouble(value: number): number {
  (floatBits ??= new DataView(new ArrayBuffer(8))).setFloat64(0, value);
  return Number.isNaN(value) ? 0 : mix(mix(SEED, floatBits.getInt32(0)), floatBits.getInt32(4));
}

function hashOther(value: Value): number {
  if (typeof value === "bigint") return hashText(value.toString(16), 2);
  if (typeof value !== "object" || value === null) return hashText(String(value), 2);
  if (value instanceof Sym) return hashText(value.name, 3);
  if (value instanceof WholeFloat) return mix(4, hash(value.value));
  if (isVector(value)) {
    spend(value.length + 1);
    let code = 5;
    for (let i = 0; i < value.length; i++) code = mix(code + 1, hash(vectorGet(value, i)!));
    return code;
  }
  if (value instanceof LispSet) return mix(6, hash(value.dict));
  if (isMap(value)) {
    return asDict(value).collect((key, item) => mix(hash(key) * 2, hash(item)), false)
      .reduce((sum, code) => (sum + code) & 0x3fffffff, 7);
  }
  return value instanceof Opaque ? hashText(value.identity() ?? "", 8) : 9;
}
