/** Selections and contexts as the provider worker would give them. */

import assert from "node:assert/strict";
import { PtcError, type Warning } from "../../lib/config/diagnostic.ts";
import { effectiveLimits } from "../../lib/config/limits.ts";
import type { LlmInstallation, LlmSelection } from "../../lib/config/plan.ts";
import { check } from "../../providers/llm/mod.ts";
import type { Provider } from "../../providers/provider.ts";

export const KEY = "sk-canary-0123456789";
export const HI = { messages: [{ role: "user", content: "hi" }] };
export const TOOLS = [{
  type: "function",
  function: {
    name: "lookup",
    description: "Finds a row.",
    parameters: { type: "object", properties: { id: { type: "integer" } }, required: ["id"] },
  },
}];

export interface Options extends Partial<LlmInstallation> {
  key?: string;
  limits?: object;
  config?: Partial<LlmSelection["config"]>;
  warnings?: Warning[];
}

/** Acquires a model; every option that is not the harness's own is a key of the installation. */
export async function open(model: string, options: Options = {}): Promise<Provider> {
  const { key = KEY, limits: changes, config, warnings = [], ...declared } = options;
  const ceilings = {
    max_calls: 100,
    max_request_bytes: 1_000_000,
    max_response_bytes: 1_000_000,
    request_timeout_ms: 10_000,
  };
  const installation: LlmInstallation = {
    source: "llm",
    installation_revision: "v1",
    data_class: "normal",
    accepts_data: ["normal"],
    model,
    credential: "key",
    cache: false,
    params: {},
    structured_output_mode: "unsupported",
    usage_guarantees: { tokens: false, cost_currency: null },
    ceilings,
    ...declared,
  };
  const limits = { ...effectiveLimits(), ...changes };
  const max_tokens = Math.min(limits.llm_request_output_tokens, declared.params?.max_tokens ?? 1e6);
  const context = { hostDir: "/", limits, warn: (warning: Warning) => void warnings.push(warning) };
  const checked = await check({
    alias: "m",
    source: "llm",
    destination: "workflow",
    index: 0,
    installation,
    credentials: {},
    config: { default: true, ...ceilings, max_tokens, ...config },
  }, context);
  return checked.acquire({
    ...context,
    signal: new AbortController().signal,
    credential: () => key,
    mask: (text) => text.replaceAll(key, "***"),
    launch: () => assert.fail("a model starts no process"),
  });
}

export function callOf(request: unknown, runId = "run") {
  const payload = typeof request === "string" ? request : JSON.stringify(request);
  return { runId, callId: 1, alias: "m", name: "llm-request", payload, deadline: Date.now() + 9e4 };
}

export const never = new AbortController().signal;

/** The parsed response to a request that must succeed. */
export async function ask(provider: Provider, request: unknown = HI) {
  const result = await provider.call(callOf(request), AbortSignal.timeout(60_000));
  assert(result.ok, JSON.stringify(result));
  return JSON.parse(result.payload);
}

/** The failure of a request that must not succeed. */
export async function askInVain(provider: Provider, request: unknown = HI, signal = never) {
  const result = await provider.call(callOf(request), signal);
  assert(!result.ok, JSON.stringify(result));
  return result;
}

/** The diagnostic that `work` must fail with. */
export async function refusal(work: Promise<unknown>) {
  const error = await work.then(() => assert.fail("it was not refused"), (error) => error);
  if (!(error instanceof PtcError)) throw error;
  return error.diagnostic;
}
