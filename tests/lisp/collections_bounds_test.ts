import assert from "node:assert/strict";
import { collectionBuiltins } from "../../lib/lisp/builtins/collections/mod.ts";
import { apply, finishNow, Native } from "../../lib/lisp/core.ts";
import { machine } from "../../lib/lisp/runtime/machine.ts";
import { examples, valueOf } from "./collections_support.ts";

const INPUTS = `xs (range n) m (zipmap xs xs) s (set xs) rows (map #(hash-map :k %) xs)
  pairs (seq m) text (join (repeat n "é́")) fns (repeat n inc) keyed {(range n) 0}`;

const meter = new Native("meter", {
  params: ["f & args"],
  runAll([f, ...args]) {
    const fuel = machine.fuel;
    machine.fuel = 1e9;
    finishNow(apply(f, args));
    const used = 1e9 - machine.fuel;
    machine.fuel = fuel;
    return used;
  },
});

/** The fuel that the call `(f args...)` uses, without the making of its arguments. */
function cost(call, n) {
  return valueOf(`(let [n ${n} ${INPUTS} meter data/meter] (meter ${call}))`, { data: { meter } });
}

const lines = (text) => text.trim().split(/\s*[,\n]\s*/);
const named = (call) => call.replace(/^apply (?=\S+ )/, "").split(" ")[0];

const GROWING = lines(`
  count text, first text, second text, ffirst [text], nfirst [text], last text, nth text 1
  seq m, rest m, next s, nnext s, vec s, doall text, dorun text, sequence s, cycle s, cons 0 s
  take 1 s, drop 1 s, take-last 1 s, drop-last s, butlast s, nthrest s 1, nthnext s 1
  take-while any? xs, drop-while any? xs, split-at 1 s, split-with any? xs, reverse xs, rseq xs
  map :k rows, mapcat :none rows, map-indexed {} xs, filter :none rows, remove :k rows
  keep :none rows, keep-indexed {} xs, distinct xs, distinct-by :none rows, dedupe xs
  interpose 0 xs, take-nth n xs, partition 2 xs, partition-all 2 xs, partition-by :k rows
  combinations xs 1, concat xs xs, flatten pairs, interleave xs xs, zip xs xs, zipmap xs xs
  range n, repeat n 0, repeatedly n vector, reduce {} xs, reduce-kv vector 0 m, reductions {} xs
  into {} pairs, transduce (map inc) + xs, run! :k rows, sum xs, avg xs, sum-by :k rows
  avg-by :k rows, min-by :k rows, max-by :k rows, apply min-key :k rows, apply max-key :k rows
  group-by :none rows, frequencies xs, sort xs, sort-by :k rows, some :none rows
  not-any? :none rows, every? :k rows, not-every? :k rows, apply distinct? xs, apply + xs
  apply vector xs, apply hash-map xs, apply hash-set xs, set xs, apply conj [] xs
  apply sorted-map xs, apply sorted-set xs, apply sorted-map-by > xs, apply sorted-set-by > xs
  get text 1, get-in {} xs, contains? xs -1, find keyed xs, keys m, vals m, entries m, select-keys {} xs
  apply assoc {} xs, assoc-in {} xs 0, apply dissoc {} xs, update keyed xs identity
  update-in {} xs identity, update-keys m {}, update-vals m {}, merge m m, merge-with + m m
  apply disj #{} xs, set/union s s, set/intersection s s, set/difference s s, set/subset? s s
  set/superset? s s, set/select :k s, set/rename-keys {} m, set/map-invert m, set/project rows []
  set/rename rows {}, set/index rows [], set/join rows rows, walk/walk :k :k rows
  walk/postwalk identity xs, walk/prewalk identity xs, walk/postwalk-replace {} xs
  walk/prewalk-replace {} xs, walk/keywordize-keys rows, walk/stringify-keys rows
  tree-seq vector? seq xs, apply comp fns, apply juxt fns, apply partial fns
  apply every-pred fns, apply some-fn fns, apply apply + [xs]
`);

const CONSTANT =
  `empty? not-empty peek pop subvec empty key val iterate cat reduced reduced? unreduced
  completing comparator identity complement constantly fnil memoize identical? any? fn? ifn? vector?
  map? set? coll? sequential? seq? associative? counted? indexed? reversible? sorted? seqable?
  map-entry?`.split(/\s+/);

Deno.test("a builtin's charge grows with its input wherever its work does", async () => {
  const covered = new Set([...GROWING.map(named), ...CONSTANT]);
  const names = collectionBuiltins.map(({ name }) => name.replace("clojure.", ""));
  assert.deepEqual(names.filter((name) => !covered.has(name)), []);
  for (const call of GROWING) {
    const [small, large] = [await cost(call, 100), await cost(call, 1000)];
    assert.ok(large > small * 5, `${call}: ${small}, then ${large}`);
  }
});

Deno.test("a change inside a loop is not charged for the whole collection", async () => {
  const steps = {
    xs: `(conj c x), (cons x c), (into c [x]), (concat c [x]), (concat [x] c), (assoc c x x)
      (rest c), (pop c), (drop-while nil? c)`,
    m: `(assoc c (- -1 x) x), (update-in c [x] inc), (dissoc c x), (merge c {x 0})
      (merge-with + c {x 1}), (into c [[x 0]])`,
    s: "(conj c (- x)), (disj c x), (set/union c #{(- x)}), (set/difference c #{x})",
  };
  for (const [start, forms] of Object.entries(steps)) {
    for (const form of lines(forms)) {
      // Unlike reduce, reductions keeps every version.
      const call = `reductions (fn [c x] ${form}) ${start} xs`;
      const [small, large] = [await cost(call, 300), await cost(call, 3000)];
      assert.ok(large < small * 20, `${call}: ${small}, then ${large}`);
    }
  }
});

Deno.test("a result too large for the heap is refused", () =>
  examples(
    `
    (range 1e12) => !memory_exceeded
    (range 0.5 1e300) => !memory_exceeded
    (repeat 99999999999 0) => !memory_exceeded
    (take 1e12 (range)) => !memory_exceeded
    (take-while any? (range)) => !memory_exceeded
    (repeatedly 1e12 vector) => !memory_exceeded
    (combinations (range 60) 30) => !memory_exceeded
    (flatten (nth (iterate #(vector % %) 1) 60)) => !memory_exceeded
    (walk/postwalk identity (nth (iterate #(vector % %) 1) 60)) => !memory_exceeded
    (tree-seq any? #(vector % %) 1) => !memory_exceeded
    (apply concat (repeat 9000 (range 9000))) => !memory_exceeded
    (mapcat identity (repeat 9000 (range 9000))) => !memory_exceeded
    (map range (repeat 9000 9000)) => !memory_exceeded
    (update-vals (range 9000) (fn [_] (range 9000))) => !memory_exceeded
    (group-by #(range % 9000) (range 9000)) => !memory_exceeded
    (reduce (fn [all _] (concat all all)) [1] (range 60)) => !memory_exceeded
  `,
    { limits: { heapBytes: 1_000_000 } },
  ));

Deno.test("a search that never ends stops at the deadline", () =>
  examples(
    `
    (some neg? (range)) => !timeout
    (second (distinct (repeat 1))) => !timeout
    (reduce + (range)) => !timeout
    (flatten (nth (iterate #(vector % %) []) 60)) => !timeout
  `,
    { limits: { timeoutMs: 60 } },
  ));

Deno.test("garbage and shared values do not count against the heap", () =>
  examples(
    `
    (sum (map #(count (map inc (range %))) (repeat 100 9000))) => 900000
    (count (map identity (repeat 9000 (range 9000)))) => 9000
    (first (nth (iterate #(map inc %) (range 5000)) 200)) => 200
    (first (filter #(> % 200000) (map inc (iterate inc 0)))) => 200001
  `,
    { limits: { heapBytes: 1_000_000 } },
  ));
