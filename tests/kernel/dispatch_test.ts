import assert from "node:assert/strict";
import { sleep } from "../support/wait.ts";
import { answer, failure, never, run, server, turns } from "./support.ts";

const N = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const inMission = (source, tools, limits) =>
  run(`(kernel/eval-source "default" (:source input))`, {
    input: { source },
    providers: [server(tools)],
    limits,
  });

Deno.test("arguments that break the schema never reach the provider, nor come back", async () => {
  const { value, seen, usage } = await inMission(
    `[(tool/srv.t {:n "canary"}) (tool/srv.t {:n inc}) (tool/srv.t {:n 1})]`,
    { "srv.t": { call: answer, input: N } },
  );
  const [wrong, notJson, good] = value.value;
  assert.deepEqual([wrong.kind, wrong.details.violations[0].path], ["protocol_error", "/n"]);
  assert.doesNotMatch(JSON.stringify(wrong), /canary/);
  assert.equal(notJson.reason, "invalid_arguments");
  assert.deepEqual(good, { status: "ok", value: { n: 1 } });
  assert.equal(seen.calls.length, 1);
  assert.deepEqual(usage.capability_calls, { "mission/srv.t": 1 });
  assert.deepEqual(usage.capability_refusals, { "mission/protocol_error/invalid_arguments": 2 });
});

Deno.test("a result that breaks its schema is an error, not data", async () => {
  const tools = { "srv.t": { call: () => answer({ n: "canary" }), output: N } };
  const { value } = await inMission("(tool/srv.t {})", tools);
  assert.equal(value.value.reason, "invalid_result");
  assert.doesNotMatch(JSON.stringify(value), /canary/);
});

Deno.test("arguments and results are bounded in bytes", async () => {
  const cases = [
    ["capability_argument_bytes", 16, 0],
    ["capability_result_bytes", 16, 1],
    ["provider_heap_words", 1, 1],
  ];
  for (const [limit, max, calls] of cases) {
    const { value, seen } = await inMission(
      `(:limit (:details (tool/srv.t {:s "ééééé"})))`,
      { "srv.t": { call: answer } },
      { [limit]: max },
    );
    assert.deepEqual([value.value, seen.calls.length], [limit, calls]);
  }
});

Deno.test("quotas hold under pmap, by name and in all", async () => {
  const tool = { call: (args) => sleep(1).then(() => answer(args)) };
  const { value, usage } = await inMission(
    `(map #(frequencies (map (fn [r] (get-in r [:details :limit] "ok")) %))
       [(pmap (fn [_] (tool/srv.a {})) (range 5)) (pmap (fn [_] (tool/srv.b {})) (range 5))])`,
    { "srv.a": tool, "srv.b": tool },
    { mission_capability_calls: 4, mission_capability_calls_per_name: 3 },
  );
  assert.deepEqual(value.value, [
    { ok: 3, mission_capability_calls_per_name: 2 },
    { ok: 1, mission_capability_calls: 4 },
  ]);
  assert.deepEqual(usage.capability_refusals, { "mission/limit_exceeded/capability_quota": 6 });
});

Deno.test("refusals past two classes are counted together", async () => {
  const tools = { "srv.t": { call: ({ reason }) => failure(reason) } };
  const { usage } = await inMission(`(map #(tool/srv.t {:reason %}) ["a" "b" "c" "a" "d"])`, tools);
  assert.deepEqual(
    usage.capability_refusals,
    { "mission/provider_error/a": 2, "mission/provider_error/b": 1, $overflow: 2 },
  );
});

Deno.test("a write that may have been sent is never retryable, and indeterminate unless refused", async () => {
  const cases = [
    ["read", "unknown", undefined, true],
    ["write", "unsent", undefined, true],
    ["write", "unknown", "indeterminate", false],
    ["write", "answered", undefined, false],
  ];
  for (const [effect, dispatch, state, retryable] of cases) {
    const tools = { "srv.t": { effect, call: () => failure("transport_error", { dispatch }) } };
    const { value } = await inMission("(fail (tool/srv.t {}))", tools);
    assert.deepEqual(
      [value.value.mutation_state, value.value["retryable?"], value["retryable?"]],
      [state, retryable, retryable],
    );
  }
});

Deno.test("a write cut off by the deadline is cancelled, and its late answer ignored", async () => {
  let reply;
  const { value, seen } = await run(
    `(mapv #(kernel/eval-source "default" %) ["(def x (tool/srv.put {}))" "(tool/srv.late {})" "x"])`,
    {
      providers: [server({
        "srv.put": { effect: "write", call: () => new Promise((resolve) => reply = resolve) },
        "srv.late": { call: () => (reply(answer(1)), answer(2)) },
      })],
      limits: { evaluation_timeout_ms: 50, live_provider_tasks: 1 },
    },
  );
  const [cut, next, unbound] = value;
  assert.deepEqual([cut.kind, cut["wrote?"], cut["retryable?"]], ["timeout", true, false]);
  assert.deepEqual(seen.cancelled, [seen.calls[0].callId]);
  assert.deepEqual([next.value.value, unbound.kind], [2, "unbound_var"]);
});

Deno.test("an error in one pmap branch cancels the others' calls", async () => {
  const { value, seen } = await inMission(
    `(pcalls #(tool/srv.hang {}) #(inc (tool/srv.t {})))`,
    { "srv.hang": { call: never }, "srv.t": { call: answer } },
  );
  assert.deepEqual([value.outcome, seen.cancelled.length], ["evaluation_error", 1]);
});

Deno.test("a read-only evaluation ends before its write is sent", async () => {
  const { value, seen } = await run(
    `(:value (tool/kernel-eval {:mission "default" :source "(tool/srv.put {})" :read-only true}))`,
    { providers: [server({ "srv.put": { effect: "write", call: answer } })] },
  );
  assert.deepEqual([value.kind, seen.calls.length], ["write_refused", 0]);
});

Deno.test("only the very envelope of the last call counts as a capability failure", async () => {
  const results = await turns([
    "(let [r (tool/srv.bad {})] (fail r))",
    "(fail (into {} (seq (tool/srv.bad {}))))",
    "(let [r (tool/srv.bad {})] (tool/srv.good {}) (fail r))",
  ], {
    providers: [server({ "srv.bad": { call: () => failure("x") }, "srv.good": { call: answer } })],
  });
  assert.deepEqual(results.map((result) => result["capability_failure?"]), [true, false, false]);
});

Deno.test("a provider that rejects, or asks for input, is not worth another try", async () => {
  const [crashed, asked] = await turns(["(tool/srv.crash {})", "(fail (tool/srv.ask {}))"], {
    providers: [server({
      "srv.crash": { call: () => Promise.reject(new Error("canary")) },
      "srv.ask": { call: () => failure("input_required") },
    })],
  });
  assert.deepEqual([crashed.value.reason, crashed.value["retryable?"]], ["exception", false]);
  assert.deepEqual([asked["terminal?"], asked["retryable?"]], [true, false]);
});

Deno.test("a program can list its capabilities and see what it has left", async () => {
  const { value } = await inMission(
    `(tool/srv.t {:n 1})
     (map :value [(tool/cap-list {}) (tool/cap-describe {:name "srv.t"})
                  (tool/runtime-usage {}) (tool/runtime-remaining {})])`,
    { "srv.t": { call: answer, input: N } },
  );
  const [list, described, usage, remaining] = value.value;
  assert.deepEqual(list.map(({ name, effect }) => [name, effect]), [["srv.t", "read"]]);
  assert.deepEqual(described.input_schema, N);
  assert.deepEqual([usage.capability_calls, remaining.capability_calls], [
    { "mission/srv.t": 1 },
    255,
  ]);
});
