import assert from "node:assert/strict";
import * as fc from "fast-check";
import { items, mapEntries } from "../../lib/lisp/core.ts";
import { valueOf } from "./collections_support.ts";

const RUNS = { seed: 20270102, numRuns: 40 };
// Long enough to pass the sizes at which vectors, maps and sorting change their method.
const list = (item, maxLength = 150) => fc.array(item, { maxLength, size: "max" });
const small = fc.integer({ min: -40, max: 40 });
const scalar = fc.oneof(small, fc.constantFrom(null, true, false, 0.5, "", "a", "__proto__", "1"));
const value = fc.oneof(
  scalar,
  list(scalar, 2),
  fc.record({ k: scalar }, { noNullPrototype: true }),
);

function laws(name, inputs, forms) {
  Deno.test(name, () =>
    fc.assert(
      fc.asyncProperty(fc.record(inputs), async (data) => {
        const bindings = Object.keys(data).map((key) => `${key} data/${key}`).join(" ");
        const held = await valueOf(`(let [${bindings}] [${forms.join(" ")}])`, { data });
        items(held, "test").forEach((holds, i) => assert.equal(holds, true, forms[i]));
      }),
      RUNS,
    ));
}

laws("slices of a sequence join up to the whole", { xs: list(value), ys: list(value), n: small }, [
  "(= xs (concat (take n xs) (drop n xs)))",
  "(= xs (concat (drop-last n xs) (take-last n xs)))",
  "(= xs (apply concat (split-with some? xs)))",
  "(= xs (apply concat (partition-all (inc (abs n)) xs)))",
  "(= xs (mapcat identity (partition-by number? xs)))",
  "(= xs (reverse (reverse xs)))",
  "(= (concat xs ys) (into xs ys) (reduce conj xs ys) (reduce #(cons %2 %1) ys (reverse xs)))",
  "(= (interleave xs ys) (mapcat vector xs ys) (apply concat (zip xs ys)))",
  "(= (count xs) (+ (count (filter number? xs)) (count (remove number? xs))))",
]);

laws("grouping loses nothing", { xs: list(value) }, [
  "(= (frequencies xs) (update-vals (group-by identity xs) count))",
  "(= (count xs) (sum (vals (frequencies xs))))",
  "(= (set xs) (set (distinct xs)) (set (dedupe xs)) (set (keys (frequencies xs))))",
  "(= (count (set xs)) (count (distinct xs)))",
  "(= xs (walk/postwalk identity xs) (walk/prewalk identity xs))",
  "(= xs (walk/stringify-keys (walk/keywordize-keys xs)))",
]);

laws("sets obey set algebra", { xs: list(value), ys: list(value) }, [
  "(= (set/union (set xs) (set ys)) (set (concat xs ys)))",
  "(= (set/intersection (set xs) (set ys)) (set/select #(contains? ys %) (set xs)))",
  "(= (set/difference (set xs) (set ys)) (apply disj (set xs) ys))",
  "(set/subset? (set/difference (set xs) (set ys)) (set xs))",
]);

laws(
  "a sequence function gives the same items eagerly, as a transducer and on endless input",
  { xs: list(small) },
  [
    "map inc",
    "map-indexed vector",
    "mapcat #(repeat 2 %)",
    "filter odd?",
    "keep-indexed #(when (odd? %1) %2)",
    "take 7",
    "drop 7",
    "take-nth 3",
    "take-while #(< % 35)",
    "drop-while #(< % 35)",
    "distinct",
    "dedupe",
    "interpose 0",
    "partition-all 3",
    "partition-by pos?",
  ].map((call) =>
    `(let [all (${call} xs) sure (drop-last all)]
       (and (= all (into [] (${call}) xs))
            (= sure (take (count sure) (${call} (concat xs (range)))))))`
  ),
);

Deno.test("every way of sorting agrees with a stable sort", () =>
  fc.assert(
    fc.asyncProperty(
      fc.oneof(list(small), list(fc.maxSafeInteger()), list(small.map((n) => n / 2))),
      async (keys) => {
        const rows = keys.map((key, i) => [key, i]);
        const up = rows.toSorted((a, b) => a[0] - b[0]);
        const down = rows.toSorted((a, b) => b[0] - a[0]);
        const source = `(map #(sort-by first % data/rows)
          [nil < compare #(< %1 %2) #(compare %1 %2) > :desc #(> %1 %2)])`;
        assert.deepEqual(await valueOf(source, { data: { rows } }), [
          ...Array(5).fill(up),
          ...Array(3).fill(down),
        ]);
      },
    ),
    RUNS,
  ));

const word = fc.option(fc.constantFrom("", "a", "B", "ab", "é", "🙂", "ｚ"), { freq: 9 });
laws(
  "sorting by columns agrees with compare",
  {
    words: list(word),
    pairs: list(fc.tuple(word, fc.option(small))),
    ragged: list(list(small, 2)),
  },
  ["words", "pairs", "ragged"].flatMap((xs) => [
    `(= (sort ${xs}) (sort #(compare %1 %2) ${xs}))`,
    `(= (sort :desc ${xs}) (sort #(compare %2 %1) ${xs}))`,
  ]),
);

/** Applies each step to an earlier version, mostly the latest, and compares all with a model. */
function versions(name, initial, empty, operations, read) {
  const step = fc.tuple(
    fc.nat(operations.length - 1),
    fc.oneof(fc.constant(0), fc.nat(3)),
    fc.nat(60),
  );
  const source = `
    (let [ops [${operations.map(([form]) => `(fn [c n] ${form})`).join(" ")}]]
      (reduce (fn [all [op back n]] (conj all ((ops op) (nth all (max 0 (- (count all) 1 back))) n)))
              [${initial}] data/steps))`;
  Deno.test(name, () =>
    fc.assert(
      fc.asyncProperty(list(step, 300), async (steps) => {
        const models = [empty];
        for (const [op, back, n] of steps) {
          models.push(operations[op][1](models[Math.max(0, models.length - 1 - back)], n));
        }
        const found = items(await valueOf(source, { data: { steps } }), "test");
        assert.deepEqual(found.map(read), models);
      }),
      RUNS,
    ));
}

const upTo = (length) => Array.from({ length }, (_, i) => i);

versions("no change to a vector shows in another version of it", "(range 30)", upTo(30), [
  ["(conj c n)", (c, n) => [...c, n]],
  ["(cons n c)", (c, n) => [n, ...c]],
  ["(into c [n n])", (c, n) => [...c, n, n]],
  ["(concat [n 0] c)", (c, n) => [n, 0, ...c]],
  ["(assoc c (min n (count c)) -1)", (c, n) => c.toSpliced(n, 1, -1)],
  ["(rest c)", (c) => c.slice(1)],
  ["(or (pop c) [])", (c) => c.slice(0, -1)],
], (vector) => items(vector, "test"));

const drop = (entries, key) => entries.filter(([other]) => other !== key);
const put = (entries, key, item) =>
  [...drop(entries, key), [key, item]].sort((a, b) => a[0] - b[0]);

for (const start of ["{}", "(sorted-map)", "(sorted-map-by <)"]) {
  versions(`no change to ${start} shows in another version of it`, start, [], [
    ["(assoc c n n)", (c, n) => put(c, n, n)],
    ["(update c n (fnil inc 0))", (c, n) => put(c, n, (new Map(c).get(n) ?? 0) + 1)],
    ["(merge c {n nil})", (c, n) => put(c, n, null)],
    ["(into c [[n 1] [(- n 9) 2]])", (c, n) => put(put(c, n, 1), n - 9, 2)],
    ["(dissoc c n)", drop],
  ], mapEntries);
}

const without = (members, n) => members.filter((other) => other !== n);

for (const [start, sign] of [["#{}", 1], ["(sorted-set-by >)", -1]]) {
  const add = (members, n) => [...without(members, n), n].sort((a, b) => (a - b) * sign);
  const initial = `(into ${start} (range 20 90))`;
  versions(`first follows every version of ${start}`, initial, upTo(90).slice(20).reduce(add, []), [
    ["(conj c n)", add],
    ["(conj c (+ n 60))", (c, n) => add(c, n + 60)],
    ["(disj c n)", without],
    ["(disj c (first c))", (c) => c.slice(1)],
    ["(disj c (first (seq c)) (second (seq c)))", (c) => c.slice(2)],
  ], (set) => items(set, "test"));
}
