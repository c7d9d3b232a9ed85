import assert from "node:assert/strict";
import { agent, failure, reply, workflow } from "./support.ts";

Deno.test("run ends the workflow with an envelope, or without one when asked", async () => {
  const wrapped = await workflow(`(agent.core/run "t" {}) "unreached"`, ["(return 42)"]);
  assert.deepEqual(wrapped.value, { ok: true, value: 42 });
  assert.equal((await agent("run", { result_envelope: false }, ["(return 42)"])).value, 42);
});

Deno.test("run-value lets its caller go on, and takes an option in any spelling", async () => {
  for (const key of [":max-turns", ":max_turns", '"max_turns"']) {
    const run = await workflow(`(inc (agent.core/run-value "t" {${key} 1}))`, ["(return 1)"]);
    assert.equal(run.value, 2);
    assert.match(run.told(0), /Turns remaining: 1/);
  }
});

Deno.test("run-outcome gives a return, even of nil, as data", async () => {
  const { value } = await agent("run-outcome", {}, ["(return nil)"]);
  assert.deepEqual(value, { status: "returned", value: null });
});

Deno.test("agent.main takes its task and options from the input", async () => {
  const input = { task: "Count.", agent: { max_turns: 2 } };
  const run = await workflow("nil", ["(return [1 2])"], { entry: "agent.main/run", input });
  assert.deepEqual(run.value, [1, 2]);
  assert.equal(run.told(0), "Count.\n\nTurns remaining: 2.");
});

Deno.test("the model gets one strict tool, and the transcript pairs calls with answers", async () => {
  const reasoning = [{ signature: "opaque" }];
  const first = reply("(+ 1 2)", { content: "Let me see.", reasoning });
  const { requests } = await agent("run-value", {}, [first, "(return *1)"]);
  assert.deepEqual(requests[0].tools.map((tool) => tool.function.name), ["run_ptc_lisp"]);
  assert.deepEqual(requests[0].tools[0].function.parameters, {
    type: "object",
    additionalProperties: false,
    required: ["program"],
    properties: { program: { type: "string" } },
  });
  const [task, assistant, tool] = requests[1].messages;
  assert.deepEqual(task, requests[0].messages[0]);
  assert.deepEqual(assistant, { role: "assistant", ...first });
  assert.deepEqual([tool.role, tool.tool_call_id], ["tool", "c1"]);
  assert.equal(requests[1].system, requests[0].system);
});

Deno.test("definitions and history last between turns, and a failed turn keeps neither", async () => {
  const script = ["(def a 1) 10", "(def a 2) (inc nil)", "(return [a *1])"];
  assert.deepEqual((await agent("run-value", {}, script)).value, [1, 10]);
});

Deno.test("every message counts the turns left, and the last ones say to finish", async () => {
  const run = await agent("run-value", { consolidate_at_turns_remaining: 2 }, [
    "1",
    "2",
    "3",
    "(return 4)",
  ]);
  assert.match(run.told(0), /Turns remaining: 4\.$/);
  assert.match(run.told(1), /Turns remaining: 3\.$/);
  assert.match(run.told(2), /Turns remaining: 2\. .*consolidate/);
  assert.match(run.told(3), /Turns remaining: 1\. .*must call return or fail/);
});

Deno.test("equal runs make equal requests", async () => {
  const script = ['(tool/store.get {:key "a"})', "(defn f [] 1) f", "(mapp inc [1])", "(return 1)"];
  const once = async () => (await agent("run-value", {}, script, { tools: true })).requests;
  assert.deepEqual(await once(), await once());
});

const call = (changes) => ({ ...reply("(return 0)").tool_calls[0], ...changes });

for (
  const [name, tool_calls, said] of [
    ["no call", undefined, /no tool call/],
    ["two calls", [call(), call({ id: "c2" })], /several/],
    ["calls that are not a list", "run", /malformed/],
    ["an empty id", [call({ id: "" })], /malformed/],
    ["another tool", [call({ name: "store.get" })], /only tool/],
    ["an extra argument", [call({ args: { program: "1", note: "" } })], /one string/],
    ["a program that is no string", [call({ args: { program: 1 } })], /one string/],
    ["unreadable arguments", [call({ args: {}, args_error: "invalid_json" })], /one string/],
    ["a blank program", [call({ args: { program: " \n" } })], /empty/],
  ]
) {
  Deno.test(`a reply with ${name} runs nothing, and only its words are kept`, async () => {
    const run = await agent("run-value", {}, [
      { content: "x".repeat(3000), tool_calls },
      "(return 1)",
    ]);
    assert.equal(run.value, 1);
    const [, assistant, correction] = run.requests[1].messages;
    assert.deepEqual(assistant, { role: "assistant", content: "x".repeat(2000) });
    assert.equal(correction.role, "user");
    assert.match(correction.content, said);
    assert.deepEqual([run.usage.agent_protocol_errors, run.usage.subordinate_evaluations], [1, 1]);
    assert.deepEqual(run.annotations, [{ turn: 0, kind: "protocol-error" }, {
      turn: 1,
      kind: "tool-call",
    }]);
  });
}

Deno.test("an empty reply leaves no assistant turn", async () => {
  const { requests } = await agent("run-value", {}, [{ content: "" }, "(return 1)"]);
  assert.deepEqual(requests[1].messages.map(({ role }) => role), ["user", "user"]);
});

Deno.test("an oversized program is not run, and its call is answered", async () => {
  const run = await agent("run-value", { max_program_chars: 10 }, ["(return 10)", "(return 1)"]);
  assert.equal(run.value, 1);
  assert.deepEqual(run.requests[1].messages.map(({ role }) => role), ["user", "assistant", "tool"]);
  assert.match(run.told(1), /longer than 10 characters/);
});

Deno.test("a complete call runs even when the reply was cut off", async () => {
  const cut = reply("(return 1)", { finish_reason: "length" });
  assert.equal((await agent("run-value", {}, [cut])).value, 1);
});

Deno.test("a model is chosen by alias or default, and never by fallback", async () => {
  const models = { a: {}, b: { default: true } };
  const outcome = (cfg, options = { models }) => agent("run-outcome", cfg, ["(return 1)"], options);
  assert.deepEqual((await outcome({})).calls, ["b"]);
  assert.deepEqual((await outcome({ model: "a" })).calls, ["a"]);
  for (
    const [run, reason, model] of [
      [await outcome({ model: "c" }), "unknown_model_alias", "c"],
      [await outcome({ model: null }), "invalid_model_alias", undefined],
      [await outcome({}, { models: { a: {}, b: {} } }), "model_alias_required", undefined],
    ]
  ) {
    assert.deepEqual(run.calls, []);
    const { status, error } = run.value;
    assert.deepEqual([status, error.reason, run.value.model], ["provider-failure", reason, model]);
  }
});

Deno.test("a workflow can turn to another model when one fails", async () => {
  const run = await workflow(
    `(let [first (agent.core/run-outcome "t" {})]
       [(:model first) (= :rate_limited (:reason (:error first))) (:retryable? (:error first))
        (agent.core/run-value "t" {"model" "b"})])`,
    [failure("rate_limited", { retryable: true }), "(return 2)"],
    { models: { a: { default: true }, b: {} } },
  );
  assert.deepEqual(run.value, ["a", true, true, 2]);
  assert.equal(run.requests[1].messages.length, 1);
});

Deno.test("programs run in the named mission, and an unknown one fails before any call", async () => {
  const missions = { default: { data: { n: 1 } }, other: { data: { n: 2 } } };
  const script = ["(return data/n)"];
  assert.equal((await agent("run-value", { mission: "other" }, script, { missions })).value, 2);
  assert.equal((await agent("run-value", { mission: null }, script, { missions })).value, 1);
  const unknown = await agent("run-outcome", { mission: "third" }, script, { missions });
  assert.match(unknown.diagnostic.terminal.detail, /default, other/);
  assert.deepEqual(unknown.calls, []);
});

Deno.test("loops under pmap wait for their models together", async () => {
  const { promise, resolve } = Promise.withResolvers();
  let waiting = 0;
  const run = await workflow(
    `(pmap #(agent.core/run-value (str %) {}) [1 2 3])`,
    async (request) => {
      if (++waiting === 3) resolve();
      await promise;
      return `(return ${request.messages[0].content[0]})`;
    },
  );
  assert.deepEqual(run.value, [1, 2, 3]);
});
