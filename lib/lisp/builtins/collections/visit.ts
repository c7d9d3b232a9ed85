import {
  charge,
  chargeItems,
  isVector,
  pending,
  type Result,
  type Steps,
  tick,
  type Value,
  vectorGet,
  vectorSlice,
} from "../../core.ts";
import { itemAt, type Source, Stream } from "./source.ts";

/** What to do with each item. Only `ask` may call the program's functions. */
export interface Visitor {
  /** Changes nothing, so that a pass can be dropped while it waits. Without it the answer is the item. */
  ask?(item: Value, index: number): Result;
  /** Gives `true` to end the pass. */
  use(answer: Value, item: Value, index: number): boolean | void;
}

function* afterwards(steps: Steps, next: (value: Value) => Result): Steps {
  const result = next(yield* steps);
  return pending(result) ? yield* result : result;
}

/** Goes on with the value of a call, at once if it has finished. */
export function then(result: Result, next: (value: Value) => Result): Result {
  return pending(result) ? afterwards(result, next) : next(result);
}

/** @param asked The answer for the item at `index`, when that has been asked already. */
function* resume(source: Source, visitor: Visitor, index: number, asked?: Result): Steps {
  for (; index < source.length; index++, asked = undefined) {
    let item = itemAt(source, index);
    if (pending(item)) item = yield* item;
    let answer = asked !== undefined ? asked : visitor.ask ? visitor.ask(item, index) : item;
    if (pending(answer)) answer = yield* answer;
    if (visitor.use(answer, item, index)) break;
    if (tick()) yield;
  }
  return null;
}

/**
 * The loop behind every higher-order builtin. It runs as plain code, and turns into a generator
 * only when a callback has to wait or other work is due.
 */
export function visit(source: Source, visitor: Visitor, done: () => Result): Result {
  if (!isVector(source)) return afterwards(resume(source, visitor, 0), done);
  for (let index = 0, { length } = source; index < length; index++) {
    const item = vectorGet(source, index)!;
    const answer = visitor.ask ? visitor.ask(item, index) : item;
    if (pending(answer) || tick()) return afterwards(resume(source, visitor, index, answer), done);
    if (visitor.use(answer, item, index)) break;
  }
  return done();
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

/** Fills `out` with the answer for each item, and gives it. */
export function collect(source: Source, out: Value[], ask?: Visitor["ask"]): Result {
  chargeItems(source.length);
  return visit(source, { ask, use: (answer) => void out.push(answer) }, () => out);
}

/** The first `count` items as a vector. Computed items go into `out`. */
export function take(count: number, source: Source, out: Value[] = []): Result {
  if (isVector(source)) return vectorSlice(source, 0, count);
  return collect({ length: Math.min(count, source.length), at: (i) => source.at(i) }, out);
}

/** Vectors of the first items of `sources`, then of their second, to the end of the shortest. */
export function rows(sources: readonly (Value & Source)[]): Source {
  const length = sources.reduce((least, source) => Math.min(least, source.length), Infinity);
  const at = (index: number) => collect(sources, [], (source) => itemAt(source as Source, index));
  return length === Infinity ? new Stream(at, sources) : { length, at };
}
