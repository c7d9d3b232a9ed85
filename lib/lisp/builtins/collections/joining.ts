import {
  type Builtin,
  hold,
  isVector,
  items,
  MapBuilder,
  pairUp,
  type Result,
  spend,
  type Value,
  type Vector,
  vectorGet,
  vectorItems,
  vectorPrepend,
  vectorSlice,
} from "../../core.ts";
import { appendAll, isFewToAdd } from "./building.ts";
import { finite, sourceOf, Stream } from "./source.ts";
import { through } from "./stage.ts";
import { catting, mapping } from "./transforms.ts";
import { emit, emitAll, rows, visit } from "./visit.ts";

/** The items of `head`, then those of `tail`. It copies the shorter, as both may grow in a loop. */
function join(head: Vector, tail: Vector | Stream): Vector | Stream {
  if (head.length === 0) return tail;
  if (tail instanceof Stream) {
    const at = (i: number) => i < head.length ? vectorGet(head, i)! : tail.at(i - head.length);
    return new Stream(at, [head, tail]);
  }
  if (!isFewToAdd(head.length, tail.length)) return appendAll(head, items(tail, "concat"));
  return items(head, "concat").reduceRight(vectorPrepend, tail);
}

function concat(colls: readonly Value[]): Value {
  if (colls.length === 0) return [];
  if (colls[0] instanceof Stream) return colls[0];
  const head = finite(colls[0], "concat");
  if (colls.length === 2) return join(head, sourceOf(colls[1], "concat"));
  const added = hold<Value[]>([]);
  for (const coll of colls.slice(1)) {
    if (coll instanceof Stream) return join(appendAll(head, added), coll);
    emitAll(added, items(coll, "concat"));
  }
  return appendAll(head, added);
}

function flatten(root: Value): Value[] {
  const out = hold<Value[]>([]);
  const open = isVector(root) || root instanceof Stream ? [items(root, "flatten").values()] : [];
  while (open.length > 0) {
    spend(1);
    const { done, value } = open.at(-1)!.next();
    if (done) open.pop();
    else if (isVector(value) || value instanceof Stream) {
      open.push(items(value, "flatten").values());
    } else emit(out, value);
  }
  return out;
}

function zipmap(keys: Value, values: Value): Result {
  if (!isVector(keys) || !isVector(values)) return zipAny(keys, values);
  const length = Math.min(keys.length, values.length);
  return pairUp(
    vectorItems(vectorSlice(keys, 0, length)),
    vectorItems(vectorSlice(values, 0, length)).slice(),
  );
}

function zipAny(keys: Value, values: Value): Result {
  const builder = new MapBuilder();
  hold([builder.keys, builder.values]);
  // Two endless sequences have no shortest, which `finite` reports.
  const pairs = rows(
    [values instanceof Stream ? finite(keys, "zipmap") : keys, values],
    "zipmap",
  );
  const use = (pair: Value) => void builder.set(...pair as [Value, Value]);
  return visit(pairs, { use }, () => builder.build());
}

/** One sequence out of several. */
export const joiningBuiltins: Builtin[] = [
  {
    name: "cons",
    params: ["x coll"],
    doc: "x, followed by the items of coll.",
    run: (item, coll) =>
      coll instanceof Stream ? join([item], coll) : vectorPrepend(finite(coll, "cons"), item),
  },
  {
    name: "concat",
    params: ["& colls"],
    doc: "The items of each collection in turn.",
    runAll: concat,
  },
  {
    name: "flatten",
    params: ["coll"],
    doc: "The items of nested vectors in one vector. Maps, sets and strings stay whole.",
    run: flatten,
  },
  {
    name: "interleave",
    params: ["& colls"],
    doc: "The first item of each collection, then the second of each, up to the shortest.",
    stepsAll: (colls) => through(rows(colls, "interleave"), catting()),
  },
  {
    name: "zip",
    params: ["c1 c2"],
    doc: "Pairs of the items in the same position, up to the shorter collection.",
    stepsAll: (colls) => through(rows(colls, "zip"), mapping()),
  },
  {
    name: "zipmap",
    params: ["keys vals"],
    doc: "A map from each key to the value in the same position.",
    steps: zipmap,
  },
];
