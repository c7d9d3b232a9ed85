import assert from "node:assert/strict";
import { sleep } from "../support/wait.ts";
import { answer, component, mission, never, run, server, turns, valueOf } from "./support.ts";

const brief = (results) => results.map(({ outcome, kind, value }) => kind ?? `${outcome} ${value}`);

Deno.test("definitions and history commit only on success", async () => {
  const results = await turns([
    "(def x 1) 10",
    `(def x 2) (+ 1 "a")`,
    "(def x 3) (fail 7)",
    "(def y 5) (return 11)",
    "[x y *1 *2]",
  ]);
  assert.deepEqual(
    brief(results),
    ["continued 10", "type_error", "failed 7", "returned 11", "continued 1,5,10,"],
  );
  assert.deepEqual([results[1].details.line, results[1].details.column], [1, 11]);
});

Deno.test("history holds the last three results", async () => {
  const results = await turns(["1", "2", "3", "4", "[*1 *2 *3]"]);
  assert.deepEqual(results.at(-1).value, [4, 3, 2]);
});

Deno.test("what passes a byte limit is rolled back whole", async () => {
  const results = await turns([
    "(def x 1) 1",
    "(def x (vec (range 5000))) 2",
    "(def x 3) (vec (range 5000))",
    `(def x 4) "${"a".repeat(200)}"`,
    "(def x 5) (return inc)",
    "[x *1]",
  ], {
    limits: {
      evaluation_memory_bytes: 2000,
      evaluation_history_bytes: 2000,
      subordinate_source_bytes: 100,
    },
  });
  assert.deepEqual(brief(results.slice(1)), [
    "memory_exceeded",
    "history_exceeded",
    "source_too_large",
    "invalid_result",
    "continued 1,1",
  ]);
  assert.match(results[1].details.message, /evaluation_memory_bytes \(2000\)/);
});

Deno.test("a mission that reaches its own limit leaves the workflow running", async () => {
  const spin = "(loop [n 0] (recur (inc n)))";
  const cases = [
    ["evaluation_timeout_ms", 20, spin],
    ["evaluation_loop_iterations", 50, spin],
    ["evaluation_heap_words", 1000, "(count (mapv str (range 100000)))"],
  ];
  for (const [limit, value, source] of cases) {
    const [first, second] = await turns([source, "1"], { limits: { [limit]: value } });
    assert.deepEqual([first.details.limit, first["retryable?"], second.value], [limit, true, 1]);
  }
});

Deno.test("missions share no definitions, data, code or tools", async () => {
  const missions = [
    mission("a", {
      data: { k: 1 },
      components: [component("w", "(ns w) (defn f [] 2)")],
      providers: ["srv"],
    }),
    mission("b"),
  ];
  const sources = [
    "x",
    "data/k",
    "(w/f)",
    "(tool/srv.echo {})",
    "(tool/kernel-eval {})",
    "data/input",
  ];
  const outcomes = await valueOf(
    `(kernel/eval-source "a" "(def x 1)")
     (for [m ["a" "b"]] (for [s (:sources input)] (= :continued (:outcome (kernel/eval-source m s)))))`,
    { missions, input: { sources }, providers: [server({ "srv.echo": { call: answer } })] },
  );
  assert.deepEqual(outcomes, [[true, true, true, true, false, false], sources.map(() => false)]);
});

Deno.test("an unknown mission is a protocol error that lists the declared ones", async () => {
  const { value, usage } = await run(`(kernel/eval-source "nope" "1")`);
  assert.deepEqual([value.kind, value.reason], ["protocol_error", "unknown_mission"]);
  assert.match(value.details.message, /default/);
  assert.deepEqual([usage.subordinate_evaluations, usage.protocol_errors], [0, 1]);
});

Deno.test("params last for one evaluation, and no function crosses to the workflow", async () => {
  const [given, later, isFunction] = await valueOf(
    `[(kernel/eval-with "default" (program (return data/params)) {:k [1]})
      (kernel/eval-source "default" "data/params")
      (fn? (:value (kernel/eval-source "default" "(fn [] 1)")))]`,
  );
  assert.deepEqual([given.value, later.outcome, isFunction], [
    { k: [1] },
    "evaluation_error",
    false,
  ]);
});

Deno.test("a value crosses whole, with labels for its functions, or not at all", async () => {
  const limits = { terminal_result_bytes: 2000, capability_result_bytes: 2000 };
  const [mixed, large, clash] = await turns(["{:n 1 :f inc}", "(range 1000)", `{1 1 "1" 2}`], {
    limits,
  });
  assert.deepEqual([mixed.value.n, typeof mixed.value.f], [1, "string"]);
  assert.deepEqual([large.kind, clash.kind], ["result_exceeded", "invalid_result"]);
});

Deno.test("prints are bounded, and say when they were cut", async () => {
  const [few, many] = await turns([`(println "a" 1)`, "(dotimes [n 300] (println n))"]);
  assert.deepEqual([few.prints, few["prints_truncated?"]], [["a 1"], undefined]);
  assert.deepEqual([many.prints.length, many["prints_truncated?"]], [128, true]);
});

Deno.test("evaluations hold the lease one at a time, in the order asked", async () => {
  const log = [];
  const step = async ({ n }) => (log.push(n), await sleep(3), log.push(-n), answer({}));
  await valueOf(
    `(pmap #(kernel/eval-with "default" (program (tool/srv.step data/params)) {:n %}) [1 2 3])`,
    {
      providers: [server({ "srv.step": { call: step } })],
    },
  );
  assert.deepEqual(log, [1, -1, 2, -2, 3, -3]);
});

Deno.test("a wait for the lease ends at the admission timeout, and costs no evaluation", async () => {
  const { diagnostic, usage } = await run(
    `(fail (second (pmap #(kernel/eval-source "default" %) ["(tool/srv.hang {})" "1"])))`,
    {
      providers: [server({ "srv.hang": { call: never } })],
      limits: { evaluation_admission_timeout_ms: 10, evaluation_timeout_ms: 100 },
    },
  );
  assert.match(diagnostic.message, /evaluation_admission_timeout_ms \(10\)/);
  assert.equal(usage.subordinate_evaluations, 1);
});

Deno.test("a source check sees definitions and runs nothing", async () => {
  const { value, usage, seen } = await run(
    `(kernel/eval-source "default" "(def x 1)")
     (concat (map #(kernel/check-source "default" %) ["(tool/srv.echo {:x x})" "y"])
             (map #(kernel/check-terminal-source "default" %) ["(return x)" "x"]))`,
    { providers: [server({ "srv.echo": { call: answer } })] },
  );
  assert.deepEqual(
    value.map(({ outcome, diagnostic }) => diagnostic?.kind ?? outcome),
    ["valid", "unbound_var", "valid", "terminal_source_required"],
  );
  assert.deepEqual([usage.subordinate_evaluations, seen.calls.length], [1, 0]);
});

Deno.test("failing with a mission's result shows the mission's own error", async () => {
  const { diagnostic } = await run(`(fail (kernel/eval-source "default" "1\\n(inc :a)"))`);
  assert.equal(diagnostic.code, "explicit_failure");
  assert.deepEqual([diagnostic.terminal.line, diagnostic.terminal.excerpt], [2, "(inc :a)"]);
});
