/** A call to a provider's tool: checked against its schemas, and never repeatable after a write. */

import { diagnostic, providerSubject } from "../config/diagnostic.ts";
import { type Json, parseJson } from "../json/mod.ts";
import { SchemaError } from "../json/schema/mod.ts";
import { LispError, type ToolCall } from "../lisp/mod.ts";
import { type Admitted, type Answer, type Refusal, refusal } from "./answer.ts";
import { violationRows } from "./contracts.ts";
import type { Capability } from "./environment.ts";
import {
  abandoned,
  decodeResult,
  encodeArguments,
  exchange,
  providerRefusal,
  quotaRefusal,
  timeLeft,
  validatorOf,
} from "./exchange.ts";
import type { Call, CallResult } from "./provider_port.ts";
import type { Scope } from "./scope.ts";

/** Checks the call's arguments and takes its quota. */
export function admitToolCall(scope: Scope, call: ToolCall, callId: number): Admitted | Refusal {
  const { run, environment } = scope;
  const { name } = call;
  const capability = environment.capabilities.get(name)!;
  if (scope.readOnly && capability.description.effect === "write") {
    throw new WriteRefused(name);
  }
  const args = encodeArguments(scope, name, call.args);
  if (!args.ok) return args;
  const refused = argumentRefusal(scope, capability, args.json) ?? quotaRefusal(scope, name);
  if (refused) return refused;
  run.calls[environment.kind].add(name);
  const request: Call = {
    runId: run.options.runId,
    callId,
    alias: capability.provider.alias,
    name,
    payload: args.text,
    deadline: Date.now() + timeLeft(call),
  };
  return { perform: () => perform(scope, capability, request) };
}

/** Ends an evaluation that may only read, before its write is sent. */
export class WriteRefused extends LispError {
  constructor(name: string) {
    super("runtime_error", `tool/${name} writes, and this evaluation may only read`);
  }
}

function argumentRefusal(scope: Scope, capability: Capability, args: Json): Refusal | undefined {
  const compile = (schema: string | null) =>
    schema === null ? null : validatorOf(parseJson(schema), "server");
  const { inputSchema, outputSchema } = capability.description;
  try {
    capability.validators ??= { input: compile(inputSchema), output: compile(outputSchema) };
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    scope.terminal = "input_validation_unavailable";
    const message = `the tool's schema cannot be used: ${error.message}`;
    return refusal("capability_unavailable", scope.terminal, { message });
  }
  const violations = capability.validators.input?.(args);
  if (!violations?.length) return undefined;
  return refusal("protocol_error", "invalid_arguments", { violations: violationRows(violations) });
}

async function perform(scope: Scope, capability: Capability, request: Call): Promise<Answer> {
  const sent = await exchange(scope, request);
  if (!sent) scope.run.calls[scope.environment.kind].add(request.name, -1);
  const result = sent ?? abandoned("unsent");
  const answer = answerOf(scope, capability, result);
  if (capability.description.effect === "read" || (!result.ok && result.dispatch === "unsent")) {
    return answer;
  }
  scope.wrote = true;
  if (answer.ok) return answer;
  // A refusal is a known failure, yet the server may have done part of the write first.
  const refused = !result.ok && result.dispatch === "answered";
  if (!refused) scope.run.unsettledWrite = request.name;
  return { ...answer, retryable: false, indeterminate: !refused };
}

function answerOf(scope: Scope, capability: Capability, result: CallResult): Answer {
  const { provider, description: { name }, validators } = capability;
  if (!result.ok) {
    if (result.reason === "input_required") scope.terminal ??= result.reason;
    if (!result.hint) return providerRefusal(result);
    const cause = diagnostic("explicit_failure", {
      subject: providerSubject(provider, "execution"),
      detail: `tool/${name} answered ${result.kind}/${result.reason}. ${result.hint}`,
    });
    return { ...providerRefusal(result), cause };
  }
  const decoded = decodeResult(scope, name, result.payload);
  const violations = decoded.ok ? validators!.output?.(decoded.value as Json) : undefined;
  if (!violations?.length) return decoded;
  return refusal("provider_error", "invalid_result", { violations: violationRows(violations) });
}
