import {
  charge,
  chargeItems,
  hold,
  isVector,
  pending,
  type Result,
  settle,
  type Steps,
  tick,
  type Value,
  type Vector,
  vectorSlice,
} from "../../core.ts";
import { itemAt, type Source, sourceOf, Stream } from "./source.ts";

/** What to do with each item. Only `ask` may call the program's functions. */
export interface Visitor {
  /** Changes nothing, so that a pass can be dropped while it waits. Without it the answer is the item. */
  ask?(item: Value, index: number): Result;
  /** Gives `true` to end the pass. */
  use(answer: Value, item: Value, index: number): boolean | void;
}

type Keep = (out: Value[]) => Value[];

/** Calls `next` once `steps` have finished. Unlike a closure, it costs a caller nothing until then. */
export function* resuming<Rest extends unknown[]>(
  steps: Steps,
  next: (value: Value, ...rest: Rest) => Result,
  ...rest: Rest
): Steps {
  const result = next(yield* steps, ...rest);
  return pending(result) ? yield* result : result;
}

/** Goes on with the value of a call, at once if it has finished. */
export function then(result: Result, next: (value: Value) => Result): Result {
  return pending(result) ? resuming(result, next) : next(result);
}

/** Where a pass had to wait: at an item, or at the answer for it. */
interface Stop {
  readonly index: number;
  readonly item: Result;
  readonly answer?: Result;
}

/** Visits the items from `index` on, until the end or until it has to wait. */
function proceed(source: Source, visitor: Visitor, index: number): Stop | undefined {
  const { length } = source;
  const isArray = Array.isArray(source);
  for (; index < length; index++) {
    const item = isArray ? (source as Value[])[index] : itemAt(source, index) as Value;
    if (!isArray && pending<Value>(item)) return { index, item };
    const answer = visitor.ask ? visitor.ask(item, index) : item;
    if (pending(answer) || tick()) return { index, item, answer };
    if (visitor.use(answer, item, index)) break;
  }
}

function* resume(source: Source, visitor: Visitor, first: Stop, done: () => Result): Steps {
  for (let stop: Stop | undefined = first; stop;) {
    let { index, item, answer }: Stop = stop;
    if (pending(item)) item = yield* item;
    if (answer === undefined) answer = visitor.ask ? visitor.ask(item, index) : item;
    if (pending(answer)) answer = yield* answer;
    if (visitor.use(answer, item, index)) break;
    if (tick()) yield;
    stop = proceed(source, visitor, index + 1);
  }
  const result = done();
  return pending(result) ? yield* result : result;
}

/**
 * The loop behind the higher-order builtins that have none in `sweeps.ts`. It runs as plain code,
 * and turns into a generator only when a callback has to wait or other work is due.
 */
export function visit(source: Source, visitor: Visitor, done: () => Result): Result {
  const stop = proceed(source, visitor, 0);
  return stop ? resume(source, visitor, stop, done) : done();
}

/** Adds one item to an array under construction. */
export function emit(out: Value[], item: Value): void {
  charge(8);
  out.push(item);
}

/** Adds the items to an array under construction. */
export function emitAll(out: Value[], added: readonly Value[]): void {
  charge(added.length * 8);
  for (let i = 0; i < added.length; i++) out.push(added[i]);
}

/**
 * The answer for each item.
 * @param keep Holds the array. An item of a stream is not held, as no builtin would let go of it.
 */
export function collect(source: Source, ask?: Visitor["ask"], keep: Keep = hold): Result {
  chargeItems(source.length);
  const out = keep(new Array<Value>(source.length));
  return visit(source, { ask, use: (answer, _, index) => void (out[index] = answer) }, () => out);
}

/** The first `count` items as a vector. */
export function take(count: number, source: Vector | Stream, keep?: Keep): Result {
  if (isVector(source)) return vectorSlice(source, 0, count);
  return collect({ length: count, at: (index) => source.at(index) }, undefined, keep);
}

function* settleAll(results: Result[]): Steps {
  const row: Value[] = [];
  for (const result of results) row.push(yield* settle(result));
  return row;
}

/** Vectors of the first items of `colls`, then of their second, to the end of the shortest. */
export function rows(colls: readonly Value[], who: string): Source {
  if (colls.length === 0) return [];
  const sources = colls.map((coll) => sourceOf(coll, who));
  const length = sources.reduce((least, source) => Math.min(least, source.length), Infinity);
  const at = (index: number): Result => {
    chargeItems(sources.length);
    const row = sources.map((source) => itemAt(source, index));
    return row.some(pending) ? settleAll(row) : row as Value[];
  };
  return length === Infinity ? new Stream(at, sources) : { length, at };
}
