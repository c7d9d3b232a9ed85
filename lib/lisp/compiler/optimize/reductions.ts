/** Turns a `reduce` that changes its total into a loop, within which it can be changed in place. */

import { callback } from "../../builtins/collections/arguments.ts";
import { Integers } from "../../builtins/collections/generators.ts";
import { itemAt, sourceOf, type Stream } from "../../builtins/collections/source.ts";
import { foldVector } from "../../builtins/collections/sweeps.ts";
import type { Span } from "../../syntax/form.ts";
import { Reduced, type Value, type Vector } from "../../values/types.ts";
import { callBuiltin } from "../analyze.ts";
import {
  branch,
  constant,
  type Node,
  type Operation,
  perform,
  type Routine,
  sequence,
} from "../ir.ts";
import { calls, fresh, keep, literalRoutine, type Performed, use } from "./nodes.ts";
import { changes } from "./ownership.ts";

const reducible: Operation = { run: (coll: Value) => sourceOf(coll, "reduce") };
const nextItem: Operation = { light: true, steps: true, inline: "nth", run: itemAt };
const goesOn: Operation = {
  light: true,
  inline: "goes-on",
  run: (total: Value, index: number, source: Vector | Stream) =>
    index < source.length && (index === 0 || !(total instanceof Reduced)),
};

/** What a loop reads the items of `coll` from. A range need not be made. */
function sourceFor(coll: Node, at: Span): Node {
  if (!calls(coll, "range")) return perform(reducible, [coll], at);
  const { operation: range, args, at: place } = coll as Performed;
  const run = (...bounds: Value[]) =>
    Integers.of(bounds) as unknown as Value ?? range.run(...bounds as never[]);
  return perform({ run }, args, place);
}

/** Whether `f` is a reducing function, written in place, that changes its total. */
export function changesTotal(f: Node, names?: readonly string[]): boolean {
  const routine = literalRoutine(f, 2);
  return routine !== undefined && changes(routine.body, names);
}

/** `reduce` as a loop, where that lets the total be changed in place. */
export function inlineReduce({ operation: { inline }, args, at }: Performed): Node | undefined {
  const isReduce = inline === "reduce" && args.length === 3;
  if (!isReduce && inline !== "fold" || !changesTotal(args[0])) return undefined;
  const { params: [total, item], body: step } = literalRoutine(args[0], 2)!;
  const body: Node[] = [];
  const initial = keep(args[1], body);
  const source = keep(sourceFor(args[2], at), body);
  const index = fresh();
  const target = { locals: [total, index], used: true };
  const turn = sequence([
    { op: "bind", local: item, value: perform(nextItem, [source(), use(index)], at) },
    { op: "recur", target, args: [step, callBuiltin("inc", [use(index)], at)] },
  ]);
  const unwrapped = () =>
    branch(
      callBuiltin("reduced?", [use(total)], at),
      callBuiltin("unreduced", [use(total)], at),
      use(total),
    );
  const test = perform(goesOn, [use(total), use(index), source()], at);
  const loop = branch(test, turn, isReduce ? unwrapped() : use(total));
  return sequence([
    ...body,
    { op: "loop", target, args: [initial(), constant(0)], body: loop, at, unlimited: true },
  ]);
}

/** `reduce` of a vector, which leaves `Reduced` wrapped. */
const fold: Operation = {
  steps: true,
  iterates: true,
  inline: "fold",
  run: (f: Value, total: Value, xs: Vector) => foldVector(callback(f, 2, "reduce"), total, xs),
};

/** A routine of a total and a vector that reduces with `routine`, if that changes its total. */
export function folderOf(routine: Routine): Routine | undefined {
  const f: Node = { op: "fn", routines: [routine] };
  if (!changesTotal(f)) return undefined;
  const params = [fresh(), fresh()];
  const { name, source, at, captures } = routine;
  const body = perform(fold, [f, ...params.map(use)], at);
  return { name, source, at, params, variadic: false, captures, body };
}
