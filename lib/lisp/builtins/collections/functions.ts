import {
  apply,
  type Builtin,
  chargeItems,
  type Dict,
  hold,
  items,
  MapBuilder,
  Native,
  type Result,
  truthy,
  type Value,
} from "../../core.ts";
import { caller } from "./arguments.ts";
import { collect, then, visit } from "./visit.ts";

type Body = (args: readonly Value[]) => Result;

/** A function of any number of arguments. */
function variadic(name: string, captured: readonly Value[], body: Body): Native {
  chargeItems(captured.length + 8);
  const steps = (...args: Value[]) => body(args);
  return new Native(name, { params: ["x", "x y", "& args"], steps, stepsAll: body }, captured);
}

function identity(value: Value): Value {
  return value;
}

function comp(fns: readonly Value[]): Value {
  if (fns.length === 0) return new Native("identity", { params: ["x"], run: identity });
  if (fns.length === 1) return fns[0];
  const calls = fns.map(caller).reverse();
  return variadic("comp", fns, (args) => {
    const latest = hold<Value[]>([null]);
    return visit(fns, {
      ask: (_, i) => calls[i](i === 0 ? args : [latest[0]]),
      use: (answer) => void (latest[0] = answer),
    }, () => latest[0]);
  });
}

/** Tries each predicate on each argument, until one's truthiness is `decisive`. */
function firstDecisive(name: string, preds: readonly Value[], decisive: boolean): Native {
  const calls = preds.map(caller);
  return variadic(name, preds, (args) => {
    let last: Value = decisive ? null : true;
    const use = (answer: Value) => truthy(last = answer) === decisive;
    const ask = (_: Value, i: number) =>
      visit(args, { ask: (arg) => calls[i]([arg]), use }, () => last);
    return visit(preds, { ask, use }, () => decisive ? last : truthy(last));
  });
}

function memoize(f: Value): Native {
  const call = caller(f);
  // The cache is replaced whole, so a call that a limit cuts short leaves it sound.
  const captured: [Value, Dict] = [f, new MapBuilder().build()];
  return variadic("memoize", captured, (args) => {
    const known = captured[1].get(args);
    if (known !== undefined) return known;
    return then(call(args), (value) => {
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
      const spread = items(args.at(-1)!, "apply");
      if (args.length === 2) return apply(args[0], hold(spread));
      chargeItems(args.length + spread.length);
      return apply(args[0], hold(args.slice(1, -1).concat(spread)));
    },
  },
  {
    name: "comp",
    params: ["& fns"],
    doc: "A function that calls the last of fns, then each earlier one on the result.",
    runAll: comp,
  },
  {
    name: "partial",
    params: ["f & args"],
    doc: "A function that calls f with args before its own arguments.",
    runAll(captured) {
      const call = caller(captured[0]);
      const fixed = captured.slice(1);
      return variadic("partial", captured, (args) => {
        chargeItems(fixed.length + args.length);
        return call([...fixed, ...args]);
      });
    },
  },
  {
    name: "juxt",
    params: ["f & fns"],
    doc: "A function that gives a vector of what each function makes of its arguments.",
    runAll(fns) {
      const calls = fns.map(caller);
      return variadic("juxt", fns, (args) => collect(fns, (_, i) => calls[i](args)));
    },
  },
  {
    name: "complement",
    params: ["f"],
    doc: "A function that gives true where f gives nil or false, and false otherwise.",
    run(f) {
      const call = caller(f);
      return variadic("complement", [f], (args) => then(call(args), (value) => !truthy(value)));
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
    runAll(captured) {
      const call = caller(captured[0]);
      const fill = (arg: Value, i: number) => arg ?? captured[i + 1] ?? null;
      return variadic("fnil", captured, (args) => call(args.map(fill)));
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
