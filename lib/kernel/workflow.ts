/** One run from start to end: the workflow's entry, its result, and the outcome. */

import {
  type Diagnostic,
  diagnostic,
  type DiagnosticParts,
  PtcError,
} from "../config/diagnostic.ts";
import { canonicalJson, fitsUtf8, sha256Digest } from "../json/mod.ts";
import {
  BranchFailure,
  type CallFrame,
  type LispError,
  type Outcome,
  toJson,
  type Value,
} from "../lisp/mod.ts";
import { placeOf, type Unit } from "./bundles.ts";
import type { Compiled } from "./compile.ts";
import { contractFailure } from "./contracts.ts";
import { evaluationOptions } from "./dispatch.ts";
import { failureKind, failureOf, published, withoutJsonForm } from "./failure.ts";
import type { RunInput } from "./input.ts";
import type { RunOptions, RunOutcome } from "./outcome.ts";
import { Run } from "./run.ts";
import { startedData, stoppedData } from "./run_events.ts";
import { Scope } from "./scope.ts";

/**
 * Calls the application's entry with `input`. However the run ends, it resolves with its usage and
 * trace. It rejects, with a `PtcError`, only if the providers lack a capability that is required.
 */
export async function run(
  compiled: Compiled,
  input: RunInput,
  options: RunOptions,
): Promise<RunOutcome> {
  const run = new Run(compiled, options);
  const { signal } = options;
  const interrupt = () =>
    run.stop(
      signal!.reason instanceof PtcError
        ? signal!.reason.diagnostic
        : diagnostic("run_interrupted"),
    );
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  let result: string | undefined;
  try {
    run.events?.emit("run-started", await startedData(run));
    if (run.inspection) await run.inspection.components();
    result = await execute(run, input);
  } catch (error) {
    run.stop(diagnostic("internal_error", { detail: String(error) }));
  }
  signal?.removeEventListener("abort", interrupt);
  if (run.dispatched) options.providers!.port.close(options.runId);
  const hash = run.events && result !== undefined ? await sha256Digest(result) : undefined;
  return conclude(run, result, run.events?.finish(() => stoppedData(run, hash)));
}

function conclude(run: Run, result: string | undefined, lines: string | undefined): RunOutcome {
  const { failure, lastError, notice, options } = run;
  const usage = run.usage();
  const evaluation_memory = run.continuations.report();
  const kept = {
    trace: options.trace ? lines! : null,
    inspection: run.inspection?.text() ?? null,
    notice,
  };
  if (!failure) {
    const last_evaluation_error = null;
    return { ok: true, result: result!, usage, evaluation_memory, last_evaluation_error, ...kept };
  }
  const kind = run.private ? undefined : lastError?.kind;
  return {
    ok: false,
    diagnostic: published(run, failure.diagnostic),
    usage,
    evaluation_memory,
    last_evaluation_error: kind ? { kind, message: `an evaluation ended in ${kind}` } : null,
    ...kept,
  };
}

/** The result as JSON text, or nothing if the run was stopped. */
async function execute(run: Run, input: RunInput): Promise<string | undefined> {
  const { application: { entry }, limits, grants: { workflow } } = run;
  const remaining = run.deadline - run.timeline.now();
  if (remaining <= 0) outOfTime(run);
  if (!fitsUtf8(`(${entry} data/input)`, limits.entry_source_bytes)) {
    run.stopAt("entry_source_bytes");
  }
  if (run.failure) return undefined;
  const scope = new Scope(run, workflow);
  const facts = { ...workflow.facts, evaluation_id: scope.id };
  const started = performance.now();
  run.events?.emit("evaluation-started", facts);
  const options = evaluationOptions(
    scope,
    Math.min(limits.workflow_timeout_ms, remaining),
    run.signal,
  );
  options.data = { input: input.value };
  options.inputBytes = input.bytes;
  let outcome: Outcome;
  try {
    outcome = await workflow.bundle.call(entry, [input.value], options);
  } finally {
    await scope.waits.close();
  }
  // The run ends either way, and the value says more of why than the place where it was given.
  if (outcome.status === "error" && outcome.error instanceof BranchFailure) {
    const { error: { value, calls }, prints } = outcome;
    outcome = { status: "failed", value, calls, prints };
  }
  if (outcome.status === "failed") {
    const kind = run.events && await failureKind(outcome.value);
    run.stop(placed(failureOf(run, outcome.value), outcome.calls, workflow.units), kind);
  } else if (outcome.status === "error" && !run.failure) {
    stopForError(scope, outcome.error, input, remaining <= limits.workflow_timeout_ms);
  }
  const result = run.failure || outcome.status === "error"
    ? undefined
    : encodeResult(run, outcome.value);
  if (run.inspection) await run.inspection.workflowEnded(scope, outcome, result);
  run.events?.emit("evaluation-stopped", {
    ...facts,
    status: run.failure ? "error" : "ok",
    duration_ms: Math.floor(performance.now() - started),
  });
  return result;
}

/** An explicit failure that has no place gets that of its `fail`, or of the call that led to it. */
function placed(
  failure: Diagnostic,
  calls: readonly CallFrame[],
  units: readonly Unit[],
): Diagnostic {
  const { source, span = null, file, line, column, excerpt } = placeOf({ calls }, units);
  const isOwn = units.some((unit) => !unit.shipped && unit.sourceName === source?.name);
  if (!isOwn || failure.code !== "explicit_failure" || failure.terminal.line) return failure;
  const terminal = { ...failure.terminal, file, line, column, excerpt };
  return { ...failure, source: source!, span, terminal };
}

const FIXED_LIMIT = {
  message: "a fixed limit of the language was exceeded",
  remedy: "Change the program: no setting raises this limit. See `ptc docs ptc-lisp`.",
};

const ENTRY_SIGNATURE = { remedy: "Make the input and the result fit the entry's :signature." };

function stopForError(
  scope: Scope,
  error: LispError,
  input: RunInput,
  runEndsFirst: boolean,
): void {
  const { run, environment } = scope;
  const place = placeOf(error, environment.units);
  let limit = scope.limitOf(error);
  if (!limit) {
    run.lastError = error;
    const atEntry = error.kind === "prelude_contract_error" && !place.line;
    const failure = error.kind === "memory_exceeded"
      ? diagnostic("runtime_limit_exceeded", { ...place, ...FIXED_LIMIT })
      : diagnostic("evaluation_failed", { ...place, ...atEntry && entryFault(run, error, input) });
    return run.stop(failure, { error_kind: error.kind });
  }
  if (limit === "workflow_timeout_ms" && runEndsFirst) {
    limit = "run_duration_ms";
    outOfTime(run);
  } else run.stopAt(limit, undefined, place);
  scope.reached(limit, run.limits[limit]!, error.kind);
}

/** A signature's complaint names declared fields and never data, so the input's sender may see it. */
function entryFault(
  run: Run,
  { details, message }: LispError,
  { source, file }: RunInput,
): DiagnosticParts {
  if (details.phase !== "input" || run.private) return ENTRY_SIGNATURE;
  return { ...ENTRY_SIGNATURE, message, detail: undefined, source, file: file ?? undefined };
}

function outOfTime(run: Run): void {
  const { run_duration_ms, workflow_timeout_ms } = run.limits;
  const detail = workflow_timeout_ms <= run_duration_ms
    ? `workflow_timeout_ms (${workflow_timeout_ms}) would end a longer run too: raise both.`
    : undefined;
  run.stopAt("run_duration_ms", "run_timeout", { detail });
}

function encodeResult(run: Run, value: Value): string | undefined {
  const max = run.limits.terminal_result_bytes;
  const projected = toJson(value, max);
  if (!projected.ok && projected.reason !== "too_large") {
    run.stop(diagnostic("result_invalid", { detail: withoutJsonForm(projected) }));
    return undefined;
  }
  const text = projected.ok ? canonicalJson(projected.json, projected.isPlain) : undefined;
  if (!projected.ok || !fitsUtf8(text!, max)) {
    run.stopAt("terminal_result_bytes", "result_limit_exceeded");
    return undefined;
  }
  const contract = run.compiled.resultContract;
  const violations = contract?.validate(projected.json);
  if (!violations?.length) return text;
  run.stop(diagnostic("result_contract_failed", contractFailure(contract!, violations)));
}
