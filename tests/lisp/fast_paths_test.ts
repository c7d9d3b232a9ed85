// Shortcuts that are taken for speed must give what the long way gives.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { canonicalJson } from "../../lib/json/mod.ts";
import { items, print } from "../../lib/lisp/core.ts";
import { toJson } from "../../lib/lisp/mod.ts";
import { valueOf } from "./collections_support.ts";

const RUNS = { seed: 20270102, numRuns: 40 };
const many = (item, maxLength = 400) => fc.array(item, { maxLength, size: "max" });
const printed = async (source, data = {}) => print(await valueOf(source, { data }));

Deno.test("many strings sort by their UTF-16 units, as items and as keys", () => {
  const text = fc.tuple(
    fc.constantFrom("", "user-", "é", "x".repeat(70)),
    fc.string({ unit: fc.constantFrom(..."\0ab\x7f\x80é\uffff😀"), maxLength: 4 }),
  ).map((parts) => parts.join(""));
  return fc.assert(
    fc.asyncProperty(many(text, 900), async (texts) => {
      const both = await valueOf("[(sort data/texts) (vec (set data/texts))]", { data: { texts } });
      assert.deepEqual([...items(both[0], "test")], texts.toSorted());
      assert.deepEqual([...items(both[1], "test")], [...new Set(texts)].sort());
    }),
    RUNS,
  );
});

Deno.test("many numbers sort stably, in both directions", () => {
  const number = fc.oneof(
    fc.integer({ min: -9, max: 9 }),
    fc.maxSafeInteger(),
    fc.double({ noNaN: true, noDefaultInfinity: true }).filter((x) => !Number.isSafeInteger(x)),
  );
  return fc.assert(
    fc.asyncProperty(many(number), fc.constantFrom(1, -1), async (xs, sign) => {
      const source = `(sort-by data/xs ${sign > 0 ? "<" : ">"} (range (count data/xs)))`;
      const expected = xs.map((_, i) => i).sort((a, b) => Math.sign(xs[a] - xs[b]) * sign);
      assert.deepEqual([...items(await valueOf(source, { data: { xs } }), "test")], expected);
    }),
    RUNS,
  );
});

Deno.test("the two zeros sort as equals", async () => {
  const source = "(= (range 200) (sort-by #(if (odd? %) -0.0 0.0) (range 200)))";
  assert.equal(await printed(source), "true");
});

Deno.test("floats among a large map's values are added in the order of their keys", async () => {
  const source = `(let [m (into {2 1.5 1 -1e20 0 1e20} (for [i (range 3 99)] [i 0]))]
    [(reduce + (vals m)) (apply + (vals m)) (reduce + 0 (vals (dissoc m 0 1 2)))])`;
  assert.equal(await printed(source), "[1.5 1.5 0]");
});

Deno.test("rows of several shapes merge as each would alone", () => {
  const key = fc.constantFrom(":a", '"a"', ":b-c", '"b_c"', '"b-c"', ":d", "1", "[1]");
  const map = fc.uniqueArray(key, { maxLength: 5 })
    .map((keys) => `{${keys.map((key, i) => `${key} (+ n ${i})`).join(" ")}}`);
  return fc.assert(
    fc.asyncProperty(map, map, async (left, right) => {
      // Padding makes a map too large for a shared table.
      const source = `(let [left (fn [n] ${left}) right (fn [n] ${right})
                            pad (zipmap (range 100 140) (repeat nil))]
        (for [n [0 10 20]]
          (= (merge (left n) (right (+ n 5)))
             (apply dissoc (merge (merge pad (left n)) (right (+ n 5))) (keys pad)))))`;
      assert.equal(await printed(source), "[true true true]");
    }),
    { ...RUNS, numRuns: 150 },
  );
});

Deno.test("two spellings merged onto a third are both kept, in either order", async () => {
  const source = `[(merge {"a_b" 1} {:a-b 2 :a_b 3}) (merge {"a_b" 1} {:a_b 3 :a-b 2})
                   (merge {:a-b 1} {"a-b" 2 "a_b" 3}) (merge {:a-b 1} {"a_b" 3 "a-b" 2})]`;
  assert.equal(await printed(source), `[${Array(4).fill('{:a-b 2 "a_b" 3}').join(" ")}]`);
});

Deno.test("NaN is one key at any size, and leaves the other keys in order", async () => {
  const source = "[(map #(count (set (repeat % ##NaN))) [2 100]) (vec (set [5 ##NaN 3 4.0]))]";
  assert.equal(await printed(source), "[[1 1] [3 4.0 5 ##NaN]]");
});

Deno.test("a version of a growing map does not see what a sibling added", async () => {
  const source = `(let [base (reduce #(assoc %1 %2 %2) {} (range 50))
                        one (assoc base :a 1 :b 2 :c 3)
                        other (assoc base :c 4)]
    [(map one [:a :b :c]) (map other [:a :b :c]) (map count [base one other])])`;
  assert.equal(await printed(source), "[[1 2 3] [nil nil 4] [50 53 51]]");
});

Deno.test("canonical JSON sorts keys that the engine would list otherwise", () => {
  assert.equal(
    canonicalJson([{ a: { 9: 0, 10: 0 } }, { "😀": 0, "\uffff": 0 }]),
    '[{"a":{"10":0,"9":0}},{"\uffff":0,"😀":0}]',
  );
});

Deno.test("a result is written natively only where that is its canonical text", async () => {
  const key = fc.constantFrom(":a", '"b"', ":c", "9", "10", '"😀"', '"\\uffff"');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("1", "1.0", "1.5", "1e20", "9007199254740993", ":k", "nil"),
      fc.array(tie("value"), { maxLength: 3 }).map((values) => `[${values.join(" ")}]`),
      fc.tuple(fc.uniqueArray(key), tie("value"), fc.constantFrom(0, 40)).map((
        [keys, value, more],
      ) =>
        `(zipmap (concat [${keys.join(" ")}] (map #(str "k" %) (range ${more}))) (repeat ${value}))`
      ),
    ),
  }));
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(value, async (source) => {
      const { ok, json, isPlain } = toJson(await valueOf(source));
      assert.ok(ok);
      assert.equal(canonicalJson(json, isPlain), canonicalJson(json));
      seen.add(isPlain);
    }),
    { ...RUNS, numRuns: 300 },
  );
  assert.equal(seen.size, 2);
});

Deno.test("merge-with adds keys in order where one may stand for another", () => {
  const key = fc.constantFrom(":a-b", '"a-b"', '"a_b"', ":a_b", '"c"', "0", "1");
  const map = fc.uniqueArray(key).map((keys) => `{${keys.map((key, i) => `${key} ${2 ** i}`)}}`);
  return fc.assert(
    fc.asyncProperty(fc.array(map, { minLength: 2, maxLength: 4 }), async (maps) => {
      const by = (f) => printed(`(merge-with ${f} ${maps.join(" ")})`);
      assert.equal(await by("+"), await by("#(+ %1 %2)"));
    }),
    { ...RUNS, numRuns: 400 },
  );
});

Deno.test("a JSON object gives no member that it only inherits", async () => {
  const source = `(for [text ["{}" "{\\"__proto__\\":1,\\"toString\\":2}"]]
    (map (partial get (json/parse-string text)) ["__proto__" :toString "constructor"]))`;
  assert.equal(await printed(source), "[[nil nil nil] [1 2 nil]]");
});

Deno.test("a key that a comparator matches is not taken from another version", async () => {
  const source = `(let [by-p (sorted-set-by #(compare (:p %1) (:p %2)) {:p 1 :id "a"})
                        blind (sorted-map-by #(compare (str/lower-case %1) (str/lower-case %2)))]
    [(conj (disj by-p {:p 1}) {:p 1 :id "b"}) (assoc blind "A" 1) (assoc blind "a" 1)])`;
  assert.equal(await printed(source), '[#{{:id "b" :p 1}} {"A" 1} {"a" 1}]');
});

Deno.test("a map finds integer keys of any size as it grows", () => {
  const key = fc.oneof(fc.integer({ min: -5, max: 3000 }), fc.nat(40), fc.maxSafeInteger());
  return fc.assert(
    fc.asyncProperty(many(key, 900), many(key), async (keys, probes) => {
      const source = "(mapv (zipmap data/keys (range)) (concat data/keys data/probes))";
      const slots = new Map(keys.map((key, i) => [key, i]));
      const found = items(await valueOf(source, { data: { keys, probes } }), "test");
      assert.deepEqual([...found], [...keys, ...probes].map((key) => slots.get(key) ?? null));
    }),
    RUNS,
  );
});
