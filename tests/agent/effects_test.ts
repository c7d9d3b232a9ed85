import assert from "node:assert/strict";
import { agent } from "./support.ts";

const missions = { default: { components: [{ library: "cap" }] } };
const outcome = (script, cfg = {}) => agent("run-outcome", cfg, script, { tools: true, missions });
const writes = ({ calls }) => calls.filter((name) => name === "store.put").length;
const MISS = `(tool/store.get {:key "b"})`;

Deno.test("an error after reads and runtime routes can be corrected", async () => {
  const run = await outcome([
    `(tool/store.get {:key "a"}) (cap/list) (inc nil)`,
    "(tool/store.put {})",
    "(return 1)",
  ]);
  assert.match(run.told(1), /corrected program/);
  assert.deepEqual([run.value.value, writes(run)], [1, 1]);
});

Deno.test("failing with a read's own error earns another turn", async () => {
  for (const program of [`(fail ${MISS})`, `(let [r ${MISS}] (fail r))`, `(cap/unwrap! ${MISS})`]) {
    const run = await outcome([program, "(return 1)"]);
    assert.match(run.told(1), /provider_error: domain_error/);
    assert.equal(run.value.value, 1);
  }
});

Deno.test("failing with a copy, an earlier error, or after a write gives up", async () => {
  for (
    const program of [
      `(fail (zipmap [:status :kind] ((juxt :status :kind) ${MISS})))`,
      `(let [r ${MISS}] (tool/store.get {:key "a"}) (fail r))`,
      `(tool/store.put {}) (fail ${MISS})`,
      `(fail (tool/store.put {:fails true}))`,
    ]
  ) {
    const run = await outcome([program, "(return 1)"]);
    assert.deepEqual([run.value.kind, run.requests.length], ["model-program-failed", 1], program);
  }
});

Deno.test("refused arguments are explained by the schema, not by their values", async () => {
  const run = await outcome([
    `(fail (tool/store.get {:key "zebra-zebra" :okapi 1}))`,
    "(return 1)",
  ]);
  assert.match(run.told(1), /\/key must satisfy maxLength 8/);
  assert.doesNotMatch(run.told(1), /zebra|okapi/);
});

Deno.test("after a write and an error, the model may read and finish", async () => {
  const run = await outcome([
    "(tool/store.put {}) (inc nil)",
    `(return (:value (tool/store.get {:key "a"})))`,
  ]);
  assert.match(run.told(1), /Do not repeat/);
  assert.deepEqual([run.value.value, writes(run)], [{ n: 1 }, 1]);
});

Deno.test("a write is never sent again after an error, however the model asks", async () => {
  const first = "(tool/store.put {}) (inc nil)";
  for (
    const rest of [
      [first],
      ["(return (tool/store.put {}))"],
      ["(pmap (fn [_] (tool/store.put {})) [1 2])"],
      ["(defn again [] (tool/store.put {}))", "(return (again))"],
    ]
  ) {
    const run = await outcome([first, ...rest, "(return 1)"]);
    assert.deepEqual([run.value.kind, writes(run)], ["non-retryable-evaluation", 1], rest[0]);
  }
});

Deno.test("a write still under way when its program breaks is not sent again", async () => {
  const program = `(pcalls #(tool/store.put {:slow true}) #(inc (tool/store.get {:key "a"})))`;
  const run = await outcome([program, program, "(return 1)"]);
  assert.deepEqual([run.value.kind, writes(run)], ["non-retryable-evaluation", 1]);
});

Deno.test("an error after a write on the last turn is not a turn limit", async () => {
  const run = await outcome(["(tool/store.put {}) (inc nil)"], { max_turns: 1 });
  assert.equal(run.value.kind, "non-retryable-evaluation");
});

Deno.test("a write is not repeated to correct a rejected result", async () => {
  const contract = { type: "object", required: ["n"], properties: { n: { type: "integer" } } };
  const run = await agent(
    "run-result-value",
    {},
    ["(tool/store.put {}) (return 1)", "(tool/store.put {}) (return {:n 1})", "(return {:n 2})"],
    { tools: true, contract },
  );
  assert.deepEqual([run.value, writes(run)], [{ n: 2 }, 1]);
});

Deno.test("programs that succeed may each write", async () => {
  assert.equal(writes(await outcome(["(tool/store.put {})", "(return (tool/store.put {}))"])), 2);
});

Deno.test("a server's request for input ends the loop even on a read", async () => {
  const run = await outcome(["(fail (tool/store.ask {}))", "(return 1)"]);
  assert.deepEqual([run.value.kind, run.requests.length], ["model-program-failed", 1]);
});

Deno.test("a tool whose schema cannot be checked fails the workflow", async () => {
  const run = await outcome(["(tool/store.odd {})", "(return 1)"]);
  assert.deepEqual([run.stopped.failure_kind, run.requests.length], ["capability-unavailable", 1]);
});
