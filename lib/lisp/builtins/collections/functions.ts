import {
  apply,
  type Builtin,
  chargeItems,
  type Dict,
  hold,
  items,
  MapBuilder,
  Native,
  pending,
  type Result,
  settle,
  spend,
  type Steps,
  tick,
  truthy,
  type Value,
} from "../../core.ts";
import { machine } from "../../runtime/machine.ts";
import { Caller } from "./arguments.ts";
import { operandsOf } from "./listings.ts";
import { collect, then, visit } from "./visit.ts";

type Body = (args: readonly Value[]) => Result;

/**
 * A function of any number of arguments.
 * @param few Does what `body` does for one argument or two, without an array of them.
 */
function variadic(
  name: string,
  captured: readonly Value[],
  body: Body,
  few = (x: Value, y?: Value): Result => body(y === undefined ? [x] : [x, y]),
): Native {
  chargeItems(captured.length + 8);
  return new Native(name, { params: ["x", "x y", "& args"], steps: few, stepsAll: body }, captured);
}

function callers(fns: readonly Value[]): Caller[] {
  return fns.map((f) => new Caller(f));
}

function identity(value: Value): Value {
  return value;
}

function comp(fns: readonly Value[]): Value {
  if (fns.length === 0) return new Native("identity", { params: ["x"], run: identity });
  if (fns.length === 1) return fns[0];
  const calls = callers(fns);
  const first = calls.pop()!;
  return variadic(
    "comp",
    fns,
    (args) => passOn(first.all(args), calls),
    (x, y) => passOn(first.few(x, y), calls),
  );
}

/** Passes a result through each of `calls`, from the last to the first. */
function passOn(result: Result, calls: readonly Caller[]): Result {
  const { top } = machine;
  for (let left = calls.length; left > 0; left--) {
    if (pending(result)) return passOnLater(result, calls, left, hold([null]));
    spend(1);
    machine.top = top;
    result = calls[left - 1].few(hold(result));
  }
  return result;
}

function* passOnLater(
  steps: Steps,
  calls: readonly Caller[],
  left: number,
  latest: Value[],
): Steps {
  latest[0] = yield* steps;
  while (left-- > 0) {
    latest[0] = yield* settle(calls[left].few(latest[0]));
    if (tick()) yield;
  }
  return latest[0];
}

function juxt(fns: readonly Value[]): Native {
  const calls = callers(fns);
  /** Fills `out` from `index` on, where the call `first` has to wait. */
  function* later(args: readonly Value[], out: Value[], index: number, first: Result): Steps {
    for (let answer = first;; answer = calls[index].all(args)) {
      out[index] = yield* settle(answer);
      if (++index === out.length) return out;
      if (tick()) yield;
    }
  }
  return variadic("juxt", fns, (args) => collect(fns, (_, i) => calls[i].all(args)), (x, y) => {
    chargeItems(calls.length);
    const out = hold(new Array<Value>(calls.length));
    for (let i = 0; i < out.length; i++) {
      const answer = calls[i].few(x, y);
      if (pending(answer)) return later(y === undefined ? [x] : [x, y], out, i, answer);
      out[i] = answer;
    }
    return out;
  });
}

/** Tries each predicate on each argument, until one's truthiness is `decisive`. */
function firstDecisive(name: string, preds: readonly Value[], decisive: boolean): Native {
  const calls = callers(preds);
  return variadic(name, preds, (args) => {
    let last: Value = decisive ? null : true;
    const use = (answer: Value) => truthy(last = answer) === decisive;
    const ask = (_: Value, i: number) =>
      visit(args, { ask: (arg) => calls[i].few(arg), use }, () => last);
    return visit(preds, { ask, use }, () => decisive ? last : truthy(last));
  });
}

function memoize(f: Value): Native {
  const call = new Caller(f);
  // The cache is replaced whole, so a call that a limit cuts short leaves it sound.
  const captured: [Value, Dict] = [f, new MapBuilder().build()];
  return variadic("memoize", captured, (args) => {
    const known = captured[1].get(args);
    if (known !== undefined) return known;
    return then(call.all(args), (value) => {
      captured[1] = captured[1].set(args, value);
      return value;
    });
  });
}

/** Functions of functions. */
export const functionBuiltins: Builtin[] = [
  { name: "identity", params: ["x"], doc: "x itself.", run: identity },
  {
    name: "apply",
    params: ["f coll", "f x & args"],
    doc: "Calls f with the arguments given, the last of which is a collection of further ones.",
    stepsAll(args) {
      const spread = items(
        args.length === 2 ? operandsOf(args[0], args[1]) : args.at(-1)!,
        "apply",
      );
      if (args.length === 2) return apply(args[0], hold(spread));
      chargeItems(args.length + spread.length);
      return apply(args[0], hold(args.slice(1, -1).concat(spread)));
    },
  },
  {
    name: "comp",
    params: ["& fns"],
    doc: "A function that calls the last of fns, then each earlier one on the result.",
    folds: true,
    runAll: comp,
  },
  {
    name: "partial",
    params: ["f & args"],
    doc: "A function that calls f with args before its own arguments.",
    folds: true,
    runAll(captured) {
      const call = new Caller(captured[0]);
      const fixed = captured.slice(1);
      const body: Body = (args) => {
        chargeItems(fixed.length + args.length);
        return call.all([...fixed, ...args]);
      };
      const few = (x: Value, y?: Value) => call.few(fixed[0], x, y);
      return variadic("partial", captured, body, fixed.length === 1 ? few : undefined);
    },
  },
  {
    name: "juxt",
    params: ["f & fns"],
    doc: "A function that gives a vector of what each function makes of its arguments.",
    folds: true,
    runAll: juxt,
  },
  {
    name: "complement",
    params: ["f"],
    doc: "A function that gives true where f gives nil or false, and false otherwise.",
    run(f) {
      const call = new Caller(f);
      return variadic("complement", [f], (args) => then(call.all(args), (value) => !truthy(value)));
    },
  },
  {
    name: "constantly",
    params: ["x"],
    doc: "A function that gives x whatever its arguments.",
    run: (value) => variadic("constantly", [value], () => value),
  },
  {
    name: "fnil",
    params: ["f x", "f x y", "f x y z"],
    doc: "A function that calls f, with x, y and z in place of nil as its first three arguments.",
    folds: true,
    runAll(captured) {
      const call = new Caller(captured[0]);
      const fill = (arg: Value, i: number) => arg ?? captured[i + 1] ?? null;
      return variadic(
        "fnil",
        captured,
        (args) => call.all(args.map(fill)),
        (x, y) => call.few(fill(x, 0), y === undefined ? y : fill(y, 1)),
      );
    },
  },
  {
    name: "every-pred",
    params: ["pred & preds"],
    doc: "A function that tells whether every predicate is truthy for every argument.",
    runAll: (preds) => firstDecisive("every-pred", preds, false),
  },
  {
    name: "some-fn",
    params: ["f & fns"],
    doc: "A function that gives the first truthy result of any function for any argument.",
    runAll: (fns) => firstDecisive("some-fn", fns, true),
  },
  {
    name: "memoize",
    params: ["f"],
    doc: "A function that calls f once for each list of arguments, and remembers the result.",
    run: memoize,
  },
];
