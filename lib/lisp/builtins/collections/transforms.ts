import {
  type Builtin,
  type Callee,
  chargeItems,
  hold,
  isVector,
  items,
  lookup,
  MapBuilder,
  type Result,
  sameKey,
  truthy,
  type Value,
  type Vector,
  vectorGet,
  vectorSlice,
} from "../../core.ts";
import { withoutRepeats } from "../../values/key_table.ts";
import { accessor, callback, Caller, stride } from "./arguments.ts";
import { sourceOf, Stream } from "./source.ts";
import { type Stage, through, transducer, transform } from "./stage.ts";
import { emitVector, mapVector, type Use } from "./sweeps.ts";
import { emit, emitAll, rows, type Visitor } from "./visit.ts";

type Ask = Visitor["ask"];

/** The stage that does with each item and the answer for it what `use` does. */
function stageOf(use: Use, ask?: Ask): Stage {
  return (out) => ({ ask, use: (answer, item) => use(out, answer, item) });
}

const joining: Use = (out, answer) => emitAll(out, items(answer, "mapcat"));
const keeping: Use = (out, answer) => answer === null ? undefined : emit(out, answer);
const filtering: Use = (out, answer, item) => truthy(answer) ? emit(out, item) : undefined;
const removing: Use = (out, answer, item) => truthy(answer) ? undefined : emit(out, item);

/** Emits each answer. */
export const mapping = (ask?: Ask): Stage => stageOf(emit, ask);

/** Emits the items of each answer. */
export const catting = (): Stage => stageOf(joining);

const firstOfEach = (ask?: Ask): Stage => (out, state) => {
  const seen = new MapBuilder();
  state.push(seen.keys);
  return {
    ask,
    use(answer, item) {
      const known = seen.keys.length;
      if (seen.slot(answer, true) === known) emit(out, item);
    },
  };
};

function each(who: string, use: Use, f: Value, coll?: Value): Result {
  return eachCalling(who, use, f, callback(f, 1, who), coll);
}

function eachCalling(who: string, use: Use, f: Value, callee: Callee, coll?: Value): Result {
  if (coll === undefined || coll instanceof Stream) {
    return transform(who, coll, f, stageOf(use, asking(callee)));
  }
  const xs = isVector(coll) ? coll : hold(items(coll, who));
  return use === emit ? mapVector(callee, xs) : emitVector(callee, xs, use);
}

function asking(f: Callee): Ask {
  return (item) => f.run(item);
}

function distinct(coll?: Value): Result {
  if (!isVector(coll)) return transform("distinct", coll, null, firstOfEach());
  return coll.length < 2 ? coll : withoutRepeats(items(coll, "distinct"));
}

/** Puts its number before the argument of each call. */
class Numbering implements Callee {
  private index = 0;

  constructor(private readonly f: Callee) {}

  run(item: Value): Result {
    return this.f.run(this.index++, item);
  }
}

function eachIndexed(who: string, use: Use, f: Value, coll?: Value): Result {
  const callee = callback(f, 2, who);
  if (isVector(coll)) return eachCalling(who, use, f, new Numbering(callee), coll);
  return transform(who, coll, f, stageOf(use, askingIndexed(callee)));
}

function askingIndexed(f: Callee): Ask {
  return (item, index) => f.run(index, item);
}

/** Adds the next item of one vector or two to the argument of each call. */
class InStep implements Callee {
  private index = 0;

  constructor(
    private readonly f: Callee,
    private readonly ys: Vector,
    private readonly zs: Vector | undefined,
  ) {}

  run(x: Value): Result {
    const { f, ys, zs } = this;
    const i = this.index++;
    return zs ? f.run(x, vectorGet(ys, i)!, vectorGet(zs, i)!) : f.run(x, vectorGet(ys, i)!);
  }
}

function eachRow(who: string, use: Use, args: readonly Value[]): Result {
  const callee = callback(args[0], args.length - 1, who);
  if (args.length > 4) return eachAnyRow(who, use, args);
  const xs = sourceOf(args[1], who);
  const ys = sourceOf(args[2], who);
  const zs = args.length === 4 ? sourceOf(args[3], who) : undefined;
  if (xs instanceof Stream || ys instanceof Stream || zs instanceof Stream) {
    return eachAnyRow(who, use, args);
  }
  const leading = hold(vectorSlice(xs, 0, Math.min(ys.length, (zs ?? ys).length)));
  return eachCalling(who, use, args[0], new InStep(callee, ys, zs), leading);
}

function eachAnyRow(who: string, use: Use, [f, ...colls]: readonly Value[]): Result {
  const call = new Caller(f);
  return through(rows(colls, who), stageOf(use, (row) => call.all(row as Value[])), f);
}

/** The two-argument `replace`: each item that is a key of `replacements` becomes its value there. */
export function replaceItems(replacements: Value, coll: Value): Value {
  const all = items(coll, "replace");
  chargeItems(all.length);
  return all.map((item) => {
    const found = lookup(replacements, item);
    return found === undefined ? item : found;
  });
}

/** Item by item: mapping, filtering and thinning out. */
export const transformBuiltins: Builtin[] = [
  {
    name: "map",
    aliases: ["mapv"],
    params: ["f", "f coll", "f c1 c2 & colls"],
    doc: "The result of f for each item. Several collections are read in step, up to the shortest.",
    steps: (f, coll) => each("map", emit, f, coll),
    stepsAll: (args) => eachRow("map", emit, args),
  },
  {
    name: "mapcat",
    params: ["f", "f coll", "f c1 c2 & colls"],
    doc: "Maps f, which gives collections, and joins them.",
    steps: (f, coll) => each("mapcat", joining, f, coll),
    stepsAll: (args) => eachRow("mapcat", joining, args),
  },
  {
    name: "map-indexed",
    params: ["f", "f coll"],
    doc: "The result of (f index item) for each item, counting from 0.",
    steps: (f, coll) => eachIndexed("map-indexed", emit, f, coll),
  },
  {
    name: "filter",
    aliases: ["filterv"],
    params: ["pred", "pred coll"],
    doc: "The items for which pred is truthy.",
    steps: (pred, coll) => each("filter", filtering, pred, coll),
  },
  {
    name: "remove",
    params: ["pred", "pred coll"],
    doc: "The items for which pred gives nil or false.",
    steps: (pred, coll) => each("remove", removing, pred, coll),
  },
  {
    name: "keep",
    params: ["f", "f coll"],
    doc: "Maps f and leaves out the results that are nil.",
    steps: (f, coll) => each("keep", keeping, f, coll),
  },
  {
    name: "keep-indexed",
    params: ["f", "f coll"],
    doc: "The results of (f index item) that are not nil.",
    steps: (f, coll) => eachIndexed("keep-indexed", keeping, f, coll),
  },
  {
    name: "distinct",
    params: ["", "coll"],
    doc: "The first occurrence of each item, in order.",
    steps: distinct,
  },
  {
    name: "distinct-by",
    params: ["key coll"],
    doc: "The first item for each value of key, which is a function or a field name.",
    steps(key, coll) {
      const f = accessor(key, "distinct-by");
      return transform("distinct-by", coll, key, firstOfEach((item) => f.run(item)));
    },
  },
  {
    name: "dedupe",
    params: ["", "coll"],
    doc: "Leaves out each item that equals the one before it.",
    steps: (coll) =>
      transform("dedupe", coll, null, (out, last) => ({
        use(item, _, index) {
          if (index === 0 || !sameKey(item, last[0])) emit(out, last[0] = item);
        },
      })),
  },
  {
    name: "interpose",
    params: ["separator", "separator coll"],
    doc: "The items with separator between each two.",
    steps: (separator, coll) =>
      transform("interpose", coll, separator, (out) => ({
        use(item, _, index) {
          if (index > 0) emit(out, separator);
          emit(out, item);
        },
      })),
  },
  {
    name: "take-nth",
    params: ["n", "n coll"],
    doc: "The first item and every nth after it.",
    steps(n, coll) {
      const step = stride(n, "take-nth");
      return transform("take-nth", coll, null, (out) => ({
        use(item, _, index) {
          if (index % step === 0) emit(out, item);
        },
      }));
    },
  },
  {
    name: "cat",
    params: ["rf"],
    doc: "The transducer that passes on the items of each input.",
    steps: (next) => transducer("cat", catting()).at(1).run(next),
  },
];
