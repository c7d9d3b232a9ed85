// `deno task fuzz` runs these for much longer. FUZZ_SCALE multiplies the runs; FUZZ_SEED varies them.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { JsonError, parseJson, stringifyJson, WholeFloat } from "../../lib/json/mod.ts";
import { allBuiltins } from "../../lib/lisp/builtins/mod.ts";
import { compileBundle, preview } from "../../lib/lisp/mod.ts";
import { evaluate } from "./run.ts";

function runs(count) {
  return {
    seed: Number(Deno.env.get("FUZZ_SEED") ?? 20270102),
    numRuns: count * Number(Deno.env.get("FUZZ_SCALE") ?? 1),
  };
}

/** The texts with a few stretches replaced by pieces of `alphabet`. */
function mutated(texts, alphabet) {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...alphabet));
  return fc.tuple(texts, fc.array(edit, { maxLength: 3 })).map(([original, edits]) =>
    edits.reduce((text, [place, removed, added]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + removed);
    }, original)
  );
}

const OPTIONS = {
  limits: { timeoutMs: 20, heapBytes: 1e6 },
  data: { json: { a: [1], b_c: null } },
  callTool: () => Promise.resolve([1]),
};

/** An error that is not typed rejects the evaluation, and a stray JavaScript value cannot print. */
async function assertValueOrTypedError(source) {
  const outcome = await evaluate(source, OPTIONS);
  const text = outcome.status === "error" ? outcome.error.message : preview(outcome.value).text;
  assert.doesNotMatch(text, /undefined|\[object /);
}

const words = (text) => text.trim().split(/\s+/);
const ATOMS = words(`x y f & :a :as :keys :or :let :when :while :>> 1 -2 0.5 "s" nil true % %& *1
  data/d tool/t inc map + get conj reduce first str #"a"`);
const HEADS = words(`def defn defonce fn letfn let loop recur if if-not when cond case condp and or
  do for doseq dotimes -> ->> as-> cond-> some->> if-let when-some when-first quote assert return
  fail program ns require pmap pcalls doc describe println f x map get + range`);
const { form } = fc.letrec((tie) => ({
  forms: fc.array(tie("form"), { maxLength: 4 }).map((forms) => forms.join(" ")),
  form: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...ATOMS),
    fc.tuple(fc.constantFrom(...HEADS), tie("forms")).map(([head, rest]) => `(${head} ${rest})`),
    fc.tuple(fc.constantFrom(...HEADS), tie("form"), tie("form"), tie("forms"))
      .map(([head, name, init, rest]) => `(${head} [${name} ${init}] ${rest})`),
    fc.tuple(fc.constantFrom("[]", "[]", "{}", "#{}", "#()", "'()"), tie("forms"))
      .map(([shell, rest]) => shell.slice(0, -1) + rest + shell.at(-1)),
  ),
}));

Deno.test("random forms give a value or a typed error", () =>
  fc.assert(
    fc.asyncProperty(form, (text) =>
      assertValueOrTypedError(`(let [x [1 2] y {:a 1} f inc] ${text})`)),
    runs(2000),
  ));

Deno.test("the reader takes any text, or says where it is wrong", () => {
  const programs = Deno.readTextFileSync(new URL("cases/lisp-clojure.jsonl", import.meta.url))
    .trim().split("\n").map((line) => JSON.parse(line).source);
  const marks = [..."()[]{}#\"\\'^@~`;:,_%&/.-+ \n\r\0\ufeff\ud83d01eNMxu😀"];
  const noise = fc.string({ unit: fc.constantFrom(...marks) });
  const bundle = compileBundle([]);
  const property = fc.property(
    fc.oneof(noise, mutated(fc.constantFrom(...programs), marks)),
    (text) => {
      const { ok, error } = bundle.check(text);
      assert.ok(ok || error.location.line >= 1 && error.location.column >= 1);
    },
  );
  fc.assert(property, runs(5000));
});

const ARGUMENTS = `nil | true | 0 | 1 | -1 | 2 | 40 | 2.0 | 0.5 | ##NaN | ##Inf | 9007199254740993
  | -99999999999999999999999 | 1e300 | "" | "a" | "a,b" | "12" | "%s" | "é́👍🏽" | "2031-05-01"
  | "__proto__" | :a | :a/b | 'x | [] | [1 2 3] | ["b" nil] | [[:a 1] [:b 2]] | [{:a 1} {"a" 2}] | {}
  | {:a 1 "b" [2]} | data/json | #{} | #{1 :a} | (sorted-map-by > 1 2) | (rest (range 40))
  | (seq (disj (set (range 40)) 3)) | (range) | (reduced 1) | inc | + | identity | (fn [& xs] xs)
  | (map inc) | tool/t | #"a|(b)" | (LocalDate/of 2031 5 1) | (Instant/ofEpochMilli 1)
  | (LocalDateTime/of 2031 5 1 1 2) | (Duration/ofHours 1) | ChronoUnit/DAYS | (ZoneId/of "UTC")
  | (DateTimeFormatter/ofPattern "yyyy")`.split(/\s+\| /);

Deno.test("random calls of every builtin give a value or a typed error", async () => {
  const argument = fc.constantFrom(...ARGUMENTS);
  for (const { name, params, constant } of allBuiltins()) {
    if (constant) continue;
    const counts = params.map((list) => list.split(" ").filter(Boolean).length);
    const args = fc.oneof(
      ...counts.map((count) => fc.array(argument, { minLength: count, maxLength: count })),
      fc.array(argument, { maxLength: 3 }),
    );
    const property = fc.asyncProperty(
      args,
      (given) => assertValueOrTypedError(`(${name} ${given.join(" ")})`),
    );
    const { seed, numRuns } = runs(15);
    await fc.assert(property, { seed: seed + name.length, numRuns });
  }
});

/** What `JSON.parse` makes of the same text: floats and rounded integers, in plain numbers. */
function rounded(value) {
  if (typeof value === "bigint") return Number(value);
  if (value instanceof WholeFloat) return value.value + 0;
  if (typeof value !== "object" || value === null) return value === 0 ? 0 : value;
  if (Array.isArray(value)) return value.map(rounded);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, rounded(item)]));
}

function membersOf(value) {
  if (typeof value !== "object" || value === null) return 0;
  const own = Array.isArray(value) ? 0 : Object.keys(value).length;
  return Object.values(value).reduce((sum, item) => sum + membersOf(item), own);
}

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.json({ maxDepth: 1, stringUnit: "binary" }),
    fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,3}0?)?([eE][+-]?\d{1,3})?$/),
    fc.array(tie("json"), { maxLength: 4 }).map((items) => `[${items.join(", ")}]`),
    fc.array(
      fc.tuple(fc.constantFrom("a", "\\u0061", "b:", "\\\\", "1", "__proto__"), tie("json")),
      {
        maxLength: 3,
      },
    ).map((members) => `{${members.map(([key, item]) => `"${key}":${item}`)}}`),
  ),
}));

Deno.test("JSON is read as JSON.parse reads it, apart from repeated keys and overflow", () => {
  const marks = [...'[]{}",:\\/ \n\t\0\ufeff\ud83d-+.019eEu', "e20", ".0", "null"];
  const property = fc.property(mutated(json, marks), (text) => {
    let expected;
    try {
      expected = JSON.parse(text);
    } catch {
      return assert.throws(() => parseJson(text), JsonError);
    }
    // Here JSON.parse itself may be wrong; see lib/json/escaped_keys.ts.
    fc.pre(!/\\\\[^"]*":/.test(JSON.stringify(expected)));
    const bare = text.replace(/"(\\.|[^"\\])*"/g, "");
    const repeats = bare.split(":").length - 1 > membersOf(expected);
    const overflows = bare.match(/\d[\d.e+-]*/gi)?.some((token) => Number(token) === Infinity);
    if (repeats || overflows) return assert.throws(() => parseJson(text), JsonError);
    const value = parseJson(text);
    assert.deepEqual(rounded(value), rounded(expected));
    assert.deepEqual(parseJson(stringifyJson(value)), value);
  });
  fc.assert(property, runs(5000));
});
