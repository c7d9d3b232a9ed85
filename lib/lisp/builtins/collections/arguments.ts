import {
  apply,
  callable,
  type Callee,
  Fn,
  isCallable,
  isMap,
  isVector,
  type LispMap,
  LispSet,
  lookup,
  type Result,
  type Value,
  type Vector,
  wrongType,
} from "../../core.ts";
import { toDouble } from "../scalars/arguments.ts";

/** A function argument, ready for calls with `count` arguments. */
export function callback(f: Value, count: number, who: string): Callee {
  if (f instanceof Fn) return f.at(count);
  if (!isCallable(f)) throw wrongType(who, "a function", f);
  return callable(f, count);
}

/** Calls a function with any arguments, and prepares the usual counts only once. */
export class Caller {
  private unary: Callee | undefined;
  private binary: Callee | undefined;
  private ternary: Callee | undefined;

  constructor(private readonly f: Value) {}

  /** Calls it with one argument, two or three. */
  few(x: Value, y?: Value, z?: Value): Result {
    if (y === undefined) return (this.unary ??= callable(this.f, 1)).run(x);
    if (z === undefined) return (this.binary ??= callable(this.f, 2)).run(x, y);
    return (this.ternary ??= callable(this.f, 3)).run(x, y, z);
  }

  all(args: readonly Value[]): Result {
    if (args.length === 1) return this.few(args[0]);
    return args.length === 2 ? this.few(args[0], args[1]) : apply(this.f, args);
  }
}

/** A function of one item, for which a string stands for the field of that name. */
export function accessor(key: Value, who: string): Callee {
  if (typeof key !== "string") return callback(key, 1, who);
  return { run: (item) => lookup(item, key) ?? null };
}

/** A number of items: a fraction rounds up, and what is not positive counts as none. */
export function amount(value: Value, who: string): number {
  const count = Math.ceil(toDouble(value, who));
  return count > 0 ? count : 0;
}

/** A step from one item to another, which must move forward. */
export function stride(value: Value, who: string): number {
  const step = amount(value, who);
  if (step === 0) throw wrongType(who, "a positive size or step", value);
  return step;
}

/** A map, for which nil stands as the empty one. */
export function mapArgument(value: Value, who: string): LispMap {
  if (value === null) return {};
  if (!isMap(value)) throw wrongType(who, "a map", value);
  return value;
}

/** A set. */
export function setArgument(value: Value, who: string): LispSet {
  if (!(value instanceof LispSet)) throw wrongType(who, "a set", value);
  return value;
}

/** A vector. */
export function vectorArgument(value: Value, who: string): Vector {
  if (!isVector(value)) throw wrongType(who, "a vector", value);
  return value;
}

/** A map entry. */
export function pairArgument(value: Value, who: string): Vector {
  if (!isVector(value) || value.length !== 2) throw wrongType(who, "a [key value] pair", value);
  return value;
}
