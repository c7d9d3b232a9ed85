// What the compiler rewrites must give what the builtins give. Bound to locals, they are hidden
// from it, so each program is also run that way.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { print } from "../../lib/lisp/core.ts";
import { evaluate, LIMITS, show } from "./run.ts";

const SCALE = Number(Deno.env.get("FUZZ_SCALE") ?? 1);
const seed = Number(Deno.env.get("FUZZ_SEED") ?? 20270102);
const HIDDEN =
  "conj pop assoc assoc-in update update-in get-in reduce map filter remove keep mapcat range partition"
    .replace(/\S+/g, "$& $&");

/** All that can be seen of a program. */
async function observe(source: string, names: string) {
  const calls = [];
  const outcome = await evaluate(`(let [${names}]\n${source})`, {
    limits: { ...LIMITS, heapBytes: 500_000_000 },
    callTool: ({ args }) => Promise.resolve(calls.push(print(args))),
  });
  const { status, prints, error, value } = outcome;
  return { status, prints, calls, result: error ? error.message : print(value) };
}

async function assertSame(source: string) {
  const seen = await observe(source, "");
  assert.deepEqual(seen, await observe(source, HIDDEN));
  return seen;
}

const form = (make, ...parts) => fc.tuple(...parts).map((values) => make(...values));

/** Steps on `c`, a map or a vector of maps, for the number `i`. They keep what they can of it. */
function steps(keys: string[]) {
  const key = fc.constantFrom(...keys);
  const inner = fc.constantFrom(":x", '"x"', ":y", "(mod i 40)");
  const { step } = fc.letrec((tie) => {
    const [step, seen] = [tie("step"), tie("seen")];
    const before = fc.oneof(fc.constant("c"), fc.constant("c"), step);
    return {
      seen: fc.oneof(
        fc.constantFrom("i", "(count c)", "(when (= 3 (mod i 9)) (tool/t {:n (count c)}))"),
        form((k) => `(get c ${k})`, key),
        form((k) => `(c ${k} nil)`, key),
        form((k, j) => `(get-in c [${k} ${j}])`, key, inner),
        form((k, j) => `(get-in c [${k} :deep ${j}])`, key, inner),
        form((k) => `(get (get c ${k}) :deep)`, key),
        form((k) => `(count (get c ${k}))`, key),
        form((k) => `(first (map (fn [_] (get c ${k})) [1]))`, key),
        form((k) => `(letfn [(f [] (get c ${k}))] (f))`, key),
      ).map((value) => `(small ${value})`),
      step: fc.oneof(
        { maxDepth: 3 },
        form((k, j) => `(update-in c [${k} :deep ${j}] (fnil inc 0))`, key, inner),
        form((c, k, v) => `(assoc ${c} ${k} {:v ${v}})`, before, key, seen),
        form((c, k, l, v) => `(assoc ${c} ${k} {} ${l} {:v ${v}})`, before, key, key, seen),
        form((c, k, j, v) => `(assoc-in ${c} [${k} ${j}] ${v})`, before, key, inner, seen),
        form((c, k, j) => `(update-in ${c} [${k} :deep ${j}] (fnil + 0) i)`, before, key, inner),
        form((c, k, v) => `(update ${c} ${k} assoc :v ${v})`, before, key, seen),
        form((c, k, v) => `(update ${c} ${k} (fn [m] (assoc m :v ${v})))`, before, key, seen),
        form((c, k) => `(update-in ${c} [${k} :deep] note)`, before, key),
        form((c, k, l) => `(assoc ${c} ${k} (get c ${l}))`, before, key, key),
        form((a, b) => `(if (zero? (mod i 3)) ${a} ${b})`, before, step),
        form((a, b) => `(let [c ${a}] ${b})`, step, step),
        form((a, b) => `(let [old c c ${a}] (if (odd? i) old ${b}))`, step, step),
        form((a, b) => `(let [one ${a} other ${b}] (if (odd? i) one other))`, step, step),
        form((v, a, k) => `(let [v ${v}] (assoc-in ${a} [${k} :v] v))`, seen, step, key),
        form((k, a, l) => `(let [v (get c ${k})] (assoc ${a} ${l} v))`, key, step, key),
        form((a, v, k) => `(let [d ${a}] (assoc-in d [${k} :v] ${v}))`, step, seen, key),
        form((a, k) => `(let [f (fn [] c) d ${a}] (assoc d ${k} (get (f) ${k})))`, step, key),
        form((c, a) => `(reduce (fn [c i] ${a}) ${c} [i 1])`, before, step),
        form((a) => `(reduce (fn [d j] (if (= j 1) (reduced d) ${a})) c [0 0 1])`, step),
        form((c, a) => `(loop [c ${c} j 0] (if (< j 2) (recur ${a} (inc j)) c))`, before, step),
        form((a) => `(first (for [j [0 1]] ${a}))`, step),
        form((c) => `(if (map? c) (dissoc ${c} (mod i 7)) (conj ${c} {}))`, before),
      ),
    };
  });
  return step;
}

// `small` keeps values from nesting ever deeper, and `note` keeps the map that it was given.
const HELPERS = `small (fn [v] (if (map? v) (select-keys v [:deep]) v))
  note (fn [m] (if (:old m) m (assoc m :old m)))`;

const STARTS = {
  "a small map": ["{}", ":a", '"a"', "(mod i 3)"],
  "a growing map": ["{}", "(mod i 50)", "(mod (* i 7) 60)", "0"],
  "a large map": ["(zipmap (range 200) (repeat {}))", "(mod i 9)", "(* i 5)", "0"],
  "a sorted map": ["(sorted-map-by > 0 {})", "(mod i 4)", "0"],
  "a short vector": ["[{} {} {}]", "(mod i 3)", "0"],
  "a long vector": ["(vec (repeat 100 {}))", "(mod i 9)", "(mod (* i 7) 100)", "0"],
};

for (const [name, [start, ...keys]] of Object.entries(STARTS)) {
  Deno.test(`a loop's changes to ${name} reach no version that it kept`, async () => {
    let finished = 0;
    const loops = [
      (step) => `(reduce (fn [c i] ${step}) start (range 70))`,
      (step) =>
        `(loop [c start i 0 old []]
         (if (= i 70) [c old] (let [old (if (zero? (mod i 16)) (conj old c) old)] (recur ${step} (inc i) old))))`,
      (step) => `(loop [c start i 0 old nil] (if (= i 70) [c old] (recur ${step} (inc i) c)))`,
      (step) => `(loop [old nil c start i 0] (if (= i 70) [c old] (recur c ${step} (inc i))))`,
      // A function that is called often is attempted, and starts again at a tool call.
      (step) =>
        `(mapv (fn [n] (reduce (fn [c i] ${step}) start (range n))) (conj (repeat 40 1) 30))`,
      (step) => `(do (defn f [c i] ${step}) (reduce f (cons start (range 70))))`,
      (step) => `(pmap (fn [n] (reduce (fn [c i] ${step}) start (range n))) [20 30])`,
    ];
    const property = fc.asyncProperty(
      steps(keys),
      fc.constantFrom(...loops),
      async (step, loop) => {
        const { status } = await assertSame(
          `(let [${HELPERS} start ${start}] [${loop(step)} start])`,
        );
        if (status === "continued") finished++;
      },
    );
    await fc.assert(property, { seed, numRuns: 60 * SCALE });
    assert.ok(finished > 40 * SCALE, `only ${finished} programs ran to their end`);
  });
}

Deno.test("a loop's pushes and pops reach no version that it kept", async () => {
  const { step } = fc.letrec((tie) => ({
    step: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("c", "(conj c {:n i})", "(conj c {:n (count c)})", "(conj c (peek c))"),
      form((c) => `(conj ${c} {})`, tie("step")),
      form((c) => `(conj (pop ${c}) {:top (:n (peek c))})`, tie("step")),
      form((c) => `(let [d ${c}] (if (next d) (pop d) d))`, tie("step")),
      form((c) => `(let [d ${c} top (peek d)] (conj (pop d) top top))`, tie("step")),
      form((c) => `(let [d ${c}] (assoc-in d [(dec (count d)) :n] i))`, tie("step")),
      form((c) => `(let [d ${c}] (if (and (next d) (zero? (mod i 7))) (rest d) d))`, tie("step")),
      form(
        (a, b) => `(let [one ${a} other ${b}] (if (odd? i) one other))`,
        tie("step"),
        tie("step"),
      ),
    ),
  }));
  const property = fc.asyncProperty(
    step,
    fc.constantFrom(1, 30, 90),
    fc.constantFrom(1, 5, 50),
    async (step, size, gap) => {
      const { status } = await assertSame(`(let [start (vec (repeat ${size} {}))]
      (loop [c start i 0 old []]
        (if (= i 120)
          [c old start]
          (let [old (if (zero? (mod i ${gap})) (conj old (peek c) c) old)] (recur ${step} (inc i) old)))))`);
      assert.equal(status, "continued");
    },
  );
  await fc.assert(property, { seed, numRuns: 100 * SCALE });
});

Deno.test("a part of a loop's collection that was read out of it changes no more", async () => {
  const start = "{:seen [] :v (vec (repeat 30 {}))}";
  const keeping = (value) => `(let [seen ${value}] (update c :seen conj seen))`;
  for (
    const step of [
      keeping("(c :a)"),
      keeping("(peek (:v c))"),
      keeping("(nth (:v c) 29)"),
      keeping("(:none c (:a c))"),
      "(update-in c [:a :b] (fn [b] (assoc b i b)))",
      `(let [c (assoc-in c [:v (count (:v c))] {})] ${keeping("(:v c)")})`,
      `(loop [j 0 d nil]
         (if (= j 3) d (recur (inc j) (if (= j 1) (assoc c :once i) (assoc c j (:once c))))))`,
    ]
  ) {
    const { status } = await assertSame(`(reduce (fn [c i]
      (let [c (-> c (assoc-in [:a :b :c :n] i) (assoc-in [:v 29 :n] i))] ${step})) ${start} (range 4))`);
    assert.equal(status, "continued");
  }
});

Deno.test("a loop's vector that grew by assoc keeps no item that may still change", () =>
  assertSame(`(loop [v (vec (repeat 30 {})) i 0 old []]
    (if (= i 3)
      old
      (let [v (assoc-in v [0 :n] i) v (assoc v (count v) {}) old (conj old v)]
        (recur v (inc i) old))))`).then(({ status }) => assert.equal(status, "continued")));

Deno.test("a loop's changes fail as the builtins do", async () => {
  const starts = ["{:a 1}", "(vec (range 40))", "(vec (repeat 40 (vec (range 40))))", "nil", "#{}"];
  for (const start of starts) {
    for (const key of ["0", "40", "41", "-1", "1.0", ":a"]) {
      for (
        const step of [
          `(assoc c ${key} i)`,
          `(assoc c ${key} i :odd)`,
          `(pop (conj c ${key}))`,
          `(assoc-in c [0 ${key}] i)`,
          `(update c ${key} i)`,
          `(update c ${key} (fn [] 1))`,
          `(update-in c [${key} ${key}] (fnil inc 0))`,
        ]
      ) await assertSame(`(reduce (fn [c i] ${step}) ${start} [1 2 3])`);
    }
  }
});

Deno.test("a chain run in chunks keeps its value, and the order of its effects and errors", async () => {
  const trouble = fc.oneof(
    { weight: 4, arbitrary: fc.constant("x") },
    form(
      (n, event) => `(do (when (= (first (flatten [x])) ${n}) ${event}) x)`,
      fc.constantFrom(0, 700, 2100),
      fc.constantFrom("(println x)", "(tool/t {:x x})", "(inc (str x))", "(return x)", "(fail x)"),
    ),
  );
  const stage = form(
    (shape, x) => shape.replace("X", x),
    fc.constantFrom(
      "(map (fn [x] X))",
      "(mapv (fn [x] (first [X])))",
      "(filter (fn [x] (not= 3 X)))",
      "(remove (fn [x] (= 5 X)))",
      "(filter (fn [x] (nil? X)))",
      "(keep (fn [x] (when (not= 4 x) X)))",
      "(mapcat (fn [x] [X x]))",
    ),
    trouble,
  );
  const feed = fc.constantFrom(
    "(range 2500)",
    "(range 7000 -3 -3)",
    "(rest (vec (range 2500)))",
    "(partition 2 1 (vec (range 2500)))",
    "(partition 3 (vec (range 7000)))",
    "(set (range 2500))",
  );
  const sink = form(
    (shape, x) => shape.replace("X", x),
    fc.constantFrom(
      "vec",
      "(reduce (fn [n x] (if (= x 900) (reduced n) X)))",
      "(reduce (fn [n x] (str X)) (reduced 1))",
      "(reduce conj [])",
      "(reduce (fn [m x] (if (= x 900) (reduced m) (update m (count (str X)) (fnil inc 0)))) {})",
    ),
    trouble,
  );
  const shapes = [
    (feed, links) => `(->> ${feed} ${links.join(" ")})`,
    (feed, links) =>
      `(let [xs ${feed} ${links.map((link) => `xs (->> xs ${link})`).join(" ")}] xs)`,
    (feed, links) => `(mapv (fn [n] (when (= n 40) (->> ${feed} ${links.join(" ")}))) (range 41))`,
  ];
  const stages = fc.array(stage, { maxLength: 3 });
  const property = fc.asyncProperty(
    fc.constantFrom(...shapes),
    feed,
    stages,
    sink,
    async (shape, feed, stages, sink) => void await assertSame(shape(feed, [...stages, sink])),
  );
  await fc.assert(property, { seed, numRuns: 80 * SCALE });
});

Deno.test("of two stages that would return, the earlier does", async () => {
  const chain = `(->> (range n) (map #(if (= % 2900) (return :first) %))
                     (map #(if (= % 5) (return :second) %)))`;
  assert.equal(await show(`(mapv (fn [n] ${chain}) (conj (repeat 40 0) 3000))`), ":first");
});

Deno.test("a long range is reduced within the default heap, but cannot be kept", async () => {
  assert.equal(await show("(reduce + (range 2000000))"), "1999999000000");
  assert.equal(await show("(count (map inc (range 2000000)))"), "error memory_exceeded");
});

Deno.test("a reduction that changes its total in place keeps to the limits", async () => {
  const growing = "(reduce (fn [m i] (assoc m i (str i))) {} (range))";
  assert.equal(await show(growing), "error memory_exceeded");
  const limits = { ...LIMITS, timeoutMs: 60, loopIterations: 10 };
  assert.equal(await show("(reduce #(assoc %1 :a %2) {} (range))", { limits }), "error timeout");
  assert.equal(await show("(reduce + (range 100000000000))", { limits }), "error timeout");
});
