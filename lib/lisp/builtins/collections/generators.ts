import { type Builtin, chargeItems, compare, isSafe, type Value, vectorGet } from "../../core.ts";
import { asNumber, toDouble, toIndex } from "../scalars/arguments.ts";
import { add, multiply } from "../scalars/numbers.ts";
import { amount, callback } from "./arguments.ts";
import { type Computed, finite, indexes, Stream } from "./source.ts";
import { through } from "./stage.ts";
import { mapping } from "./transforms.ts";
import { emit } from "./visit.ts";

/** `length` integers from `from`, `step` apart. */
function integers(from: number, step: number, length: number): number[] {
  chargeItems(length);
  const out = new Array<number>(length);
  for (let i = 0; i < length; i++) out[i] = from + i * step;
  return out;
}

/** Integers that are worked out when asked for. */
export class Integers implements Computed {
  constructor(readonly start: number, readonly step: number, readonly length: number) {}

  /** What `range` gives for these arguments, if that is finite and plainly integers. */
  static of(args: readonly Value[]): Integers | undefined {
    const [start, end, step = 1] = (args.length === 1 ? [0, args[0]] : args) as number[];
    if (![start, end, step].every(isSafe) || step === 0 || !isSafe(end - start)) return undefined;
    return new Integers(start, step, Math.max(Math.ceil((end - start) / step), 0));
  }

  at(index: number): number {
    return this.start + index * this.step;
  }

  slice(from: number, to: number): number[] {
    return integers(this.at(from), this.step, to - from);
  }
}

/** The usual case makes nothing but its result. */
function range(start: Value, end: Value, step: Value): Value {
  const isUsual = isSafe(start) && isSafe(end) && step === 1;
  if (!isUsual) return anyRange(start, end, step);
  return integers(start as number, 1, Math.max(end as number - (start as number), 0));
}

function anyRange(...bounds: Value[]): Value {
  const [start, end, step] = bounds.map((bound) => asNumber(bound, "range"));
  const [from, to, by] = [start, end, step].map((bound) => toDouble(bound, "range"));
  if (by === 0) return compare(start, end) === 0 ? [] : new Stream(() => start, [start]);
  if (to === by * Infinity) return new Stream((i) => add(start, multiply(i, step)), [start, step]);
  const plain = Integers.of([start, to, step]);
  if (plain) return plain.slice(0, plain.length);
  // Repeated addition rounds as Clojure's does, so this length is only an estimate.
  chargeItems(Math.max(Math.ceil((to - from) / by), 0) || 0);
  const out: Value[] = [];
  for (let x = start; compare(end, x) * by > 0; x = add(x, step)) emit(out, x);
  return out;
}

/** Sequences made from a rule. Without a count they are endless, and read on demand. */
export const generatorBuiltins: Builtin[] = [
  {
    name: "range",
    params: ["", "end", "start end", "start end step"],
    doc: "Numbers from start (0) by step (1), stopping before end. Endless without one.",
    run: (first = Infinity, end?: Value, step: Value = 1) =>
      end === undefined ? range(0, first, 1) : range(first, end, step),
  },
  {
    name: "repeat",
    params: ["x", "n x"],
    doc: "x, n times or endlessly.",
    run(first, item?: Value) {
      if (item === undefined) return new Stream(() => first, [first]);
      const length = Math.max(toIndex(first, "repeat"), 0);
      chargeItems(length);
      return new Array(length).fill(item);
    },
  },
  {
    name: "repeatedly",
    params: ["f", "n f"],
    doc: "The results of calling f with no arguments, n times or endlessly.",
    stepsAll(args) {
      const f = callback(args.at(-1)!, 0, "repeatedly");
      const length = args.length === 1 ? Infinity : amount(args[0], "repeatedly");
      return through(indexes(length), mapping(() => f.run()), args);
    },
  },
  {
    name: "iterate",
    params: ["f x"],
    doc: "The endless sequence x, (f x), (f (f x)) and so on.",
    steps(f, first) {
      const callee = callback(f, 1, "iterate");
      return through(indexes(Infinity), (out, last) => ({
        ask: (index) => index === 0 ? first : callee.run(last[0]),
        use: (answer) => emit(out, last[0] = answer),
      }), [f, first]);
    },
  },
  {
    name: "cycle",
    params: ["coll"],
    doc: "The items over and over, endlessly.",
    run(coll) {
      if (coll instanceof Stream) return coll;
      const vector = finite(coll, "cycle");
      if (vector.length === 0) return vector;
      return new Stream((i) => vectorGet(vector, i % vector.length)!, [vector]);
    },
  },
];
