import assert from "node:assert/strict";
import { LispError, print, toJson, toolArguments, type ToolCall } from "../../lib/lisp/mod.ts";
import { compileBundle } from "../../lib/lisp/mod.ts";
import { evaluate, LIMITS, show } from "./run.ts";

async function errorOf(source: string, options = {}) {
  const outcome = await evaluate(source, options);
  assert.equal(outcome.status, "error");
  return outcome.error;
}

const later = <T>(value: T, ms = 0) => new Promise<T>((resolve) => setTimeout(resolve, ms, value));

Deno.test("an error has its place, its byte span and the calls that led to it", async () => {
  const source =
    "\ufeff; é\r\n(defn half [x]\r\n  (/ x nil))\r\n(defn all [xs] (mapv half xs))\r\n(all [1])";
  const { kind, location, calls } = await errorOf(source);
  assert.equal(kind, "type_error");
  assert.partialDeepStrictEqual(location, { line: 3, column: 3, lineText: "  (/ x nil))" });
  const bytes = new TextEncoder().encode(source).slice(location!.startByte, location!.endByte);
  assert.equal(new TextDecoder().decode(bytes), "(/ x nil)");
  assert.deepEqual(calls.map((c) => `${c.name}:${c.location.line}`), [
    "half:3",
    "all:4",
    "program:5",
  ]);
});

Deno.test("an error in a hot function keeps its place", async () => {
  const { location } = await errorOf("(defn f [n] (if (zero? n)\n(inc nil) (f (dec n)))) (f 500)");
  assert.equal(location!.line, 2);
});

Deno.test("unknown names get the nearest known one, and missing forms get advice", async () => {
  const tools = new Set(["search"]);
  for (
    const [source, expected] of [
      ["(fliter odd? [1])", /did you mean filter\?/],
      ["(let [total 1] totl)", /did you mean total\?/],
      ['(str/uper-case "a")', /did you mean str\/upper-case\?/],
      ["(tool/serch {})", /did you mean tool\/search\?/],
      ["(try 1 (catch Exception e 2))", /:status :error/],
      ["(def n (atom 0))", /loop and recur/],
      ["(map when [1])", /special form/],
      ["1/3", /\(\/ 1 3\)/],
    ] as const
  ) assert.match((await errorOf(source, { tools })).message, expected);
});

Deno.test("definitions are offered on success and never change those given", async () => {
  const first = await evaluate("(def rate 2) (defn scale [x] (* x rate))");
  assert.equal(first.status, "continued");
  const { definitions } = first;
  assert.equal(await show("(def rate 10) (scale 3)", { definitions }), "30");
  assert.equal(await show("(def rate 7) (fail 1)", { definitions }), "error explicit_failure");
  assert.equal(await show("(defonce rate 5) (scale 3)", { definitions }), "6");
  assert.equal(await show("(def count (count [1 2])) count"), "2");
});

Deno.test("history and data are read as given", async () => {
  const options = { history: [1, 2], data: { user_id: 7 } };
  assert.equal(await show("[*1 *2 *3 data/user-id data/other]", options), "[2 1 nil 7 nil]");
  const error = await errorOf("data/other", { ...options, strictData: true });
  assert.match(error.message, /data\/other is not granted; available: data\/user_id/);
});

Deno.test("effects in a function that turns hot happen exactly once", async () => {
  const seen: unknown[] = [];
  const callTool = ({ args }: ToolCall) => (seen.push(print(args)), later(1));
  const source = `(def n 0)
    (defn id [x] x)
    (defn f [i] (id i) (when (> i 7) (tool/t {:i i})))
    (defn g [i] (id i) (when (> i 7) (println i)) (when (= i 9) (tool/t {})))
    (defn h [i] (id i) (def n (inc n)) (when (= i 9) (tool/t {})))
    (doseq [each [f g h] i (range -90 10)] (each i)) n`;
  const outcome = await evaluate(source, { callTool });
  assert.deepEqual(seen, ["{:i 8}", "{:i 9}", "{}", "{}"]);
  assert.partialDeepStrictEqual(outcome, { value: 100 });
  assert.deepEqual(outcome.prints, ["8", "9"]);
});

Deno.test("a failed value keeps its identity", async () => {
  const envelope = { status: "error" };
  const outcome = await evaluate("(let [r (tool/t :a 1)] (fail r))", { callTool: () => envelope });
  assert.ok(outcome.status === "failed" && outcome.value === envelope);
});

Deno.test("a host error ends the evaluation uncaught, also through pmap", async () => {
  const stop = new Error("stop");
  for (const callTool of [() => Promise.reject(stop), () => assert.fail(stop)]) {
    await assert.rejects(evaluate("(pmap (fn [_] (tool/t)) [1 2 3])", { callTool }), stop);
  }
  const callTool = () => Promise.reject(new LispError("runtime_error", "no"));
  assert.equal((await errorOf("\n(tool/t)", { callTool })).location!.line, 2);
});

Deno.test("a tool may run another evaluation while it answers", async () => {
  const callTool = async () => await show("(def x 2) (reduce + (range 1000))");
  assert.equal(await show("(def x 1) [x (tool/t) x]", { callTool }), '[1 "499500" 1]');
});

Deno.test("pmap overlaps calls up to its slots, and keeps order in results and prints", async () => {
  let running = 0;
  let most = 0;
  const callTool = async () => {
    most = Math.max(most, ++running);
    await later(null, 4 - running);
    return running--;
  };
  const source = "(def x 0) [(pmap #(do (tool/t) (println %) (def x (+ x %)) x) (range 7)) x]";
  const outcome = await evaluate(source, { callTool, limits: { ...LIMITS, parallelWorkers: 3 } });
  assert.equal(outcome.status, "continued");
  assert.equal(print(outcome.value), "[[0 1 2 3 4 5 6] 0]");
  assert.equal(outcome.prints.join(""), "0123456");
  assert.equal(most, 3);
});

Deno.test("nested pmap shares the slots, and return is refused inside it", async () => {
  assert.equal(await show("(pmap #(count (pmap inc (range %))) [20 30])"), "[20 30]");
  assert.equal(await show("(pmap #(pmap inc [%]) (range 8))"), "error parallel_capacity_exceeded");
  assert.equal(await show("(pmap #(return %) [1])"), "error pmap_error");
});

Deno.test("a wait ends at the deadline or on cancellation, and aborts the open call", async () => {
  const signals: AbortSignal[] = [];
  const callTool = ({ signal }: ToolCall) => (signals.push(signal), new Promise<null>(() => {}));
  const parallel = { callTool, limits: { ...LIMITS, parallelTimeoutMs: 5 } };
  assert.equal((await errorOf("(pcalls #(tool/t))", parallel)).details.limit, "parallel");
  const whole = { callTool, limits: { ...LIMITS, timeoutMs: 50 } };
  assert.equal((await errorOf("(tool/t)", whole)).details.limit, "evaluation");
  const controller = new AbortController();
  const cancelled = errorOf("(tool/t)", { callTool, signal: controller.signal });
  controller.abort();
  assert.equal((await cancelled).kind, "cancelled");
  assert.ok(signals.length > 0 && signals.every((signal) => signal.aborted));
});

Deno.test("programs see the clock that the host serves", async () => {
  assert.equal(await show("(System/currentTimeMillis)", { now: () => 1234 }), "1234");
});

Deno.test("a source is checked without running", () => {
  const { check } = compileBundle([]);
  assert.deepEqual(check("(return (/ 1 0))"), { ok: true, terminal: true });
  assert.deepEqual(check("(def x 1) (return x)"), { ok: true, terminal: false });
  assert.equal(check("(inc y)").ok, false);
  assert.equal(check("(inc y)", { definitions: new Map([["y", 1]]) }).ok, true);
});

Deno.test("values take their JSON form, or are refused with a path", async () => {
  const valueOf = async (source: string) => (await evaluate(source) as { value: null }).value;
  const value = await valueOf('{:page-size #{2 1} 7 :ok "a-b" nil}');
  assert.deepEqual(toJson(value), {
    ok: true,
    json: { "page-size": [1, 2], 7: "ok", "a-b": null },
    isPlain: true,
  });
  assert.partialDeepStrictEqual(toolArguments(value), { json: { page_size: [1, 2], "a-b": null } });
  assert.partialDeepStrictEqual(toJson(await valueOf("{:a [1 inc]}")), { path: ["a", 1] });
  assert.partialDeepStrictEqual(toJson(await valueOf('{:a 1 "a" 2}')), { reason: "key_collision" });
});

for (
  const [source, printed] of [
    [
      "[(+ 9007199254740991 2) (* 0 -1) (+ 0.5 0.5) (* 4294967296 4294967296)]",
      "[9007199254740993 0 1.0 18446744073709551616]",
    ],
    [
      "[(- 1e20 1e20) (inc 1.5) (* 2 0.5) (dec -9007199254740991)]",
      "[0.0 2.5 1.0 -9007199254740992]",
    ],
    ["(loop [a 1 b 2 n 0] (if (< n 3) (recur b a (inc n)) [a b]))", "[2 1]"],
    [
      "(map #(%) (loop [i 0 fs []] (if (< i 3) (recur (inc i) (conj fs (fn [] i))) fs)))",
      "[0 1 2]",
    ],
    ["(for [x (range) :while (< x 5) :when (odd? x) y [x (- x)]] y)", "[1 -1 3 -3]"],
    ["(let [[a b] (iterate inc 5)] [a b])", "[5 6]"],
    ["((fn f ([] (f 3)) ([n & r] (if (pos? n) (recur (dec n) (conj r n)) (count r)))))", "3"],
    ["(let [when inc fn dec] (when (fn 5)))", "5"],
    ['(require \'[clojure.string :as s :refer [reverse]]) (s/join (reverse "ab"))', '"ba"'],
    ["(loop [] (inc (recur)))", "error invalid_form"],
    [`(cond ${"false 1 ".repeat(1000)} :else 2)`, "2"],
    [`${"[".repeat(5000)}`, "error parse_error"],
  ]
) {
  Deno.test(`${source.slice(0, 70)} gives ${printed}`, async () => {
    assert.equal(await show(source), printed);
  });
}

Deno.test("inlined operators agree with the builtins that they stand for", async () => {
  const values = `[0 1 -1 2 7 -7 2147483647 -2147483648 4294967296 9007199254740991 9007199254740993
    0.5 -0.5 2.0 -0.0 1e20 ##Inf ##NaN]`;
  const binary = "+ - * < > <= >= = not= mod rem quot".split(" ").map((name) => [name, "a b"]);
  const unary = "- inc dec zero? pos? neg? even? odd?".split(" ").map((name) => [name, "a"]);
  for (const [name, args] of [...binary, ...unary]) {
    const divisors = /mod|rem|quot/.test(name)
      ? ":when (and (< -1e30 a 1e30) (< 0 (abs b) 1e30))"
      : "";
    const all = (call: string) => show(`(for [a ${values} b ${values} ${divisors}] ${call})`);
    const inlined = await all(`(${name} ${args})`);
    assert.doesNotMatch(inlined, /error/);
    assert.equal(inlined, await all(`(apply ${name} [${args}])`), name);
  }
});

Deno.test("a definition made through clojure.core binds its name", async () => {
  assert.equal(await show("(clojure.core/defn f [] 1) (f)"), "1");
  assert.equal(await show("(clojure.core/defn inc [x] :mine) (inc 1)"), ":mine");
});
