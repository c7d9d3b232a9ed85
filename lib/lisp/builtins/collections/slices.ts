import {
  type Builtin,
  chargeItems,
  isVector,
  items,
  type Result,
  truthy,
  type Value,
  type Vector,
  vectorItems,
  vectorSlice,
} from "../../core.ts";
import { toIndex } from "../scalars/arguments.ts";
import { next, notEmpty } from "./access.ts";
import { amount, callback, vectorArgument } from "./arguments.ts";
import { drop, finite, sourceOf, type Stream } from "./source.ts";
import { eagerly, type Stage, transducer } from "./stage.ts";
import { searchItems } from "./sweeps.ts";
import { emit, take, then } from "./visit.ts";

function dropLast(count: number, coll: Value, who: string): Vector {
  const vector = finite(coll, who);
  return vectorSlice(vector, 0, vector.length - count);
}

function reverse(coll: Value, who: string): Vector {
  const all = items(coll, who);
  chargeItems(all.length);
  return all.toReversed();
}

function splitAt(count: number, source: Vector | Stream, who: string): Result {
  return then(take(count, source), (head) => [head, drop(count, source, who)]);
}

/** Goes on with the number of leading items for which `pred` is truthy. */
function leading(
  pred: Value,
  source: Vector | Stream,
  who: string,
  done: (n: number) => Result,
): Result {
  const f = callback(pred, 1, who);
  return then(searchItems(f, source, false), (index) => done(index as number ?? source.length));
}

const taking = (count: number): Stage => (out) => ({
  use(item, _, index) {
    if (index < count) emit(out, item);
    return index + 1 >= count;
  },
});

const dropping = (count: number): Stage => (out) => ({
  use(item, _, index) {
    if (index >= count) emit(out, item);
  },
});

function takingWhile(pred: Value): Stage {
  const f = callback(pred, 1, "take-while");
  return (out) => ({
    ask: (item) => f.run(item),
    use: (answer, item) => !truthy(answer) || emit(out, item),
  });
}

function droppingWhile(pred: Value): Stage {
  const f = callback(pred, 1, "drop-while");
  return (out) => {
    let skipping = true;
    return {
      ask: (item) => skipping && f.run(item),
      use(answer, item) {
        skipping = truthy(answer);
        if (!skipping) emit(out, item);
      },
    };
  };
}

/** Runs of a sequence. They share the storage of a vector, so they cost little in a loop. */
export const sliceBuiltins: Builtin[] = [
  {
    name: "take",
    params: ["n", "n coll"],
    doc: "The first n items, or all when there are fewer.",
    steps(n, coll?: Value) {
      const count = amount(n, "take");
      if (coll === undefined) return transducer("take", taking(count));
      return take(count, sourceOf(coll, "take"));
    },
  },
  {
    name: "drop",
    params: ["n", "n coll"],
    doc: "The items after the first n.",
    run(n, coll?: Value) {
      const count = amount(n, "drop");
      return coll === undefined ? transducer("drop", dropping(count)) : drop(count, coll, "drop");
    },
  },
  {
    name: "take-while",
    params: ["pred", "pred coll"],
    doc: "The items before the first for which pred gives nil or false.",
    steps(pred, coll?: Value) {
      if (coll === undefined) return transducer("take-while", takingWhile(pred), pred);
      const source = sourceOf(coll, "take-while");
      if (!isVector(source)) return eagerly(source, takingWhile(pred));
      // A window would keep the rest alive.
      return leading(pred, source, "take-while", (n) => vectorItems(vectorSlice(source, 0, n)));
    },
  },
  {
    name: "drop-while",
    params: ["pred", "pred coll"],
    doc: "The items from the first for which pred gives nil or false.",
    steps(pred, coll?: Value) {
      if (coll === undefined) return transducer("drop-while", droppingWhile(pred), pred);
      const source = sourceOf(coll, "drop-while");
      return leading(pred, source, "drop-while", (count) => drop(count, source, "drop-while"));
    },
  },
  {
    name: "split-at",
    aliases: ["splitv-at"],
    params: ["n coll"],
    doc: "A pair: the first n items, and the others.",
    steps: (n, coll) => splitAt(amount(n, "split-at"), sourceOf(coll, "split-at"), "split-at"),
  },
  {
    name: "split-with",
    params: ["pred coll"],
    doc: "A pair: the leading items for which pred is truthy, and the others.",
    steps(pred, coll) {
      const source = sourceOf(coll, "split-with");
      return leading(pred, source, "split-with", (count) => splitAt(count, source, "split-with"));
    },
  },
  {
    name: "take-last",
    params: ["n coll"],
    doc: "The final n items, or nil when that is none.",
    run(n, coll) {
      const vector = finite(coll, "take-last");
      return next(vector, vector.length - amount(n, "take-last"), "take-last");
    },
  },
  {
    name: "drop-last",
    params: ["coll", "n coll"],
    doc: "The items without the final n, or without the final one.",
    run: (n, coll?: Value) =>
      coll === undefined
        ? dropLast(1, n, "drop-last")
        : dropLast(amount(n, "drop-last"), coll, "drop-last"),
  },
  {
    name: "butlast",
    params: ["coll"],
    doc: "The items without the final one; nil when none are left.",
    run: (coll) => notEmpty(dropLast(1, coll, "butlast"), "butlast"),
  },
  {
    name: "nthrest",
    params: ["coll n"],
    doc: "The items after the first n; coll itself when n is not positive.",
    run(coll, n) {
      const count = amount(n, "nthrest");
      return count === 0 ? coll : drop(count, coll, "nthrest");
    },
  },
  {
    name: "nthnext",
    params: ["coll n"],
    doc: "The items after the first n; nil when there are none.",
    run: (coll, n) => next(coll, amount(n, "nthnext"), "nthnext"),
  },
  {
    name: "subvec",
    params: ["vector start", "vector start end"],
    doc: "The items from start up to end. Indexes out of range are moved into it.",
    run: (vector, start, end = Infinity) =>
      vectorSlice(
        vectorArgument(vector, "subvec"),
        toIndex(start, "subvec"),
        toIndex(end, "subvec"),
      ),
  },
  {
    name: "reverse",
    params: ["coll"],
    doc: "The items from last to first.",
    run: (coll) => reverse(coll, "reverse"),
  },
  {
    name: "rseq",
    params: ["coll"],
    doc: "The items from last to first; nil when there are none.",
    run: (coll) => notEmpty(reverse(coll, "rseq"), "rseq"),
  },
];
