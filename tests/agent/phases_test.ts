import assert from "node:assert/strict";
import { agent } from "./support.ts";

const missions = { look: { data: { clue: 7 } }, judge: { data: { rule: true } } };
const look = { mission: "look", max_turns: 2, instruction: "Look around." };
const judge = { mission: "judge", max_turns: 2, instruction: "Decide." };
const phased = (phases, script, options = {}) =>
  agent("run-phased-result-value", { phases }, script, { missions, ...options });

Deno.test("a return ends an early phase, and the next has its own API and the same transcript", async () => {
  const contract = { type: "object", required: ["n"], properties: { n: { type: "integer" } } };
  const script = ["(return data/clue)", "(return data/clue)", "(return {:n 7})"];
  const run = await phased([look, judge], script, { contract });
  assert.deepEqual(run.value, { n: 7 });
  const [first, second] = run.requests;
  assert.match(run.told(0), /^The task\.\n\nLook around\./);
  assert.match(first.system, /data\/clue/);
  assert.match(second.system, /data\/rule/);
  assert.doesNotMatch(second.system, /data\/clue/);
  assert.deepEqual(second.messages.map(({ role }) => role), ["user", "assistant", "tool", "user"]);
  assert.match(second.messages[2].content, /=> 7/);
  assert.match(run.told(1), /Decide\.\n\nTurns remaining: 2/);
  assert.match(run.told(2), /failed with/);
  assert.deepEqual(run.annotations.at(-1), {
    turn: 2,
    kind: "tool-call",
    phase: 1,
    phase_turn: 1,
    mission: "judge",
  });
});

Deno.test("an early phase that uses its turns hands over, and the last one fails", async () => {
  const run = await phased([look, judge], ["1", { content: "Hm." }, "2", "3"]);
  assert.match(run.told(2), /Decide\./);
  assert.deepEqual([run.diagnostic.code, run.stopped.limit_value], ["turn_limit_exceeded", 4]);
});

Deno.test("a terminal-only phase runs nothing but a single return or fail", async () => {
  const only = [{ ...judge, max_turns: 4, terminal_only: true }];
  const run = await phased(only, [
    "(+ 1 2)",
    "(def a 1) (return a)",
    "(return (mapp 1))",
    "(return 1)",
  ]);
  assert.deepEqual([run.value, run.usage.subordinate_evaluations], [1, 1]);
  assert.match(run.told(1), /Nothing was run/);
  assert.match(run.told(3), /mapp/);
  const { diagnostic } = await phased(only, () => "1");
  assert.equal(diagnostic.code, "turn_limit_exceeded");
  assert.match(diagnostic.message, /single return or fail/);
});

Deno.test("writes stay refused in later phases after a write and an error", async () => {
  const script = ["(tool/store.put {}) (inc nil)", "(return 1)", "(return (tool/store.put {}))"];
  const run = await phased([look, judge], script, { tools: true });
  assert.equal(run.stopped.failure_kind, "non-retryable-evaluation");
  assert.equal(run.calls.filter((name) => name === "store.put").length, 1);
});

Deno.test("invalid phases fail before any model call", async () => {
  for (
    const phases of [
      [],
      Array(9).fill(look),
      [{ ...look, max_turns: 0 }],
      [{ ...look, max_turns: 127 }, judge],
      [{ ...look, mission: "" }],
      [{ ...look, instruction: "" }],
      [{ ...look, terminal_only: true }, judge],
      [{ ...look, terminal: true }],
    ]
  ) {
    const { diagnostic, calls } = await phased(phases, ["(return 1)"]);
    assert.deepEqual(
      [diagnostic.code, calls],
      ["invalid_agent_config", []],
      JSON.stringify(phases),
    );
  }
});

Deno.test("a later phase's unknown mission fails before the first phase acts", async () => {
  const run = await phased([look, { ...judge, mission: "jugde" }], ["(return 1)"]);
  assert.match(run.diagnostic.terminal.detail, /judge, look/);
  assert.deepEqual(run.calls, []);
});
