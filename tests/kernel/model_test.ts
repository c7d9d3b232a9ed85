import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sleep } from "../support/wait.ts";
import { answer, failure, model, never, run, server, valueOf } from "./support.ts";

const ask = (more = "") =>
  `(tool/llm-request {"messages" [{"role" "user" "content" "hi"}] ${more}})`;
const says = (content, usage) => () => answer({ content }, usage);
const USED = { input: 10, output: 5, costMicrousd: 7 };
const quote = () => ({ tokens: 100, costMicrousd: 50 });

Deno.test("a request goes to its alias, or the default, and never falls back", async () => {
  const body = `(map #(or (:reason %) (:model (:value %)))
    [${ask()} ${ask(`"model" "a"`)} ${ask(`"model" "c"`)} ${ask(`"model" nil`)}])`;
  const [a, b] = [model("a", says("")), model("b", says(""))];
  const rest = ["a", "unknown_model_alias", "invalid_model_alias"];
  assert.deepEqual(await valueOf(body, { providers: [a] }), ["a", ...rest]);
  assert.deepEqual(await valueOf(body, { providers: [a, b] }), ["model_alias_required", ...rest]);
  const { value, seen } = await run(body, {
    providers: [a, model("b", says(""), { default: true })],
  });
  assert.deepEqual(value, ["b", ...rest]);
  assert.equal(seen.calls[0].payload, seen.calls[1].payload);
});

Deno.test("max_calls binds one alias, unless the public quota binds first", async () => {
  const body = `${ask()} (cap/unwrap! ${ask()})`;
  const providers = [model("m", says(""), { maxCalls: 1 })];
  const capped = await run(body, { providers });
  assert.equal(capped.diagnostic.code, "capability_quota_exceeded");
  assert.match(capped.diagnostic.message, /max_calls \(1\)/);
  const quota = await run(body, { providers, limits: { workflow_capability_calls_per_name: 1 } });
  assert.match(quota.diagnostic.message, /workflow_capability_calls_per_name \(1\)/);
});

Deno.test("only the kernel's own envelope gives a failure its class and hint", async () => {
  const providers = [model("m", () => failure("rate_limited", { hint: "slow down" }))];
  const { diagnostic } = await run(`(fail ${ask()})`, { providers });
  assert.deepEqual(
    [diagnostic.code, diagnostic.subject.name, diagnostic.terminal.detail],
    ["llm_rate_limited", "m", "slow down"],
  );
  const forged = await run(`(fail (into {} (seq ${ask()})))`, { providers });
  assert.equal(forged.diagnostic.code, "explicit_failure");
});

Deno.test("a call that outlasts its own deadline is cancelled and retryable", async () => {
  const { value, seen } = await run(ask(), { providers: [model("m", never, { timeoutMs: 20 })] });
  assert.deepEqual(
    [value.kind, value.reason, value["retryable?"], seen.cancelled.length],
    ["timeout", "llm_request_timeout", true, 1],
  );
  const limits = { run_duration_ms: 40 };
  const cut = await run(ask(), { providers: [model("m", never)], limits });
  assert.equal(cut.diagnostic.code, "run_timeout");
});

Deno.test("structured output is checked against the whole schema, and billed either way", async () => {
  const body = ask(
    `"schema" {"type" "object" "properties" {"s" {"type" "string" "pattern" "^a"}}}`,
  );
  const gives = (
    s,
    config,
  ) => [model("m", () => answer({ structured_output: { s } }, USED), config)];
  assert.equal((await valueOf(body, { providers: gives("ab") })).status, "ok");
  const { value, usage } = await run(body, { providers: gives("b") });
  assert.equal(value.reason, "invalid_result");
  assert.deepEqual([usage.llm_usage[0].successful_calls, usage.llm_spend.total_cost.microunits], [
    0,
    7,
  ]);
  const refused = await run(body, {
    providers: gives("a", { structuredOutputMode: "unsupported" }),
  });
  assert.deepEqual([refused.value.status, refused.seen.calls], ["error", []]);
});

Deno.test("usage that was promised and is missing fails the call", async () => {
  const cases = [
    [{ tokens: true, cost_currency: null }, { input: 1 }, "llm_usage_unavailable"],
    [{ tokens: true, cost_currency: "USD" }, { input: 1, output: 1 }, "llm_usage_unavailable"],
    [{ tokens: false, cost_currency: "USD" }, { costMicrousd: 0 }, undefined],
  ];
  for (const [usageGuarantees, usage, code] of cases) {
    const providers = [model("m", says("", usage), { usageGuarantees })];
    assert.equal((await run(`(cap/unwrap! ${ask()})`, { providers })).diagnostic?.code, code);
  }
});

Deno.test("unknown cost is never zero, and accounts do not depend on retained events", async () => {
  const total_cost = { currency: "USD", microunits: 14 };
  const cases = [
    [answer({}, USED), { state: "available", input: 20, output: 10, total_cost }, total_cost],
    [answer({}, { input: 1, output: 1 }), { state: "unpriced", input: 11, output: 6 }],
    [answer({}), { state: "incomplete" }],
    [failure("transport_error"), { state: "incomplete" }],
    [answer({}, { ...USED, input: Number.MAX_SAFE_INTEGER }), { state: "overflow" }, total_cost],
  ];
  for (const [second, spend, cost] of cases) {
    const results = [answer({}, USED), second];
    const { usage } = await run(`${ask()} ${ask()} 1`, {
      providers: [model("m", () => results.shift())],
      limits: { normal_event_count: 3 },
    });
    assert.deepEqual(usage.llm_spend, spend);
    assert.deepEqual([usage.llm_usage[0].calls, usage.llm_usage[0].usage.total_cost], [2, cost]);
    assert.equal(usage.llm_usage_by_model[0].resolved_model, "vendor:m");
  }
});

Deno.test("a call that is blocked only by open reservations waits for them", async () => {
  const slow = () => sleep(2).then(says("", USED));
  const { value, usage } = await run(`(map :status (pmap (fn [_] ${ask()}) (range 6)))`, {
    providers: [model("m", slow, { quote })],
    limits: { llm_total_tokens: 150 },
  });
  assert.deepEqual(value, ["ok", "ok", "ok", "ok", "error", "error"]);
  assert.deepEqual(
    usage.llm_budget.total_tokens,
    { state: "available", limit: 150, reserved: 0, charged: 60, remaining: 90, refused: 2 },
  );
  assert.deepEqual(usage.capability_calls, { "workflow/llm-request": 4 });
});

Deno.test("a refused reservation shows its size, the balance and what shrinks it", async () => {
  const limits = { llm_cost_microusd: 49 };
  const refused = (quote) =>
    run(`(fail ${ask()})`, { providers: [model("m", says("", USED), { quote })], limits });
  const { diagnostic, seen } = await refused(quote);
  assert.equal(diagnostic.code, "runtime_limit_exceeded");
  assert.match(diagnostic.message, /llm_cost_microusd \(49\).* 50 microUSD, with 49 left/);
  assert.match(diagnostic.terminal.remedy, /llm_request_output_tokens/);
  assert.deepEqual(seen.calls, []);
  for (const unsound of [null, { tokens: 9, costMicrousd: null }, { tokens: 0, costMicrousd: 1 }]) {
    assert.match((await refused(() => unsound)).diagnostic.message, /could not be bounded/);
  }
});

Deno.test("a failure is charged in full, an overrun ends all calls, and replay is free", async () => {
  const twice = async (call, config) => {
    const { usage } = await run(`${ask()} ${ask()} 1`, {
      providers: [model("m", call, { quote, ...config })],
      limits: { llm_total_tokens: 1000 },
    });
    const { state, charged, refused } = usage.llm_budget.total_tokens;
    return [state, charged, refused];
  };
  assert.deepEqual(await twice(() => failure("unavailable")), ["incomplete", 200, 0]);
  assert.deepEqual(await twice(says("", { input: 100, output: 1 })), ["overrun", 101, 1]);
  assert.deepEqual(await twice(says("", USED), { source: "llm_replay" }), ["available", 0, 0]);
});

Deno.test("models and tools together stay within live_provider_tasks", async () => {
  let [live, peak] = [0, 0];
  const call = async () => (peak = Math.max(peak, ++live), await sleep(3), live--, answer({}));
  const { usage } = await run(
    `(pcalls (fn [] ${ask()} ${ask()} ${ask()})
             #(kernel/eval-source "default" "(pmap (fn [_] (tool/srv.t {})) (range 6))"))`,
    {
      providers: [model("m", call), server({ "srv.t": { call } })],
      limits: { live_provider_tasks: 2 },
      options: { trace: false },
    },
  );
  assert.deepEqual(usage.capability_calls, { "mission/srv.t": 6, "workflow/llm-request": 3 });
  assert.equal(peak, 2);
});

Deno.test("under any concurrency, failure and timeout the ledgers balance and hold", async () => {
  const plan = fc.record({
    bound: fc.integer({ min: 1, max: 60 }),
    share: fc.integer({ min: 0, max: 100 }),
    delay: fc.integer({ min: 0, max: 3 }),
    ending: fc.constantFrom("ok", "ok", "ok", "error", "no usage", "hang"),
  });
  const setup = fc.record({
    plans: fc.array(plan, { minLength: 1, maxLength: 16 }),
    llm_total_tokens: fc.integer({ min: 1, max: 400 }),
    llm_cost_microusd: fc.integer({ min: 1, max: 800 }),
    live_provider_tasks: fc.integer({ min: 1, max: 8 }),
    workflow_timeout_ms: fc.constantFrom(5, 5000, 5000),
  });
  const holds = fc.asyncProperty(setup, async ({ plans, ...limits }) => {
    // What the provider could bill: a call's bound until it answers with its usage.
    let [exposed, worst] = [0, 0];
    const quote = ({ system }) => ({
      tokens: plans[system].bound,
      costMicrousd: plans[system].bound * 2,
    });
    const delays = [];
    const cancelled = new Set();
    const call = async ({ system }) => {
      const { bound, share, delay, ending } = plans[system];
      worst = Math.max(worst, exposed += bound);
      if (ending === "hang") return never();
      await delays[delays.push(sleep(delay)) - 1];
      if (ending !== "ok") return ending === "error" ? failure("unavailable") : answer({});
      const input = Math.floor(bound * share / 100);
      if (!cancelled.has(system)) exposed -= bound - input;
      return answer({}, { input, output: 0, costMicrousd: input * 2 });
    };
    const { usage, seen, diagnostic } = await run(
      `(count (pmap (fn [i] ${ask(`"system" (str i)`)}) (range ${plans.length})))`,
      {
        providers: [model("m", call, { quote, timeoutMs: 12 })],
        limits,
        options: { trace: false },
        onCancel: ({ payload }) => cancelled.add(JSON.parse(payload).system),
      },
    );
    await Promise.all(delays);
    assert.ok(!diagnostic || diagnostic.message.includes("workflow_timeout_ms"));
    const { total_tokens: tokens, cost } = usage.llm_budget;
    assert.ok(worst <= limits.llm_total_tokens && worst * 2 <= limits.llm_cost_microusd);
    assert.deepEqual([tokens.reserved, tokens.charged], [0, exposed]);
    assert.deepEqual([cost.reserved_microusd, cost.charged_microusd], [0, exposed * 2]);
    assert.equal(tokens.remaining + tokens.charged, tokens.limit);
    assert.equal(usage.llm_usage[0]?.calls ?? 0, seen.calls.length);
  });
  await fc.assert(holds, { seed: 6, numRuns: 100 });
});
