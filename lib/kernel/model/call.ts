/** A model call: routed to an alias, reserved for, bounded by one deadline, and accounted. */

import type { SelectedProvider } from "../../config/plan.ts";
import { isJsonObject, type Json, type JsonObject, stringifyJson } from "../../json/mod.ts";
import { SchemaError, type Validator } from "../../json/schema/mod.ts";
import type { ToolCall } from "../../lisp/mod.ts";
import { type Admitted, type Answer, malformed, type Refusal, refusal } from "../answer.ts";
import { violationRows } from "../contracts.ts";
import { LLM_REQUEST, type Model } from "../environment.ts";
import {
  abandoned,
  decodeResult,
  encodeArguments,
  exchange,
  quotaRefusal,
  timeLeft,
  validatorOf,
} from "../exchange.ts";
import type { EventData } from "../outcome.ts";
import type { Call, CallResult, ModelUsage, Quote } from "../provider_port.ts";
import type { Scope } from "../scope.ts";
import type { Timer } from "../timeline.ts";
import { budgetRefusal, maxCallsRefusal, modelRefusal, withModelCause } from "./failure.ts";
import { requestProblem } from "./request.ts";
import { tokenUsage } from "./usage.ts";

interface Attempt {
  readonly scope: Scope;
  readonly model: Model;
  readonly call: Call;
  /** The whole call's own deadline, waits included. Replay has none. */
  readonly deadline: Timer | undefined;
  /** The check of a structured answer. */
  readonly validate: Validator | undefined;
}

const FINISH_REASONS = ["stop", "length", "tool_calls", "content_filter", "other"];

/** Checks the request, chooses its model and takes its quotas. */
export function admitModelCall(scope: Scope, call: ToolCall, callId: number): Admitted | Refusal {
  const { run } = scope;
  const args = encodeArguments(scope, LLM_REQUEST, call.args);
  if (!args.ok) return args;
  const { model: named, ...request } = args.json;
  const model = resolve(run.grants.models, named);
  if ("ok" in model) return model;
  const { alias, revision, timeoutMs } = model.provider;
  const problem = requestProblem(request);
  const validate = problem ? malformed(problem) : outputCheck(model.provider, request.schema);
  if (typeof validate === "object") return { ...validate, model: alias };
  const refused = quotaRefusal(scope, LLM_REQUEST) ?? maxCallsRefusal(scope, model.provider);
  if (refused) return { ...refused, model: alias };
  countCall(scope, alias, 1);
  const now = run.timeline.now();
  const deadline = timeoutMs === null ? undefined : run.timeline.timer(callId, now + timeoutMs);
  const outgoing: Call = {
    runId: run.options.runId,
    callId,
    alias,
    name: LLM_REQUEST,
    payload: named === undefined ? args.text : stringifyJson(request),
    deadline: now + Math.min(timeoutMs ?? Infinity, timeLeft(call)),
  };
  return {
    facts: { alias, installation_revision: revision },
    perform: () =>
      perform({ scope, model, call: outgoing, deadline, validate }).then((answer) =>
        answer.ok ? answer : { ...withModelCause(answer, model.provider), model: alias }
      ),
  };
}

function resolve(models: ReadonlyMap<string, Model>, named: Json | undefined): Model | Refusal {
  const found = named === undefined
    ? [...models.values()].find(({ provider }) => provider.model!.default || models.size === 1)
    : typeof named === "string" && models.get(named);
  if (found) return found;
  const aliases = [...models.keys()].sort();
  const message = `model must be one of: ${aliases.join(", ")}`;
  let reason = typeof named === "string" ? "unknown_model_alias" : "invalid_model_alias";
  if (named === undefined) reason = "model_alias_required";
  const model = typeof named === "string" ? named : undefined;
  return { ...refusal("protocol_error", reason, { message, aliases }), model };
}

function outputCheck(provider: SelectedProvider, schema?: Json): Validator | Refusal | undefined {
  if (schema === undefined || schema === null) return undefined;
  if (provider.model!.structuredOutputMode === "unsupported") {
    const message = "a schema needs structured_output_mode on the model's installation";
    return malformed(message, "structured_output_unsupported");
  }
  try {
    return validatorOf(schema, "application");
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    return malformed(`request.schema cannot be used: ${error.message}`);
  }
}

function countCall({ run }: Scope, alias: string, amount: number): void {
  run.calls.workflow.add(LLM_REQUEST, amount);
  run.modelCalls.add(alias, amount);
}

async function perform(attempt: Attempt): Promise<Answer> {
  const { scope, model: { provider, resolvedModel }, call, deadline } = attempt;
  const { budgets, limits } = scope.run;
  const unsent = (refused = modelRefusal(scope, provider, abandoned("unsent"))) => {
    countCall(scope, provider.alias, -1);
    return refused;
  };
  let reserved: Quote | undefined;
  if (provider.source === "llm" && (limits.llm_total_tokens ?? limits.llm_cost_microusd)) {
    const quote = await quoteOf(attempt);
    const answer = quote === undefined
      ? undefined
      : await budgets.reserve(quote, scope.waits, deadline);
    if (!answer) return unsent();
    if ("limit" in answer) return unsent(budgetRefusal(scope, provider, answer));
    reserved = answer;
  }
  const result = await exchange(scope, call, deadline);
  if (!result) {
    if (reserved) budgets.release(reserved);
    return unsent();
  }
  if (reserved) budgets.settle(reserved, result.ok, result.usage);
  const answer = answerOf(attempt, result);
  // An answer that the kernel rejects was still billed.
  const counted = result.ok && !answer.ok
    ? { ...abandoned("unknown"), usage: result.usage }
    : result;
  const { alias, revision } = provider;
  scope.run.accounts.record({ alias, revision, resolvedModel }, counted);
  if (!scope.run.events || !result.usage) return answer;
  return { ...answer, facts: { ...answer.facts, usage: tokenUsage(result.usage) } };
}

/** Null when the call cannot be bounded, and undefined when the wait was given up. */
async function quoteOf(attempt: Attempt): Promise<Quote | null | undefined> {
  const { scope: { run, waits }, model, call, deadline } = attempt;
  const quote = await waits.wait<Quote | null>((settle) => {
    const { port } = run.options.providers!;
    port.quote(call).then(settle, () => settle(null));
    return () => port.cancel(call.runId, call.callId);
  }, deadline);
  return quote && quote.tokens < model.provider.model!.maxTokens! ? null : quote;
}

function answerOf({ scope, model: { provider }, validate }: Attempt, result: CallResult): Answer {
  if (!result.ok) return modelRefusal(scope, provider, result);
  if (!keepsGuarantees(provider, result.usage)) {
    return refusal("provider_error", "llm_usage_unavailable");
  }
  const decoded = decodeResult(scope, LLM_REQUEST, result.payload);
  if (!decoded.ok) return decoded;
  const response = decoded.value;
  if (!isJsonObject(response) || (validate && !isJsonObject(response.structured_output))) {
    const message = `the answer is not ${validate ? "structured output" : "an object"}`;
    return refusal("provider_error", "invalid_result", { message });
  }
  const violations = validate?.(response.structured_output);
  if (violations?.length) {
    return refusal("provider_error", "invalid_result", { violations: violationRows(violations) });
  }
  response.model = provider.alias;
  return { ok: true, value: response, facts: finishFacts(provider, response) };
}

function keepsGuarantees({ model }: SelectedProvider, usage: ModelUsage = {}): boolean {
  const promised = model!.usageGuarantees;
  if (promised?.tokens && (usage.input === undefined || usage.output === undefined)) return false;
  return !promised?.cost_currency || usage.costMicrousd !== undefined;
}

/** A fixture may hold anything, so a replayed answer lends the trace only a word that is known. */
function finishFacts(provider: SelectedProvider, response: JsonObject): EventData | undefined {
  const finish_reason = FINISH_REASONS.find((reason) => reason === response.finish_reason);
  if (!finish_reason) return undefined;
  if (provider.source !== "llm" || !response.output_limit) return { finish_reason };
  return { finish_reason, output_limit: response.output_limit as EventData };
}
