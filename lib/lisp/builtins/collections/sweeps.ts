/**
 * The commonest passes over a vector, each as a loop of its own. They do what `visit` would, without
 * its closures, which cost more than the work on a short vector.
 */

import {
  type Callee,
  chargeItems,
  Fn,
  hold,
  isVector,
  MapBuilder,
  Native,
  pending,
  Reduced,
  type Result,
  type Steps,
  tick,
  truthy,
  type Value,
  type Vector,
  vectorGet,
  vectorSlice,
} from "../../core.ts";
import { addPlain } from "../scalars/numbers.ts";
import { callback } from "./arguments.ts";
import type { Stream } from "./source.ts";
import { emit, visit } from "./visit.ts";

/** From this many items a reducing function is emitted again, as a loop. */
const WORTH_A_LOOP = 64;

/** Where a loop had to wait. */
class Stop {
  constructor(readonly index: number, readonly answer: Result) {}
}

/** Goes on from `index`, for which `answer` may be known, and builds its result in `out`. */
type Loop<Out = Value[]> = (
  f: Callee,
  xs: Vector,
  out: Out,
  index: number,
  answer?: Result,
) => Value | Stop;

function sweep<Out>(loop: Loop<Out>, f: Callee, xs: Vector, out: Out, from = 0): Result {
  const result = loop(f, xs, out, from, undefined);
  return result instanceof Stop ? resume(loop, f, xs, out, result) : result as Value;
}

function* resume<Out>(
  loop: Loop<Out>,
  f: Callee,
  xs: Vector,
  out: Out,
  result: Value | Stop,
): Steps {
  while (result instanceof Stop) {
    let { index, answer }: Stop = result;
    if (pending(answer)) answer = yield* answer;
    if (tick()) yield;
    result = loop(f, xs, out, index, answer);
  }
  return result as Value;
}

const mapLoop: Loop = (f, xs, out, index, answer) => {
  for (; index < xs.length; index++, answer = undefined) {
    if (answer === undefined) {
      answer = f.run(vectorGet(xs, index)!);
      if (pending(answer) || tick()) return new Stop(index, answer);
    }
    out[index] = answer as Value;
  }
  return out;
};

/** `map`. */
export function mapVector(f: Callee, xs: Vector): Result {
  if (xs.length === 0) return xs;
  chargeItems(xs.length);
  return sweep(mapLoop, f, xs, hold(new Array(xs.length)));
}

/** Adds to `out` what an item and the answer for it come to. */
export type Use = (out: Value[], answer: Value, item: Value) => void;

const emitLoop: Loop<{ use: Use; out: Value[] }> = (f, xs, { use, out }, index, answer) => {
  for (; index < xs.length; index++, answer = undefined) {
    const item = vectorGet(xs, index)!;
    if (answer === undefined) {
      answer = f.run(item);
      if (pending(answer) || tick()) return new Stop(index, answer);
    }
    use(out, answer as Value, item);
  }
  return out;
};

/** `filter`, `mapcat` and their kin. */
export function emitVector(f: Callee, xs: Vector, use: Use): Result {
  return xs.length === 0 ? xs : sweep(emitLoop, f, xs, { use, out: hold([]) });
}

const foldLoop: Loop = (f, xs, total, index, answer) => {
  for (; index < xs.length; index++, answer = undefined) {
    if (answer === undefined) {
      answer = f.run(total[0], vectorGet(xs, index)!);
      if (pending(answer) || tick()) return new Stop(index, answer);
    }
    total[0] = answer as Value;
    if (answer instanceof Reduced) break;
  }
  return total[0];
};

/** `reduce` of the items from an index on. A `Reduced` result is left wrapped. */
export function foldVector(f: Callee, initial: Value, xs: Vector, from = 0): Result {
  if (xs.length === from) return initial;
  // Made with nil, the array need not change its kind to suit the totals.
  const total: Value[] = [null];
  total[0] = initial;
  return sweep(foldLoop, f, xs, hold(total), from);
}

/** {@linkcode foldVector} for the function that `reduce` was given. */
export function reduceVector(f: Value, initial: Value, xs: Vector, from = 0): Result {
  const isSum = f instanceof Native && f.name === "+" && typeof initial === "number";
  const sum = isSum && Array.isArray(xs) ? addPlain(initial, xs, from) : undefined;
  if (sum !== undefined) return sum;
  const folder = xs.length >= WORTH_A_LOOP && f instanceof Fn ? f.folder() : undefined;
  if (folder) return folder.run(initial, vectorSlice(xs, from));
  return foldVector(callback(f, 2, "reduce"), initial, xs, from);
}

const searchLoop: Loop<boolean> = (f, xs, wanted, index, answer) => {
  for (; index < xs.length; index++, answer = undefined) {
    if (answer === undefined) {
      answer = f.run(vectorGet(xs, index)!);
      if (pending(answer) || tick()) return new Stop(index, answer);
    }
    if (truthy(answer as Value) === wanted) return wanted ? answer as Value : index;
  }
  return null;
};

/** The first truthy answer, or if `wanted` is false, the index of the first other. Else nil. */
export function searchItems(f: Callee, xs: Vector | Stream, wanted: boolean): Result {
  return isVector(xs) ? sweep(searchLoop, f, xs, wanted) : searchStream(f, xs, wanted);
}

function searchStream(f: Callee, xs: Stream, wanted: boolean): Result {
  let found: Value = null;
  return visit(xs, {
    ask: (item) => f.run(item),
    use(answer, _, index) {
      found = wanted ? answer : index;
      return truthy(answer) === wanted;
    },
  }, () => found);
}

const groupLoop: Loop<MapBuilder> = (f, xs, groups, index, answer) => {
  const { values } = groups;
  for (; index < xs.length; index++, answer = undefined) {
    const item = vectorGet(xs, index)!;
    if (answer === undefined) {
      answer = f.run(item);
      if (pending(answer) || tick()) return new Stop(index, answer);
    }
    const slot = groups.slot(answer as Value, null);
    if (values[slot] !== null) emit(values[slot] as Value[], item);
    else {
      chargeItems(1);
      values[slot] = [item];
    }
  }
  return groups.build();
};

/** `group-by`. */
export function groupVector(f: Callee, xs: Vector): Result {
  const groups = new MapBuilder();
  hold([groups.keys, groups.values]);
  return sweep(groupLoop, f, xs, groups);
}
