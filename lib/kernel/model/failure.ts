/** Each way in which a model call fails: what the program sees, and how the run ends if it gives up. */

import { diagnostic, providerSubject } from "../../config/diagnostic.ts";
import type { DiagnosticCode } from "../../config/diagnostics.ts";
import { limitBreach, WORD_BYTES } from "../../config/limits.ts";
import type { SelectedProvider } from "../../config/plan.ts";
import { isJsonObject, member } from "../../json/mod.ts";
import { preview } from "../../lisp/mod.ts";
import { type Refusal, refusal } from "../answer.ts";
import { LLM_REQUEST } from "../environment.ts";
import { providerRefusal } from "../exchange.ts";
import type { CallFailure } from "../provider_port.ts";
import type { Scope } from "../scope.ts";
import type { BudgetRefusal } from "./budget.ts";

const CODES: Readonly<Record<string, DiagnosticCode>> = {
  authentication_failed: "llm_authentication_failed",
  denied: "llm_access_denied",
  invalid_request: "llm_request_invalid",
  llm_usage_unavailable: "llm_usage_unavailable",
  not_found: "llm_model_not_found",
  payment_required: "llm_payment_required",
  rate_limited: "llm_rate_limited",
  timeout: "llm_timeout",
  tool_calling_unsupported: "llm_tool_calling_unsupported",
  transport_error: "llm_provider_unavailable",
  unavailable: "llm_provider_unavailable",
};

/** The refusal for a provider's failure, or for a call that the kernel gave up on. */
export function modelRefusal(
  { run, waits }: Scope,
  provider: SelectedProvider,
  failure: CallFailure,
): Refusal {
  const refused = providerRefusal(failure);
  if (waits.closed || run.failure) return refused;
  const subject = providerSubject(provider, "execution");
  const { timeoutMs } = provider;
  if (failure.kind === "timeout" && timeoutMs !== null) {
    const breach = limitBreach(
      "llm_request_timeout_ms",
      timeoutMs,
      run.application.installedLimits,
    );
    const details = { limit: "llm_request_timeout_ms", limit_value: timeoutMs };
    const cause = diagnostic("llm_timeout", { ...breach, subject });
    return { ...refusal("timeout", "llm_request_timeout", details), retryable: true, cause };
  }
  if (provider.source === "llm_replay" && failure.reason === "not_found") {
    const hash = isJsonObject(refused.details) && refused.details.request_hash;
    const message = hash && !run.private ? `the fixtures hold no answer to ${hash}` : undefined;
    const cause = diagnostic("replay_fixture_missing", { message, subject, detail: failure.hint });
    return { ...refused, cause };
  }
  if (failure.kind === "limit_exceeded") {
    const { max_response_bytes } = JSON.parse(provider.config);
    const heapBinds = failure.reason === "response_too_large" &&
      run.limits.provider_heap_words * WORD_BYTES < max_response_bytes;
    if (heapBinds || failure.reason === "provider_heap_exceeded") {
      return { ...refused, cause: run.breach("provider_heap_words", undefined, { subject }) };
    }
  }
  return withModelCause(refused, provider, failure.hint);
}

/** Words a breach of the size of a model's request or answer. */
function ceilingBreach({ alias, source, config }: SelectedProvider, reason: string) {
  const answer = source === "llm" ? "max_response_bytes" : "max_result_bytes";
  const key = reason === "request_too_large" ? "max_request_bytes" : answer;
  return {
    message: `the limit ${key} (${JSON.parse(config)[key]}) of the model ${alias} was exceeded`,
    remedy: raiseCeiling(key),
  };
}

function raiseCeiling(key: string): string {
  return `Raise the provider's config.${key} in the manifest (ptc.json), and its ` +
    `ceilings.${key} in the host document (ptc-host.json) if that is lower.`;
}

/** `refused`, with the diagnostic for its class unless it has a more exact one. */
export function withModelCause(
  refused: Refusal,
  provider: SelectedProvider,
  hint?: string,
): Refusal {
  if (refused.cause) return refused;
  const { kind, reason, details } = refused;
  const subject = providerSubject(provider, "execution");
  const detail = hint ?? (details ? preview(details, 600).text : undefined);
  const cause = kind === "limit_exceeded"
    ? diagnostic("runtime_limit_exceeded", { ...ceilingBreach(provider, reason), subject, detail })
    : diagnostic(member(CODES, reason) ?? "llm_provider_failed", { subject, detail });
  return { ...refused, cause };
}

/** The refusal of one more call to the model, if it has had its `max_calls`. */
export function maxCallsRefusal(scope: Scope, provider: SelectedProvider): Refusal | undefined {
  const { alias } = provider;
  const limit_value = provider.model!.maxCalls;
  if (scope.run.modelCalls.get(alias) < limit_value) return undefined;
  scope.reached("max_calls", limit_value, "capability_quota");
  const details = { limit: "max_calls", limit_value, alias, name: LLM_REQUEST };
  const cause = diagnostic("capability_quota_exceeded", {
    message: `the limit max_calls (${limit_value}) of the model ${alias} was exceeded`,
    remedy: raiseCeiling("max_calls"),
    subject: providerSubject(provider, "execution"),
  });
  return { ...refusal("limit_exceeded", "capability_quota", details), cause };
}

/** The refusal of a call whose reservation does not fit a budget. */
export function budgetRefusal(
  scope: Scope,
  provider: SelectedProvider,
  refused: BudgetRefusal,
): Refusal {
  const { limit, limit_value, requested, remaining, overrun } = refused;
  const unit = limit === "llm_total_tokens" ? "tokens" : "microUSD";
  const budget = `${limit} (${limit_value})`;
  let { remedy } = limitBreach(limit, limit_value, scope.run.application.installedLimits);
  let message: string;
  if (overrun) {
    message = `${budget} admits no more calls, as one used more than it had reserved`;
    remedy = "Check that the model honours max_tokens, and that its pricing is right.";
  } else if (requested === null) {
    message = `${budget} refused a call whose use could not be bounded beforehand`;
    remedy = "Give the model's installation its pricing in the host document.";
  } else {
    message = `${budget} refused a reservation of ${requested} ${unit}, with ${remaining} left`;
    remedy += ` Or lower limits.llm_request_output_tokens: each call reserves its input and ${
      provider.model!.maxTokens
    } output tokens.`;
  }
  scope.reached(limit, limit_value);
  const subject = providerSubject(provider, "execution");
  const cause = diagnostic("runtime_limit_exceeded", { message, remedy, subject });
  return { ...refusal("limit_exceeded", limit, { ...refused }), cause };
}
