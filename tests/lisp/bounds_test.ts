import assert from "node:assert/strict";
import { compileBundle, preview, retainedSize, toJson } from "../../lib/lisp/mod.ts";
import { evaluate, LIMITS, show } from "./run.ts";

const brief = { limits: { ...LIMITS, timeoutMs: 60 } };
const SHARED = "(reduce (fn [v _] [v v]) [1] (range 60))";
const DEEP = "(reduce (fn [v _] [v]) [] (range 60000))";

async function valueOf(source: string) {
  const outcome = await evaluate(source);
  assert.equal(outcome.status, "continued");
  return outcome.value;
}

for (
  const [name, source] of Object.entries({
    "an endless loop": "(loop [] (recur))",
    "an endless loop in a hot function":
      "(defn f [n] (loop [] (when (pos? n) (recur)))) (mapv f (range -99 2))",
    "exponential recursion": "(defn f [n] (if (< n 2) 1 (+ (f (dec n)) (f (- n 2))))) (f 80)",
    "doseq over an endless sequence": "(doseq [x (range)] x)",
    "comparing heavily shared values": `(= ${SHARED} ${SHARED})`,
    "hashing a heavily shared value": `(conj (set (range 50)) ${SHARED})`,
    "a spinning comparator": "(sorted-set-by (fn [a b] (loop [] (recur))) 1 2)",
    "a spinning pmap": "(pmap (fn [_] (loop [] (recur))) [1 2])",
  })
) {
  Deno.test(`${name} times out`, async () => {
    assert.equal(await show(source, brief), "error timeout");
  });
}

for (
  const [name, source] of Object.entries({
    "endless recursion": "(defn f [n] (inc (f n))) (f 1)",
    "endless recursion through a builtin": "(defn f [n] (mapv f [n])) (f 1)",
    "endless recursion of a large function": `(defn f [n] (f n) ${
      "(rest n) ".repeat(5000)
    }) (f [])`,
    "doubling a string": '(loop [s "x"] (recur (str s s)))',
    "a growing vector": "(loop [v []] (recur (conj v [1 (count v)])))",
    "a growing chain of literals": "(if (seq [1]) (loop [v nil] (recur {:next [v]})) 1)",
    "large parts of values that were let go":
      "(defn f [n] (let [v (:v {:v (vec (range 100000))})] [(f (inc n)) v])) (f 0)",
    "large values that a set gave back": `(def s #{(vec (range 100000))})
      (defn f [s] (let [v (get s (vec (range 100000)))] [(f s) v])) (f s)`,
    "large values under a second name":
      "(defn f [] (let [v (vec (range 100000)) w v] (count v) [(f) w])) (f)",
    "a growing chain of closures": "(loop [f inc] (recur (fn [] (f))))",
    "large vectors held across frames":
      "(defn f [n] (let [v (vec (range 100000))] (+ (f (inc n)) (count v)))) (f 0)",
    "equal large strings held across frames": `(def s (apply str (repeat 100000 "0123456789")))
      (defn f [n] (let [t (str/upper-case s)] (+ (f (inc n)) (count t)))) (f 0)`,
    "equal strings joined to a large one":
      '(let [s (.repeat "ab" 100000)] (mapv (fn [_] (str s "x")) (range 5000)))',
    "equal large integers":
      "(let [x (reduce (fn [x _] (* x x)) 3 (range 17))] (mapv (fn [_] (inc x)) (range 50000)))",
    "a keyword made of a large string": '(keyword (.repeat "ab" 100000))',
    "large values held as arguments": "(defn f [] (vector (vec (range 100000)) (f))) (f)",
    "printing a heavily shared value": `(pr-str ${SHARED})`,
    "printing a deep value": `(pr-str ${DEEP})`,
    "comparing deep values": `(= ${DEEP} ${DEEP})`,
  })
) {
  Deno.test(`${name} ends at the heap limit`, async () => {
    const limits = { ...LIMITS, heapBytes: 3_000_000 };
    assert.equal(await show(source, { limits }), "error memory_exceeded");
  });
}

for (
  const [name, source, printed] of [
    [
      "many short beginnings of long vectors",
      "(count (mapv (fn [_] (take-while #(< % 130) (range 1000))) (range 2000)))",
      "2000",
    ],
    [
      "a set made of many windows",
      "(count (reduce (fn [s [a b]] (conj s (- b a))) #{} (partition 2 1 (vec (range 300000)))))",
      "1",
    ],
    [
      "popping a long vector",
      "(loop [v (vec (range 800000)) n 0] (if (empty? v) n (recur (pop v) (inc n))))",
      "800000",
    ],
    [
      "many maps with the same integer keys",
      "(count (mapv #(zipmap (range 12) (repeat %)) (range 60000)))",
      "60000",
    ],
    ["much garbage", "(reduce + (for [i (range 60)] (count (vec (range 100000)))))", "6000000"],
    [
      "many references to one vector",
      "(let [v (vec (range 100000))] (dotimes [_ 30] (mapv inc v)) (count (mapv (fn [_] v) v)))",
      "100000",
    ],
    [
      "many references to one string",
      `(let [s (apply str (repeat 100000 "abcdefghij")) all (vec (repeat 5000 s))]
         (dotimes [_ 30] (vec (range 100000))) (count all))`,
      "5000",
    ],
    [
      "many references to one short string",
      `(let [all (repeat 600000 "abcdefghij")] (dotimes [_ 30] (range 100000)) (count all))`,
      "600000",
    ],
    [
      "many strings that grow side by side",
      `(->> (range 60000)
            (reduce (fn [m i] (update m (mod i 20) str "0123456789012345678901234567890123456789")) {})
            vals (map count) sum)`,
      "2400000",
    ],
    [
      "large strings in several collections",
      '(let [s (.repeat "a" 17000)] (count (distinct (map #(str s (+ 1000 %)) (range 500)))))',
      "500",
    ],
    [
      "a function of very many steps",
      `(let [${"x (if (rest [1]) (count (for [y [1 2]] y)) 0) ".repeat(500)}] ((fn [] x)))`,
      "2",
    ],
    [
      "a chain of large bindings, each dead after the next",
      `(let [a (range 400000) b (mapv inc a) c (mapv inc b) d (mapv inc c) e (mapv inc d)
             f (mapv inc e)] (count f))`,
      "400000",
    ],
    [
      "deep recursion that ends",
      "(defn f [n] (if (zero? n) 0 (inc (f (dec n))))) (f 15000)",
      "15000",
    ],
  ]
) {
  Deno.test(`${name} fits the default heap`, async () => {
    assert.equal(await show(source), printed);
  });
}

Deno.test("the loop limit counts the jumps of one activation", async () => {
  const options = { limits: { ...LIMITS, loopIterations: 10 } };
  const upTo = (n: number) => `(loop [i 0] (if (< i ${n}) (recur (inc i)) i))`;
  assert.equal(await show(`[${upTo(10)} ${upTo(10)}]`, options), "[10 10]");
  assert.equal(await show(upTo(11), options), "error loop_limit_exceeded");
});

Deno.test("input larger than the heap is refused before the program runs", async () => {
  const data = { text: "x".repeat(11_000_000) };
  assert.equal(await show("1", { data, inputBytes: 11_000_000 }), "error memory_exceeded");
});

Deno.test("spinning evaluations let a small one finish", async () => {
  const controller = new AbortController();
  const spinning = [
    "(loop [] (recur))",
    "(defn f [n] (if (< n 2) 1 (+ (f (dec n)) (f (- n 2))))) (f 80)",
    "(count (filter neg? (map #(reduce + (range %)) (repeat 100000 50000))))",
    "(loop [] (tool/t) (recur))",
  ].map((source) =>
    show(source, { signal: controller.signal, callTool: () => Promise.resolve(1) })
  );
  const callTool = () => new Promise<number>((resolve) => setTimeout(resolve, 1, 41));
  assert.equal(await show("(inc (tool/t))", { callTool }), "42");
  controller.abort();
  assert.deepEqual(new Set(await Promise.all(spinning)), new Set(["error cancelled"]));
});

Deno.test("shared and deep values are sized, previewed and refused as JSON quickly", async () => {
  const shared = await valueOf(SHARED);
  assert.ok(retainedSize([shared]) < 10_000);
  assert.partialDeepStrictEqual(toJson(shared, 100_000), { reason: "too_large" });
  assert.partialDeepStrictEqual(toJson(await valueOf(DEEP)), { reason: "too_deep" });
  const { prints } = await evaluate(`(println ${SHARED} ${DEEP})`);
  assert.ok(prints[0].length <= 8_004);
});

Deno.test("printed output is capped", async () => {
  const { prints } = await evaluate('(dotimes [i 20000] (println "line" i))');
  assert.ok(prints.join("").length < 64_000);
  assert.match(prints.at(-1)!, /omitted/);
});

Deno.test("names of JavaScript's own are ordinary keys and names", async () => {
  const data = { o: JSON.parse('{"__proto__": 1, "next": 2}') };
  const source = `(let [constructor 3 m (assoc data/o "constructor" 4)]
    [(:__proto__ data/o) (:constructor data/o) (get data/o "toString") (:length [1]) (:name inc)
     (:length "abc") constructor (:constructor m) data/valueOf "\${m}\`);throw 1;//"])`;
  assert.equal(await show(source, { data }), '[1 nil nil nil nil nil 3 4 nil "${m}`);throw 1;//"]');
});

Deno.test("compiling stops at its deadline", () => {
  const bundle = compileBundle([]);
  const source = `(let [a 1 ${"b 1 ".repeat(500)}] [${"a ".repeat(500)}])`;
  assert.ok(bundle.check(source).ok);
  const now = performance.now.bind(performance);
  let late = 0;
  performance.now = () => now() + (late += 10_000);
  try {
    assert.equal(bundle.check(source).error?.kind, "timeout");
  } finally {
    performance.now = now;
  }
});

Deno.test("a very long function runs however often it is called, but such a loop is refused", async () => {
  const steps = "(g) ".repeat(600);
  const source =
    `(defn g [] 1) (defn f [x] (+ x (sum [${steps}]))) (reduce (fn [x _] (f x)) 0 (range 120))`;
  assert.equal(await show(source), "72000");
  assert.equal(await show(`(defn g [] 1) (dotimes [_ 2] ${steps})`), "error invalid_form");
});

// These two keys are told apart by :z at once, but ordered by :a, which never ends.
const SLOW_KEYS = `(for [z [1 2]] {:z z :a ${SHARED}})`;

Deno.test("a result whose members take too long to order is refused, and previewed as left out", async () => {
  const value = await valueOf(`(set ${SLOW_KEYS})`);
  assert.equal(toJson(value, 1000).reason, "too_large");
  assert.deepEqual(preview(value), { text: "...", truncated: true });
});

Deno.test("counting a map's unsorted values is bounded, within its evaluation and after", async () => {
  const listing = `(let [big (fn [] (reduce (fn [v _] {:a v :b v}) 1 (range 10)))]
    (vals (zipmap (for [i (range 400)] [(big) (mod (* i 199) 401)]) (range))))`;
  assert.ok(retainedSize([await valueOf(listing)], 1_000_000) > 1_000_000);
  assert.equal(
    await show(`(let [v ${listing}] (loop [] (count v) (recur)))`, brief),
    "error timeout",
  );
});
