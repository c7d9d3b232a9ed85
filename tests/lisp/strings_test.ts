import assert from "node:assert/strict";
import * as fc from "fast-check";
import { examples, valueOf } from "./collections_support.ts";
import { assertStopsInTime } from "./deadline.ts";
import { evaluate, show } from "./run.ts";

Deno.test("subs and index-of count graphemes, in long texts too", async () => {
  const piece = fc.constantFrom("a", " ", "é", "e\u0301", "👍🏽", "👩‍👩‍👧", "中", "x".repeat(150));
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { maxLength: 60, size: "max" }),
      fc.nat(400),
      fc.nat(400),
      async (pieces, a, b) => {
        const text = pieces.join("");
        const all = Array.from(new Intl.Segmenter().segment(text), (part) => part.segment);
        const outcome = await evaluate(
          `[(subs data/text ${a} ${b}) (subs data/text ${b}) (str/index-of data/text "中" ${a})]`,
          { data: { text } },
        );
        const index = all.indexOf("中", a);
        assert.deepEqual("value" in outcome && outcome.value, [
          all.slice(a, b).join(""),
          all.slice(b).join(""),
          index < 0 ? null : index,
        ]);
      },
    ),
    { seed: 2, numRuns: 200 },
  );
});

Deno.test("split and replace follow Clojure at the edges", () =>
  examples(String.raw`
  [(str/split "" #",") (str/split "a,b,," #"," -1) (str/split "abc" #"" 2)] => [[""] ["a" "b" "" ""] ["a" "bc"]]
  (str/split-lines "a\r\n\nb\rc\n\n") => ["a" "" "b\rc"]
  [(str/replace "a😀" "" "-") (str/replace "a1" #"(\d)" "$12\\$")] => ["-a-😀-" "a12$"]
  (str/replace "a1" #"\d" (str/re-quote-replacement "$\\")) => "a$\\"
  (str/replace "a1" #"\d" "$") => !runtime_error
  (str/replace "a1" #"\d" count) => !type_error
  (str/includes? ["a"] "a") => !type_error
  (map count [(str/trim "\u2003x") (str/trim "\u00a0x")]) => [1 2]
`));

Deno.test("keywords come from any name with a letter or a digit", () =>
  examples(`
  (map (comp name keyword) ["First Name" "2xx" "a/b"]) => ["First Name" "2xx" "b"]
  (keyword "") => !runtime_error
  (keyword 1) => nil
`));

Deno.test("format follows java.util.Formatter", () =>
  examples(`
  (format "%.2f %.0f %.1e %.3g %g" 9.995 99.5 99999.0 0.00001 100000.0) => "10.00 100 1.0e+05 1.00e-05 100000"
  (format "%(,d|%+08.2f|%#06x|%x|% d" -1234 1.5 255 -1 3) => "(1,234)|+0001.50|0x00ff|ffffffffffffffff| 3"
  (format "%s %<S %d %h %tF" "a" nil "abc" (java.util.Date. 0)) => "a A null 17862 1970-01-01"
  (format "%d %.1f %08f" (/ 6 2) 12345678901234567890 ##-Inf) => "3 12345678901234567890.0 -Infinity"
  (format "%d" 1.5) => !runtime_error
  (format "100%") => !runtime_error
  (format "%s %s" 1) => !runtime_error
`));

Deno.test("JSON text reads back to the value it was written from", async () => {
  await fc.assert(
    fc.asyncProperty(fc.json({ stringUnit: "binary" }), async (text) => {
      const source = "(let [v (json/parse-string data/text)] (json/generate-string v))";
      const outcome = await evaluate(source, { data: { text } });
      assert.deepEqual(JSON.parse(String("value" in outcome && outcome.value)), JSON.parse(text));
    }),
    { seed: 3, numRuns: 200 },
  );
});

Deno.test("JSON keeps numbers exact and refuses to merge keys", () =>
  examples(String.raw`
  (json/generate-string [1.0 9007199254740993 {2 {}}]) => "[1.0,9007199254740993,{\"2\":{}}]"
  (json/parse-lines "\ufeff1\r\nplain\r\n[2]") => [1 nil [2]]
  (json/generate-string {1 1 "1" 2}) => !type_error
  (json/generate-string {1 1 :1 2}) => !type_error
  (json/generate-string ##NaN) => !type_error
`));

Deno.test("a value with no JSON form is refused with its path", () =>
  examples(String.raw`
  (json/generate-string {"a" [0 {:b :c}]}) => !type_error at ["a" 1 :b]: keyword :c has no JSON form
`));

Deno.test("text that would outgrow the heap is refused before it is made", () =>
  examples(`
  (loop [s "x"] (recur (str s s))) => !memory_exceeded
  (.repeat "abc" 2000000000) => !memory_exceeded
  (format "%999999999d" 1) => !memory_exceeded
  (format (.repeat "%1$999999d" 1000) 1) => !memory_exceeded
  (let [s (.repeat "ab" 100000)] (str/replace s "" s)) => !memory_exceeded
  (let [s (.repeat "ab" 100000)] (str/replace s #"." (fn [_] s))) => !memory_exceeded
  (str/join (.repeat "ab" 100000) (range 100000)) => !memory_exceeded
  (str/split (.repeat "," 4000000) #"," -1) => !memory_exceeded
  (json/generate-string (nth (iterate #(vector % %) (.repeat "a" 999)) 60)) => !memory_exceeded
`));

Deno.test("large text that fits the heap is not refused", () =>
  examples(`
  (count (str/replace (.repeat "a " 1000000) " " "_")) => 2000000
  (count (reduce #(str %1 %2 ",") "" (range 200000))) => 1288890
  (subs (str (.repeat "abc " 1000000) "👍") 3999999) => " 👍"
`));

Deno.test("a search for a long near match stops at the deadline", async () => {
  const bindings = 's (.repeat "a" 2000000) a (.repeat "a" 500000) part (str a "b" a)';
  await assertStopsInTime(bindings, "(str/includes? s part)");
  await assertStopsInTime(bindings, "(str/last-index-of s part)");
});

Deno.test("parts cut from a long text are those of a plain split", () => {
  const part = fc.string({
    unit: fc.constantFrom("a", "é", "0123456789", "😀"),
    maxLength: 60,
    size: "max",
  });
  const ending = fc.constantFrom(["\n"], ["\r\n"], ["\n", "\r\n"]);
  return fc.assert(
    fc.asyncProperty(fc.array(part, { maxLength: 40 }), ending, async (parts, endings) => {
      const lines = [...parts, "end\r"];
      const text = lines.map((line, i) => i ? endings[i % endings.length] + line : line).join("");
      const source = String.raw`(let [lines (split-lines data/text)]
        [lines (split data/text #"\r?\n") (split (join "--" lines) #"--")])`;
      assert.deepEqual(await valueOf(source, { data: { text } }), [lines, lines, lines]);
    }),
    { seed: 7, numRuns: 100 },
  );
});

Deno.test("replacing in a short text gives what replacing match by match gives", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab-$\\é😀\n"), maxLength: 12 });
  const pattern = fc.constantFrom("a+", "[^a]", "^-|-$", "b*", "(?<!b)", "(a)|.b", "\\B", "😀");
  return fc.assert(
    fc.asyncProperty(text, pattern, text, async (s, pattern, by) => {
      const source = `(let [re (re-pattern data/pattern) by (constantly data/by)]
        [[(replace data/s re (re-quote-replacement data/by)) (replace data/s "a-" data/by)]
         [(replace data/s re by) (replace data/s #"a-" by)]])`;
      const [quick, slow] = await valueOf(source, { data: { s, pattern, by } });
      assert.deepEqual(quick, slow);
    }),
    { seed: 8, numRuns: 300 },
  );
});

Deno.test("JSON with a number out of range is an error, and text that looks like it is nil", async () => {
  assert.equal(await show('(json/parse-string "[1e999]")'), "error memory_exceeded");
  assert.equal(await show('(map json/parse-string ["550e8400" "[550e8400] up"])'), "[nil nil]");
});
