import assert from "node:assert/strict";
import { exitStatus } from "../../lib/config/mod.ts";
import { agent, failure, workflow } from "./support.ts";

for (
  const [step, reason, remedy] of [
    ["1", "intermediate_result", /max_turns.*less work/],
    ["(inc nil)", "evaluation_error", /max_turns.*simplify/],
    [{ content: "Done." }, "protocol_error", /call tools.*max_tokens/],
  ]
) {
  Deno.test(`running out of turns on ${reason} names the limit and a fitting remedy`, async () => {
    const { diagnostic, stopped, requests } = await agent("run", { max_turns: 2 }, ["1", step]);
    assert.deepEqual([diagnostic.code, exitStatus(diagnostic)], ["turn_limit_exceeded", 6]);
    assert.match(diagnostic.message, /max_turns \(2\)/);
    assert.match(diagnostic.terminal.remedy, remedy);
    assert.equal(requests.length, 2);
    assert.partialDeepStrictEqual(stopped, {
      failure_kind: "turn-limit",
      limit: "agent_turns",
      limit_value: 2,
      limit_reason: reason,
    });
    const { value } = await agent("run-outcome", { max_turns: 1 }, [step]);
    assert.deepEqual(value, {
      status: "subject-failure",
      kind: "turn-limit",
      error: { ok: false, kind: "turn-limit", reason: reason.replace("_", "-") },
    });
  });
}

Deno.test("a program that gives up ends the loop, and its reason stays out of the trace", async () => {
  const script = ['(fail "zebra")', "(return 1)"];
  const { value } = await agent("run-outcome", {}, script);
  assert.deepEqual([value.kind, value.error.reason], ["model-program-failed", "zebra"]);
  const { diagnostic, trace, stopped } = await agent("run-value", {}, script);
  assert.equal(diagnostic.code, "explicit_failure");
  assert.match(diagnostic.terminal.detail, /zebra/);
  assert.doesNotMatch(diagnostic.message + trace, /zebra/);
  assert.equal(stopped.failure_kind, "model-program-failed");
});

Deno.test("a bad option is named before any model call, without its content", async () => {
  for (
    const [cfg, message] of [
      [{ max_turns: 0 }, /max_turns .* 1 to 128, not 0/],
      [{ max_turns: 129 }, /not 129/],
      [{ max_turns: "zebra" }, /max_turns .* type string$/],
      [{ max_turns: 1.5 }, /type float$/],
      [{ max_turns: false }, /type boolean$/],
      [{ max_program_chars: 1_000_001 }, /max_program_chars .* 1 to 1000000/],
      [{ max_observation_chars: 65_537 }, /max_observation_chars .* 1 to 65536/],
      [{ max_transcript_chars: -1 }, /max_transcript_chars .* not -1/],
      [{ consolidate_at_turns_remaining: 5 }, /consolidate.* 1 to 4/],
      [{ mission: "" }, /mission must not be empty/],
      [{ zebra: 1 }, /option that it does not have/],
      [{ result_envelope: false }, /option that it does not have/],
    ]
  ) {
    const { diagnostic, calls } = await agent("run-outcome", cfg, ["(return 1)"]);
    assert.equal(diagnostic.code, "invalid_agent_config");
    assert.match(diagnostic.message, message);
    assert.doesNotMatch(diagnostic.message, /zebra/);
    assert.deepEqual(calls, []);
  }
  const { diagnostic } = await agent("run", { max_turn: 2 }, []);
  assert.equal(diagnostic.terminal.remedy, "Did you mean max_turns?");
});

Deno.test("a nil option takes its default", async () => {
  const run = await agent("run-value", { max_turns: null, max_program_chars: null }, [
    "(return 1)",
  ]);
  assert.match(run.told(0), /Turns remaining: 4/);
});

Deno.test("a request over max_transcript_chars is not sent, and no turn is dropped", async () => {
  const script = ["1", "(return 1)"];
  const size = JSON.stringify((await agent("run", {}, script)).requests[1]).length;
  assert.ok((await agent("run", { max_transcript_chars: size }, script)).ok);
  const run = await agent("run-outcome", { max_transcript_chars: size - 1 }, script);
  assert.equal(run.diagnostic.code, "runtime_limit_exceeded");
  assert.ok(run.diagnostic.message.includes(`max_transcript_chars (${size - 1})`));
  assert.equal(run.requests.length, 1);
  assert.partialDeepStrictEqual(run.stopped, {
    failure_kind: "transcript-limit",
    limit_value: size - 1,
  });
});

Deno.test("a provider's failure keeps its class, also from inside pmap", async () => {
  for (
    const [reason, code] of Object.entries({
      authentication_failed: "llm_authentication_failed",
      payment_required: "llm_payment_required",
      rate_limited: "llm_rate_limited",
      not_found: "llm_model_not_found",
      tool_calling_unsupported: "llm_tool_calling_unsupported",
      invalid_request: "llm_request_invalid",
      denied: "llm_access_denied",
      timeout: "llm_timeout",
      unavailable: "llm_provider_unavailable",
      invalid_result: "llm_provider_failed",
    })
  ) {
    const script = [failure(reason, { hint: "The hint." }), "(return 1)"];
    const run = await workflow(`(pmap #(agent.core/run-value % {}) ["t"])`, script);
    assert.deepEqual([run.diagnostic.code, run.diagnostic.terminal.detail], [code, "The hint."]);
    assert.deepEqual(run.annotations, [{ turn: 0, kind: "provider-error" }]);
  }
});

Deno.test("a replay miss is told apart from an unknown model", async () => {
  const { diagnostic } = await agent("run", {}, [failure("not_found")], { replay: true });
  assert.equal(diagnostic.code, "replay_fixture_missing");
});

Deno.test("a spent call quota is a provider failure", async () => {
  const models = { model: { max_calls: 1 } };
  const { value, annotations } = await agent("run-outcome", {}, ["1"], { models });
  assert.partialDeepStrictEqual(value, {
    status: "provider-failure",
    model: "model",
    error: { kind: "limit_exceeded", reason: "capability_quota" },
  });
  assert.equal(annotations[1].kind, "max-calls");
  for (const options of [{ models }, { limits: { workflow_capability_calls_per_name: 1 } }]) {
    const { diagnostic } = await agent("run", {}, ["1"], options);
    assert.equal(diagnostic.code, "capability_quota_exceeded");
  }
});

Deno.test("a reply cut off before a usable call ends the run at once", async () => {
  const output_limit = { name: "max_tokens", value: 64, bindings: ["configured"] };
  const cut = { content: "Let me", finish_reason: "length" };
  const run = await agent("run-outcome", {}, [{ ...cut, output_limit }, "(return 1)"]);
  const { code, subject, message, terminal } = run.diagnostic;
  assert.deepEqual([code, subject.name], ["model_output_truncated", "model"]);
  assert.match(message, /params\.max_tokens \(64\)/);
  assert.match(terminal.remedy, /params\.max_tokens/);
  const { alias, limit, limit_value, limit_bindings } = run.stopped;
  assert.deepEqual([alias, limit, limit_value], ["model", "max_tokens", 64]);
  assert.deepEqual(limit_bindings, ["configured"]);
  assert.deepEqual([run.requests.length, run.usage.agent_protocol_errors], [1, 0]);
  assert.equal((await agent("run", {}, [cut])).diagnostic.code, "model_output_truncated");
});

Deno.test("running out of evaluations fails the workflow without another model call", async () => {
  const limits = { subordinate_evaluations: 1 };
  const run = await agent("run-outcome", {}, ["1", "2", "(return 3)"], { limits });
  assert.equal(run.diagnostic.code, "runtime_limit_exceeded");
  assert.match(run.diagnostic.message, /subordinate_evaluations \(1\)/);
  assert.deepEqual([run.requests.length, run.stopped.failure_kind], [2, "evaluation-unavailable"]);
});

Deno.test("unusable replies count towards protocol_errors", async () => {
  const run = await agent("run", {}, () => ({ content: "Hi." }), {
    limits: { protocol_errors: 1 },
  });
  assert.match(run.diagnostic.message, /protocol_errors \(1\)/);
  assert.equal(run.requests.length, 2);
});

Deno.test("neither a workflow nor a model can claim one of the loop's endings", async () => {
  const claim = `(tool/kernel-runtime-limit-failure {"agent_turns" 1 "reason" "protocol-error"})`;
  const direct = await workflow(claim).catch((error) => error);
  assert.match(direct.diagnostic.terminal.detail, /shipped agent loop/);
  assert.notEqual(direct.diagnostic.code, "turn_limit_exceeded");
  assert.equal((await agent("run-value", {}, [claim, "(return 1)"])).value, 1);
});

const contract = {
  type: "object",
  required: ["level", "count"],
  properties: {
    level: { type: "string", enum: ["ibex", "lynx"] },
    count: { type: "integer", minimum: 3 },
  },
};

Deno.test("a value that breaks the contract is corrected without echoing values", async () => {
  const script = [
    `(return (zipmap ["count" (str "ze" "bra")] [1 2]))`,
    `(return {:level "yak" :count 3})`,
    `(return {:level :ibex :count 3})`,
  ];
  const run = await agent("run-result-value", {}, script, { contract });
  assert.deepEqual(run.value, { level: "ibex", count: 3 });
  for (const part of [/missing "level"/, /1 undeclared key/, /\/count .*minimum 3/]) {
    assert.match(run.told(1), part);
  }
  assert.match(run.told(2), /\/level .*enum/);
  assert.match(run.requests[0].system, /"level" :string, "count" :int\(minimum 3\)\}$/);
  assert.doesNotMatch(run.requests[0].system + run.told(1) + run.told(2), /zebra|yak|ibex|lynx/);
});

Deno.test("a contract still broken on the last turn is reported through pmap", async () => {
  const body = `(pmap #(agent.core/run-result-value % {"max_turns" 2}) ["t"])`;
  const run = await workflow(body, () => `(return {:level "ibex" :count -777})`, { contract });
  assert.deepEqual([run.diagnostic.code, run.diagnostic.path], [
    "result_contract_failed",
    "/count",
  ]);
  assert.match(run.diagnostic.message, /\(2\).*minimum/);
  assert.doesNotMatch(JSON.stringify(run.diagnostic), /777/);
});

Deno.test("run-value neither shows nor checks the contract", async () => {
  const body = `{:level "ibex" :count (agent.core/run-value "t" {})}`;
  const run = await workflow(body, ["(return 5)"], { contract });
  assert.equal(run.value.count, 5);
  assert.doesNotMatch(run.requests[0].system, /"level"/);
});
