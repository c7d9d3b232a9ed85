import {
  type Builtin,
  count,
  hold,
  isInteger,
  isVector,
  items,
  Native,
  Reduced,
  type Result,
  type Value,
  vectorGet,
} from "../../core.ts";
import { callback } from "./arguments.ts";
import { conjAll } from "./building.ts";
import { operandsOf } from "./listings.ts";
import { keyedItems } from "./maps.ts";
import { drop, itemAt, sourceOf } from "./source.ts";
import { fold, through, unreduced } from "./stage.ts";
import { reduceVector } from "./sweeps.ts";
import { emit, then } from "./visit.ts";

type Reduction = (initial: Value, coll: Value) => Result;

/** Starts a reduction from the first item. With none, `ifEmpty` gets the result of `(f)`. */
function fromFirst(
  who: string,
  f: Value,
  coll: Value,
  reduction: Reduction,
  ifEmpty: (value: Value) => Value,
): Result {
  const source = sourceOf(coll, who);
  if (source.length === 0) return then(callback(f, 0, who).run(), ifEmpty);
  return then(itemAt(source, 0), (first) => reduction(first, drop(1, source, who)));
}

function reduce(who: string, f: Value, initial: Value, coll: Value): Result {
  return then(fold(callback(f, 2, who), initial, sourceOf(coll, who)), unreduced);
}

function reduceFrom(f: Value, initial: Value, coll: Value): Result {
  if (isVector(coll)) return then(reduceVector(f, initial, coll), unreduced);
  return reduce("reduce", f, initial, coll);
}

function reduceAll(f: Value, coll: Value): Result {
  if (!isVector(coll)) return reduceOther(f, coll);
  if (coll.length === 0) return callback(f, 0, "reduce").run();
  return then(reduceVector(f, vectorGet(coll, 0)!, coll, 1), unreduced);
}

function reduceOther(f: Value, coll: Value): Result {
  return fromFirst("reduce", f, coll, (first, rest) => reduceFrom(f, first, rest), (none) => none);
}

function reductions(f: Value, initial: Value, coll: Value): Result {
  if (initial instanceof Reduced) return [initial.value];
  const callee = callback(f, 2, "reductions");
  return through(sourceOf(coll, "reductions"), (out, last) => {
    emit(out, last[0] = initial);
    return {
      ask: (item) => callee.run(last[0], item),
      use(answer) {
        emit(out, last[0] = unreduced(answer));
        return answer instanceof Reduced;
      },
    };
  }, [f, initial]);
}

function transduce(who: string, xform: Value, f: Value, initial: Value, coll: Value): Result {
  return then(
    callback(xform, 1, who).run(f),
    (step) =>
      then(reduce(who, hold(step), initial, coll), (total) => callback(step, 1, who).run(total)),
  );
}

/** What a transducer makes of the items, as an array. */
function transduced(who: string, xform: Value, coll: Value): Result {
  const out = hold<Value[]>([]);
  const gather = new Native(who, {
    params: ["result", "result x"],
    run(_, item?: Value) {
      if (item !== undefined) emit(out, item);
      return null;
    },
  });
  return then(transduce(who, xform, gather, null, coll), () => out);
}

function into(to: Value, from: Value): Value {
  const added = items(from, "into");
  if (added.length === 0) return to;
  // Clojure builds a list on nil, which grows at the front.
  return conjAll(to, to === null ? added.toReversed() : added, "into");
}

function intoThrough(to: Value, xform: Value, from: Value): Result {
  return then(transduced("into", xform, from), (added) => into(to, added));
}

/** Folding a sequence into one value. */
export const reducingBuiltins: Builtin[] = [
  {
    name: "reduce",
    params: ["f coll", "f init coll"],
    doc: "Calls (f total item) for each item, starting from init or the first item.",
    steps: (f, first, coll?: Value) =>
      coll === undefined
        ? reduceAll(f, operandsOf(f, first))
        : reduceFrom(f, first, isInteger(first) ? operandsOf(f, coll) : coll),
  },
  {
    name: "reduce-kv",
    params: ["f init map"],
    doc: "Calls (f total key value) for each entry of a map, or each index of a vector.",
    steps(f, initial, map) {
      const callee = callback(f, 3, "reduce-kv");
      const [keys, values] = keyedItems(map, "reduce-kv");
      let index = 0;
      const run = (total: Value, key: Value) => callee.run(total, key, values[index++]);
      return then(fold({ run }, initial, keys), unreduced);
    },
  },
  {
    name: "reductions",
    params: ["f coll", "f init coll"],
    doc: "Each total that reduce passes through, the first included.",
    steps(f, first, coll?: Value) {
      const reduction: Reduction = (initial, rest) => reductions(f, initial, rest);
      if (coll !== undefined) return reduction(first, coll);
      return fromFirst("reductions", f, first, reduction, (value) => [value]);
    },
  },
  {
    name: "reduced",
    params: ["x"],
    doc: "Ends a reduction with x as its result.",
    run: (value) => new Reduced(value),
  },
  {
    name: "reduced?",
    params: ["x"],
    doc: "Whether x was made by reduced.",
    run: (value) => value instanceof Reduced,
  },
  {
    name: "unreduced",
    params: ["x"],
    doc: "The value inside x if it was made by reduced, otherwise x.",
    run: unreduced,
  },
  {
    name: "into",
    params: ["", "to", "to from", "to xform from"],
    doc: "Adds each item of from to the collection to, through a transducer if one is given.",
    steps: (to = [], second = null, from?: Value) =>
      from === undefined ? into(to, second) : intoThrough(to, second, from),
  },
  {
    name: "transduce",
    params: ["xform f coll", "xform f init coll"],
    doc: "Reduces with f through a transducer, then calls f on the total. init defaults to (f).",
    stepsAll: ([xform, f, ...rest]) =>
      then(
        rest.length > 1 ? rest[0] : callback(f, 0, "transduce").run(),
        (initial) => transduce("transduce", xform, f, initial, rest.at(-1)!),
      ),
  },
  {
    name: "sequence",
    params: ["coll", "xform coll"],
    doc: "The items as a vector, through a transducer if one is given.",
    steps: (first, coll?: Value) =>
      coll === undefined ? sourceOf(first, "sequence") : transduced("sequence", first, coll),
  },
  {
    name: "completing",
    params: ["f", "f finish"],
    doc:
      "f for use in transduce: called with the total alone, it gives (finish total) or the total.",
    run: (f, finish = null) =>
      new Native("completing", {
        params: ["", "result", "result x"],
        steps(...args) {
          if (args.length === 1 && finish === null) return args[0];
          return callback(args.length === 1 ? finish : f, args.length, "completing").run(...args);
        },
      }, [f, finish]),
  },
  {
    name: "run!",
    params: ["f coll"],
    doc: "Calls f on each item for its effects, and gives nil.",
    steps(f, coll) {
      const callee = callback(f, 1, "run!");
      const run = (_: Value, item: Value) => callee.run(item);
      return then(fold({ run }, null, sourceOf(coll, "run!")), () => null);
    },
  },
  {
    name: "doall",
    params: ["coll"],
    doc: "coll itself, since collections are worked out already.",
    run(coll) {
      count(coll, "doall");
      return coll;
    },
  },
  {
    name: "dorun",
    params: ["coll"],
    doc: "nil, since collections are worked out already.",
    run(coll) {
      count(coll, "dorun");
      return null;
    },
  },
];
