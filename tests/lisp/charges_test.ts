import assert from "node:assert/strict";
import { allBuiltins, findDeclaration } from "../../lib/lisp/builtins/mod.ts";
import { apply, Native, settle } from "../../lib/lisp/core.ts";
import { timeMethods } from "../../lib/lisp/java/time/methods.ts";
import { timeStatics } from "../../lib/lisp/java/time/statics.ts";
import { machine } from "../../lib/lisp/runtime/machine.ts";
import { valueOf } from "./collections_support.ts";

const INPUTS = Object.entries({
  xs: "(range n)",
  m: "(zipmap (range n) (range))",
  s: "(set (range n))",
  rows: "(map #(hash-map :k %) (range n))",
  pairs: "(map vector (range n) (range))",
  fns: "(repeat n inc)",
  keyed: "{(range n) 0}",
  // A text of its own for each call, since positions in the last ones are remembered.
  text: '(str data/call (.repeat "é́" (* 2 n)))',
  word: '(.repeat "abcd" n)',
  twin: '(.repeat "abcd" n)',
  marks: '(str "a" (.repeat "\u0301" (* 4 n)))',
  blank: '(.repeat "\n" (* 4 n))',
  digits: '(.repeat "0" (* 4 n))',
  huge: '(json/parse-string (.repeat "7" (* 40 n)))',
});

const meter = new Native("meter", {
  params: ["f & args"],
  *stepsAll([f, ...args]) {
    const fuel = machine.fuel;
    machine.fuel = 1e9;
    yield* settle(apply(f, args));
    const used = 1e9 - machine.fuel;
    machine.fuel = fuel;
    return used;
  },
});

/** The fuel that the call `(f args...)` uses, without the making of its arguments. */
function cost(call, n) {
  const used = INPUTS.filter(([name]) => new RegExp(`[ [{]${name}\\b`).test(call));
  const bindings = `n ${n} ${used.flat().join(" ")} meter data/meter`;
  return valueOf(`(let [${bindings}] (meter ${call}))`, {
    data: { meter, call },
    callTool: () => null,
  });
}

const lines = (text) => text.trim().split(/\s*[,\n]\s*/);
const named = (call) => call.replace(/^apply (?=\S+ )/, "").split(" ")[0];

const GROWING = lines(`
  count text, first s, second s, ffirst [s], nfirst [text], last text, nth text n
  last (seq m), rest m, next s, nnext s, vec s, doall text, dorun text, sequence s, cycle s, cons 0 s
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
  get text n, get-in {} xs, contains? xs -1, find keyed xs, last (keys m), last (vals m), entries m, select-keys {} xs
  apply assoc {} xs, assoc-in {} xs 0, apply dissoc {} xs, update keyed xs identity
  update-in {} xs identity, update-keys m {}, update-vals m {}, merge m m, merge-with + m m
  apply disj #{} xs, set/union s s, set/intersection s s, set/difference s s, set/subset? s s
  set/superset? s s, set/select :k s, set/rename-keys {} m, set/map-invert m, set/project rows []
  set/rename rows {}, set/index rows [], set/join rows rows, walk/walk :k :k rows
  walk/postwalk identity xs, walk/prewalk identity xs, walk/postwalk-replace {} xs
  walk/prewalk-replace {} xs, walk/keywordize-keys rows, walk/stringify-keys rows
  tree-seq vector? seq xs, apply comp fns, apply juxt fns, apply partial fns
  apply every-pred fns, apply some-fn fns, apply apply + [xs]
  - huge 1, * huge 3, apply / 1.0 (repeat n 1), inc huge, dec huge, quot huge 3, rem huge 3, mod huge 3
  abs (- huge), apply max xs, apply min xs, apply < xs, apply <= xs, apply > (reverse xs)
  apply >= (reverse xs), = xs (range n), not= word twin, compare xs (range n), char? marks, char marks
  apply bit-and xs, apply bit-or xs, apply bit-xor xs, apply bit-and-not xs
  parse-long digits, parse-double digits, str xs, pr-str m, print-str s, subs text n, str/join xs
  str/blank? blank, str/trim blank, str/triml blank, str/trimr blank, str/trim-newline blank
  str/upper-case word, str/lower-case word, str/capitalize word, str/starts-with? word twin
  str/ends-with? word twin, str/includes? word "x", str/index-of word "x", str/last-index-of word "x"
  str/reverse word, str/split word #"x", str/split-lines word, str/replace word "x" ""
  str/replace-first word #"\\d" "", str/re-quote-replacement word, str/escape word {}, format word
  re-pattern word, re-find #"x" word, re-matches #"\\w*x" word, re-seq #"x" word, re-split #"x" word
  extract "(x)" word, extract-int "(x)" word, json/parse-string (str xs), json/parse-lines blank
  json/generate-string xs, Integer/parseInt digits, Integer/valueOf digits, Long/parseLong digits
  Long/valueOf digits, Double/parseDouble digits, Double/valueOf digits, Float/parseFloat digits
  Character/toUpperCase marks, Character/toLowerCase marks, Character/getNumericValue marks
  Character/isDigit marks, Character/isLetter marks, Character/isLetterOrDigit marks
  Character/isUpperCase marks, Character/isLowerCase marks, Character/isWhitespace marks
  Character/digit marks 10, .substring word 1, .indexOf xs -1, .lastIndexOf word "x"
  .contains word "x", .startsWith word twin, .endsWith word twin, .isBlank blank, .trim blank
  .strip blank, .toUpperCase word, .toLowerCase word, .concat word twin, .repeat "abcd" n
  .replace word "x" "", .replaceAll word "x" "", .replaceFirst word "x" "", .split word "x"
  .matches word "x", .equalsIgnoreCase word twin, .equals xs (range n), .compareTo word twin
  .toString xs, String/valueOf xs, String/join "" (map str xs), String/format word []
  Pattern/compile word, Pattern/quote word
  pmap inc xs, apply pcalls (repeat n vector), println s, prn m, describe m, apropos word
`);

/** Their work is constant, or a fixed limit on their input bounds it. */
const CONSTANT = `
  empty? not-empty peek pop subvec empty key val iterate cat reduced reduced? unreduced completing
  comparator identity complement constantly fnil memoize identical? any? fn? ifn? vector? map? set?
  coll? sequential? seq? associative? counted? indexed? reversible? sorted? seqable? map-entry?
  floor ceil trunc round sqrt pow double int long bigint number? integer? float? ratio? nat-int?
  pos-int? neg-int? zero? pos? neg? even? odd? infinite? NaN? not boolean nil? some? true? false?
  boolean? string? keyword? symbol? regex? type keyword name namespace bit-not bit-shift-left
  bit-shift-right unsigned-bit-shift-right bit-set bit-clear bit-flip bit-test parse-boolean
  dir doc export-meta source Boolean/parseBoolean Double/isNaN Double/isInfinite Double/isFinite
  .length .charAt .isEmpty seq keys vals
`.trim().split(/\s+/);

/** So is that of Java's members on numbers of 64 bits and on dates. */
const isFixedWidth = (builtin) =>
  /^Math\/|^(Integer|Long)\/to/.test(builtin.name) || builtin.constant ||
  [...timeStatics, ...timeMethods].includes(builtin);

Deno.test("every builtin is known either to grow with its input or not to", () => {
  const covered = new Set([...GROWING.map(named), ...CONSTANT].map(findDeclaration));
  const others = allBuiltins().filter((builtin) => !covered.has(builtin) && !isFixedWidth(builtin));
  assert.deepEqual(others.map(({ name }) => name), []);
});

Deno.test("a builtin's charge grows with its input wherever its work does", async () => {
  const flat = [];
  for (const call of GROWING) {
    const [small, large] = [await cost(call, 200), await cost(call, 2000)];
    if (!(large > small * 4)) flat.push(`${call}: ${small}, then ${large}`);
  }
  assert.deepEqual(flat, []);
});

Deno.test("a change inside a loop is not charged for the whole collection", async () => {
  const steps = {
    xs: `(conj c x), (cons x c), (into c [x]), (concat c [x]), (concat [x] c), (assoc c x x)
      (rest c), (pop c), (drop-while nil? c)`,
    m: `(assoc c (- -1 x) x), (update-in c [x] inc), (dissoc c x), (merge c {x 0})
      (merge-with + c {x 1}), (into c [[x 0]]), (dissoc c (first (keys c))), (dissoc c (ffirst c))`,
    s: `(conj c (- x)), (disj c x), (set/union c #{(- x)}), (set/difference c #{x})
      (disj c (first c)), (conj (disj c (first (seq c))) (- x)), (conj (disj c (first c)) (+ x n))`,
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
