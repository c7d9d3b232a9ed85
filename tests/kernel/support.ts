import assert from "node:assert/strict";
import { effectiveLimits, installedLimits } from "../../lib/config/limits.ts";
import * as kernel from "../../lib/kernel/mod.ts";

export const component = (id, source, dependencies = []) => (
  { id, file: `${id}.clj`, source, dependencies }
);

export const mission = (name, { components = [], data = {}, providers = [] } = {}) => (
  { name, components, data: JSON.stringify(data), providers }
);

/** An application whose entry evaluates `body`, with `input` bound. */
export function application(body, { limits, libraries = ["cap", "kernel"], ...rest } = {}) {
  return {
    components: [
      component("main", `(ns main)\n(defn run [input]\n${body})\n`, libraries),
      ...libraries.map((library) => ({ library })),
    ],
    entry: "main/run",
    missions: [mission("default", { providers: ["srv"] })],
    contracts: { input: null, result: null },
    limits: effectiveLimits(limits, installedLimits(limits)),
    installedLimits: installedLimits(),
    events: { policy: "normal" },
    labels: {},
    providers: [],
    override: null,
    digests: null,
    ...rest,
  };
}

export const inputOf = (value) => ({
  content: typeof value === "string" ? value : JSON.stringify(value),
  source: { kind: "external_input", name: "input.json" },
  file: "input.json",
});

export const answer = (value, usage) => ({ ok: true, payload: JSON.stringify(value), usage });
export const failure = (reason, more) => (
  { ok: false, kind: "provider_error", reason, retryable: true, dispatch: "unknown", ...more }
);
export const never = () => new Promise(() => {});

const selected = (alias, source, more) => ({
  alias,
  source,
  destination: source === "mcp" ? "mission" : "workflow",
  index: 0,
  revision: "v1",
  dataClass: "normal",
  acceptsData: ["normal"],
  authorizationMode: "none",
  config: "{}",
  timeoutMs: null,
  model: null,
  ...more,
});

const capability = (name, { effect = "read", input, output } = {}) => ({
  name,
  description: null,
  effect,
  modelVisible: true,
  inputSchema: input ? JSON.stringify(input) : null,
  outputSchema: output ? JSON.stringify(output) : null,
});

/** The provider `srv`, whose tools are `{name: {call, effect?, input?, output?}}`. */
export const server = (tools) => ({
  selected: selected("srv", "mcp"),
  capabilities: Object.entries(tools).map(([name, tool]) => capability(name, tool)),
  call: (name, args) => tools[name].call(args),
});

export function model(alias, call, { source = "llm", timeoutMs = 5000, quote, ...config } = {}) {
  const defaults = {
    default: false,
    maxCalls: 100,
    maxTokens: 1,
    usageGuarantees: null,
    structuredOutputMode: "json_schema",
  };
  return {
    selected: selected(alias, source, { timeoutMs, model: { ...defaults, ...config } }),
    capabilities: [capability("llm-request")],
    resolvedModel: source === "llm" ? "vendor:m" : undefined,
    call: (_name, request) => call(request),
    quote,
  };
}

/** The providers behind one port, which remembers what it was asked. */
export function connect(providers, onCancel) {
  const seen = { calls: [], cancelled: [], closed: [] };
  const find = (call) => providers.find(({ selected }) => selected.alias === call.alias);
  const port = {
    quote: (call) => Promise.resolve(find(call).quote?.(JSON.parse(call.payload)) ?? null),
    call(call) {
      seen.calls.push(call);
      return Promise.resolve(find(call).call(call.name, JSON.parse(call.payload)));
    },
    cancel(_runId, callId) {
      seen.cancelled.push(callId);
      onCancel?.(seen.calls.find((call) => call.callId === callId));
    },
    close: (runId) => seen.closed.push(runId),
  };
  const descriptions = providers.map(({ selected: { alias }, capabilities, resolvedModel }) => (
    { alias, capabilities, resolvedModel, acquisition: "{}" }
  ));
  return { port, descriptions, seen };
}

/** Compiles and runs `body`. The outcome gains the parsed `value` and `events`, and `seen`. */
export async function run(body, { providers = [], input = {}, options, onCancel, ...rest } = {}) {
  const compiled = await kernel.compile(
    application(body, { providers: providers.map(({ selected }) => selected), ...rest }),
  );
  const connected = connect(providers, onCancel);
  const outcome = await kernel.run(compiled, kernel.readInput(compiled, inputOf(input)), {
    runId: "run-1",
    providers: connected,
    trace: true,
    ...options,
  });
  return {
    ...outcome,
    value: outcome.ok ? JSON.parse(outcome.result) : undefined,
    events: outcome.trace?.trimEnd().split("\n").map((line) => JSON.parse(line)),
    seen: connected.seen,
  };
}

/** The result of a run that must succeed. */
export async function valueOf(body, setup) {
  const { diagnostic, value } = await run(body, setup);
  assert.equal(diagnostic, undefined);
  return value;
}

/** The results of evaluating each of `sources` in turn in the default mission. */
export const turns = (sources, setup) =>
  valueOf(`(mapv #(kernel/eval-source "default" %) (:sources input))`, {
    input: { sources },
    ...setup,
  });

/** The diagnostic that `work` throws. */
export async function thrown(work) {
  try {
    await work();
  } catch (error) {
    if (error.diagnostic) return error.diagnostic;
    throw error;
  }
  assert.fail("nothing was thrown");
}
