/** The routes by which the shipped agent loop, and nothing else, ends a run with a diagnosis. */

import { type Diagnostic, diagnostic, providerSubject } from "../../config/diagnostic.ts";
import { clip, isJsonObject, type Json, member, nearest } from "../../json/mod.ts";
import { isInteger, isVector, typeName, type Value, vectorItems } from "../../lisp/mod.ts";
import { type Answer, ok } from "../answer.ts";
import { contractFailure } from "../contracts.ts";
import type { EventData } from "../outcome.ts";
import type { Run } from "../run.ts";
import type { Scope } from "../scope.ts";
import type { Route, RouteArguments } from "./route.ts";

/** Why the run ends, and what `run-stopped` records of it. */
type Ending = [Diagnostic, EventData];

export const AGENT_ROUTES: Readonly<Record<string, Route>> = {
  "kernel-agent-config-failure": ending(invalidOption),
  "kernel-llm-provider-failure": ending(modelFailure),
  "kernel-result-contract-failure": ending(brokenContract),
  "kernel-runtime-limit-failure": ending(limitReached),
  "kernel-agent-misplaced-option": { reach: "agent", call: misplacedOption },
  "kernel-agent-protocol-error": {
    reach: "agent",
    call(_, { run }) {
      run.countAgentProtocolError();
      return ok(null);
    },
  },
};

/** Stopping the run, unlike `fail`, keeps its cause from inside `pmap` and `pcalls`. */
function ending(explain: (args: RouteArguments, run: Run) => Ending): Route {
  return { reach: "agent", call: (args, { run }) => run.abandon(...explain(args, run)) };
}

/** PtcRunner demands `agent` and ignores what stands beside it, so such an input must still run. */
function misplacedOption({ option, alone }: RouteArguments, { run }: Scope): Answer {
  const message = `the agent option ${option} stands beside task, where it has no effect`;
  const remedy = `Move it under "agent" in the input: "agent": {"${option}": …}.`;
  if (alone) run.abandon(diagnostic("invalid_agent_config", { message, remedy }), INVALID_CONFIG);
  else run.notice ??= `warning: ${message}\n  fix: ${remedy}`;
  return ok(null);
}

const INVALID_CONFIG = { failure_kind: "invalid-agent-config" };

const RULES: Readonly<Record<string, string>> = {
  mission: "must not be empty",
  phases: "must hold 1 to 8 phases, each with a mission, at least one turn and no blank " +
    "instruction, with at most 128 turns in all and terminal_only on the last alone",
};

function invalidOption({ option, value = null, maximum, unknown, known }: RouteArguments): Ending {
  if (typeof unknown === "string" && isVector(known)) {
    const names = vectorItems(known).map(String);
    const meant = nearest(unknown, names);
    return [
      diagnostic("invalid_agent_config", {
        message: "the agent was given an option that it does not have",
        detail: `${JSON.stringify(clip(unknown, 80))} is not an option here.`,
        remedy: meant ? `Did you mean ${meant}?` : `The options are ${names.join(", ")}.`,
      }),
      INVALID_CONFIG,
    ];
  }
  const received = isInteger(value)
    ? clip(String(value), 24)
    : `a value of type ${typeName(value)}`;
  const rule = member(RULES, String(option)) ??
    `must be an integer from 1 to ${maximum}, not ${received}`;
  const message = `the agent option ${option} ${rule}`;
  return [diagnostic("invalid_agent_config", { message }), INVALID_CONFIG];
}

function modelFailure({ error, model, output_limit }: RouteArguments, run: Run): Ending {
  if (error !== undefined) {
    const cause = run.causeOf(error) ?? diagnostic("llm_provider_failed");
    return [cause, { failure_kind: "llm-provider-error" }];
  }
  const alias = run.application.providers.find(({ alias }) => alias === model)?.alias;
  const subject = alias ? providerSubject({ alias }, "execution") : null;
  const cap = outputCap(output_limit);
  return [
    diagnostic("model_output_truncated", { subject, ...cap && adviceOn(cap) }),
    { failure_kind: "model-output-truncated", ...alias && { alias }, ...cap },
  ];
}

type OutputCap = { limit: "max_tokens"; limit_value: number; limit_bindings: string[] };

const CAP_BINDINGS = ["configured", "adapter_default", "model_output_limit"];
const CAP_REMEDIES = {
  configured: ["params.max_tokens", "the host document (ptc-host.json)"],
  adapter_default: ["limits.llm_request_output_tokens", "the manifest (ptc.json)"],
};

/** What is known of the request's `max_tokens`. A replayed response may hold anything here. */
function outputCap(cap: Value | undefined): OutputCap | undefined {
  if (!isJsonObject(cap) || !Number.isSafeInteger(cap.value)) return undefined;
  const { value, bindings } = cap;
  const known = CAP_BINDINGS.filter((name) => Array.isArray(bindings) && bindings.includes(name));
  if (known.length === 0) return undefined;
  return { limit: "max_tokens", limit_value: value as number, limit_bindings: known };
}

function adviceOn({ limit_value: value, limit_bindings }: OutputCap) {
  const bound = Object.entries(CAP_REMEDIES).filter(([name]) => limit_bindings.includes(name));
  if (bound.length === 0) return {};
  return {
    message: "the model's answer was cut off before it held a program, at " +
      `${bound.map(([, [key]]) => key).join(" and ")} (${value})`,
    remedy: `Raise ${bound.map(([, place]) => place.join(" in ")).join(" and ")}.`,
  };
}

function brokenContract({ value, agent_turns }: RouteArguments, run: Run): Ending {
  const contract = run.compiled.resultContract!;
  const violations = contract.validate(value as Json);
  return [
    diagnostic("result_contract_failed", {
      ...contractFailure(contract, violations),
      message: `the agent used its turns (${agent_turns}), and its last result still breaks the ` +
        `result contract's ${violations[0].keyword} rule`,
      remedy: "Say in the task what the result must hold, or raise the agent's max_turns.",
    }),
    { failure_kind: "result-contract" },
  ];
}

const MORE_TURNS = "Raise the agent's max_turns, or";

/** By what the last turn produced: how to say it, and what helps. */
const LAST_TURNS: Readonly<Record<string, readonly [string, string]>> = {
  intermediate_result: ["was still working", `${MORE_TURNS} ask for less work.`],
  evaluation_error: ["ended on a program that failed", `${MORE_TURNS} simplify the task.`],
  protocol_error: [
    "ended without a usable run_ptc_lisp call",
    "Check that the model can call tools, and that max_tokens leaves room for a program.",
  ],
  terminal_source_required: [
    "ended without a single return or fail form",
    "Raise the last phase's max_turns, or drop its terminal_only.",
  ],
};

function limitReached(args: RouteArguments, run: Run): Ending {
  if (args.refusal !== undefined) {
    const cause = run.causeOf(args.refusal) ?? diagnostic("runtime_limit_exceeded");
    return [cause, { failure_kind: "evaluation-unavailable" }];
  }
  if (args.max_transcript_chars === undefined) return outOfTurns(args, run);
  const limit_value = Number(args.max_transcript_chars);
  return [
    diagnostic("runtime_limit_exceeded", {
      message: `the agent's limit max_transcript_chars (${limit_value}) was exceeded`,
      remedy: "Lower the agent's max_observation_chars, or raise its max_transcript_chars " +
        "together with limits.capability_argument_bytes in the manifest (ptc.json).",
    }),
    { failure_kind: "transcript-limit", limit: "max_transcript_chars", limit_value },
  ];
}

function outOfTurns({ agent_turns, reason }: RouteArguments, { lastError }: Run): Ending {
  const limit_value = Number(agent_turns);
  const last = String(reason).replaceAll("-", "_");
  const [how, remedy] = LAST_TURNS[last];
  const detail = last === "evaluation_error" && lastError
    ? `The last program failed with ${lastError.kind}: ${lastError.message}`
    : undefined;
  const message = `the agent used its max_turns (${limit_value}) and ${how}`;
  // The trace's vocabulary has no word for a terminal-only phase.
  const limit_reason = last === "terminal_source_required" ? "turn_limit_exceeded" : last;
  return [
    diagnostic("turn_limit_exceeded", { message, detail, remedy }),
    { failure_kind: "turn-limit", limit: "agent_turns", limit_value, limit_reason },
  ];
}
