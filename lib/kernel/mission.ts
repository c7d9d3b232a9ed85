/** Evaluating a program in a mission: admission, the evaluation, and its commit or rollback. */

import type { LimitName } from "../config/limits.ts";
import { fitsUtf8, type Json, sha256Hex, stringifyJson, utf8Length } from "../json/mod.ts";
import { LispError, type Outcome, toJson } from "../lisp/mod.ts";
import { WriteRefused } from "./capability.ts";
import { evaluationOptions } from "./dispatch.ts";
import type { Environment, MissionEnvironment } from "./environment.ts";
import { withoutJsonForm } from "./failure.ts";
import type { EventData } from "./outcome.ts";
import type { Run } from "./run.ts";
import { Scope } from "./scope.ts";
import type { Waits } from "./waiting.ts";

/** A program for a mission, or in an interactive session for the workflow. */
export interface ProgramRequest {
  readonly mission: Environment;
  readonly source: string;
  /** What errors call the source. */
  readonly sourceName?: string;
  /** What `data/params` reads. */
  readonly params?: Json;
  /** Whether the JSON form of an ordinary value is wanted, as that of a returned one always is. */
  readonly wantsValue: boolean;
  readonly signal: AbortSignal;
  /** When the caller ends anyway, in milliseconds since the epoch. */
  readonly deadline: number;
  readonly parentId?: string;
}

export interface MissionRequest extends ProgramRequest {
  readonly mission: MissionEnvironment;
  readonly readOnly: boolean;
  /** The caller's, as `signal` is: the evaluation ends when the caller does. */
  readonly waits: Waits;
}

/** An error, with the kernel's own kinds beside the evaluator's, and the limit behind it. */
export interface Fault {
  readonly kind: string;
  readonly error: LispError;
  readonly limit?: LimitName;
}

/** An evaluation that was admitted. After a fault or a `fail`, nothing of it was kept. */
export interface Evaluated {
  readonly scope: Scope;
  readonly outcome: Outcome;
  readonly fault?: Fault;
  /** The JSON form of a successful evaluation's value. */
  readonly json?: Json;
  /** By the clock that programs see, so that a replay gives the same. */
  readonly durationMs: number;
}

/** The limit that kept an evaluation from starting. */
export type Unadmitted = "subordinate_evaluations" | "evaluation_admission_timeout_ms";

/** Waits for the run's one lease, and evaluates. */
export async function evaluateInMission(
  run: Run,
  request: MissionRequest,
): Promise<Evaluated | Unadmitted> {
  const { limits, lease, evaluations } = run;
  const latest = Date.now() + limits.evaluation_admission_timeout_ms;
  const deadline = run.timeline.timer("admission", latest);
  if (!await lease.take(request.waits, deadline)) return "evaluation_admission_timeout_ms";
  try {
    if (request.waits.closed) return "evaluation_admission_timeout_ms";
    if (evaluations.total >= limits.subordinate_evaluations) return "subordinate_evaluations";
    evaluations.add(request.mission.name);
    return await evaluateWithEvents(new Scope(run, request.mission, request.readOnly), request);
  } finally {
    lease.release();
  }
}

/** Evaluates a program that has been admitted, and keeps what it defines if it succeeds. */
export async function evaluateWithEvents(
  scope: Scope,
  request: ProgramRequest,
): Promise<Evaluated> {
  const { run } = scope;
  const { mission, source, parentId } = request;
  const started = performance.now();
  const facts = {
    ...mission.facts,
    evaluation_id: scope.id,
    ...parentId && { parent_evaluation_id: parentId },
  };
  await run.timeline.inOrder(announce(scope, facts, source));
  const began = run.timeline.now();
  const ending = await evaluate(scope, request);
  const { outcome, fault } = ending;
  if (fault?.kind !== "cancelled") run.lastError = fault?.error;
  if (fault?.limit) scope.reached(fault.limit, run.limits[fault.limit]!, fault.kind);
  run.events?.emit("evaluation-stopped", {
    ...facts,
    ...fault && { kind: fault.kind },
    status: fault ? "evaluation_error" : outcome.status,
    duration_ms: Math.floor(performance.now() - started),
    continuation: run.continuations.report(mission),
  });
  return { ...ending, scope, durationMs: Math.max(0, Math.floor(run.timeline.now() - began)) };
}

async function announce(scope: Scope, facts: EventData, source: string): Promise<void> {
  const { events, inspection } = scope.run;
  events?.emit("evaluation-started", {
    ...facts,
    program_kind: "ptc-lisp",
    source_bytes: utf8Length(source),
    source_hash: await sha256Hex(source),
  });
  if (inspection) await inspection.program(scope, source);
}

type Ending = Pick<Evaluated, "outcome" | "fault" | "json">;

async function evaluate(scope: Scope, request: ProgramRequest): Promise<Ending> {
  const { limits, continuations } = scope.run;
  const { mission, source, params, signal, deadline } = request;
  if (!fitsUtf8(source, limits.subordinate_source_bytes)) {
    const fault = tooLarge(scope, "source_too_large", "subordinate_source_bytes", "the program");
    return { outcome: { status: "error", error: fault.error, prints: [] }, fault };
  }
  const { definitions, history } = continuations.of(mission);
  const timeoutMs = Math.min(limits.evaluation_timeout_ms, deadline - Date.now());
  let outcome: Outcome;
  try {
    outcome = await mission.bundle.evaluate(source, {
      ...evaluationOptions(scope, timeoutMs, signal),
      data: params === undefined ? mission.data : { ...mission.data, params },
      inputBytes: mission.dataBytes,
      sourceName: request.sourceName,
      definitions,
      history,
    });
  } finally {
    await scope.waits.close();
  }
  if (outcome.status === "failed") return { outcome };
  if (outcome.status !== "error") return commit(scope, outcome, request.wantsValue);
  const { error } = outcome;
  const kind = error instanceof WriteRefused ? "write_refused" : error.kind;
  return { outcome, fault: { kind, error, limit: scope.limitOf(error) } };
}

function commit(
  scope: Scope,
  outcome: Outcome & { status: "continued" | "returned" },
  wantsValue: boolean,
): Ending {
  const { run: { limits, continuations }, environment } = scope;
  const returned = outcome.status === "returned";
  let json: Json | undefined;
  if (returned || wantsValue) {
    const limit = valueLimit(scope.run);
    // An ordinary value may be a function just defined, which crosses as a label. An answer may not.
    const projected = toJson(outcome.value, limits[limit], !returned);
    if (!projected.ok && projected.reason !== "too_large") {
      const error = new LispError("type_error", withoutJsonForm(projected));
      return { outcome, fault: { kind: "invalid_result", error } };
    }
    if (!projected.ok || !fitsUtf8(stringifyJson(projected.json), limits[limit])) {
      return { outcome, fault: tooLarge(scope, "result_exceeded", limit, "the result") };
    }
    json = projected.json;
  }
  const result = returned ? undefined : outcome.value;
  const limit = continuations.commit(environment, outcome.definitions, result, limits);
  if (!limit) return { outcome, json };
  const fault = limit === "evaluation_memory_bytes"
    ? tooLarge(scope, "memory_exceeded", limit, "what is defined")
    : tooLarge(scope, "history_exceeded", limit, "the result, kept as *1 beside *2 and *3,");
  return { outcome, fault };
}

/** A mission's value is the result of a call and may become the run's, so either limit admits it. */
export function valueLimit({ limits }: Run): "capability_result_bytes" | "terminal_result_bytes" {
  const larger = limits.capability_result_bytes > limits.terminal_result_bytes;
  return larger ? "capability_result_bytes" : "terminal_result_bytes";
}

function tooLarge({ run }: Scope, kind: string, limit: LimitName, what: string): Fault {
  const message = `${what} is larger than ${limit} (${run.limits[limit]})`;
  return { kind, limit, error: new LispError("memory_exceeded", message) };
}
