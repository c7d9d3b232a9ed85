/** What can be said of a run without showing its activity. */

import type { JsonObject } from "../json/mod.ts";
import { INSPECTION_SUFFIX } from "../kernel/inspection/record.ts";
import type { EventData, Money, Spend, TraceEvent } from "../kernel/outcome.ts";
import { demand } from "./error.ts";
import { readEnds } from "./folder.ts";
import { parseLine } from "./lines.ts";
import { asEvent, droppedBy, objectIn, type Trace, TRACE_VERSION } from "./trace.ts";

/** What a trace's first and last event tell. A count is null when the run never stopped. */
export type RunBrief = {
  readonly run_id: string;
  readonly trace_id: string;
  readonly source: "sanitized" | "private";
  /** `ok`, `error`, or `incomplete` for a trace without `run-stopped`. */
  readonly status: string;
  readonly terminal_reason: string | null;
  readonly start_timestamp: string;
  readonly stop_timestamp: string | null;
  readonly duration_ms: number | null;
  readonly llm_calls: number | null;
  readonly subordinate_evaluations: number | null;
  readonly llm_spend: Spend | null;
  readonly tags: JsonObject;
  /** Whether the run reached `run-stopped`. */
  readonly complete: boolean;
  /** Whether a ceiling kept events out of the trace. */
  readonly truncated: boolean;
};

/** The full metadata of a run. */
export type RunSummary = RunBrief & JsonObject;

/** The run that a file's name binds it to, or null if the name is not that of a trace. */
export function traceName(file: string): { runId: string; private: boolean } | null {
  const match = !file.endsWith(INSPECTION_SUFFIX) && /^([^.].*?)(\.private)?\.jsonl$/s.exec(file);
  return match ? { runId: match[1], private: match[2] !== undefined } : null;
}

/**
 * Describes a trace file from its two ends, in a time that does not depend on its size. What lies
 * between is checked only when the run is captured. Throws an `EvidenceError`.
 */
export function skimTrace(
  path: string,
): { brief: RunBrief; started: TraceEvent; stopped: TraceEvent | undefined } {
  const name = traceName(path.slice(path.lastIndexOf("/") + 1));
  const ends = readEnds(path);
  const [first, last] = [ends.first, ends.last].map((end) =>
    asEvent(parseLine(end, TRACE_VERSION))
  );
  demand(first.type === "run-started", "it does not begin with run-started");
  demand(first.run_id === name?.runId && last.run_id === name.runId, "its name is not its run's");
  const stopped = last.type === "run-stopped" ? last : undefined;
  return { brief: brief(first, stopped, name.private), started: first, stopped };
}

/** Describes a run from its `run-started` and `run-stopped`. */
export function brief(
  started: TraceEvent,
  stopped: TraceEvent | undefined,
  isPrivate: boolean,
): RunBrief {
  const usage = objectIn(stopped?.data.usage);
  const reason = stopped?.data.reason;
  const count = (value: unknown) => stopped ? typeof value === "number" ? value : 0 : null;
  return {
    run_id: started.run_id,
    trace_id: started.trace_id,
    source: isPrivate ? "private" : "sanitized",
    status: stopped?.data.outcome as string ?? "incomplete",
    terminal_reason: typeof reason === "string" ? reason : null,
    start_timestamp: started.timestamp,
    stop_timestamp: stopped?.timestamp ?? null,
    duration_ms: stopped ? Date.parse(stopped.timestamp) - Date.parse(started.timestamp) : null,
    llm_calls: count(objectIn(objectIn(usage.capability_calls).workflow)["llm-request"]),
    subordinate_evaluations: count(usage.subordinate_evaluations),
    llm_spend: usage.llm_spend as Spend ?? null,
    tags: objectIn(objectIn(started.data.labels).tags),
    complete: stopped !== undefined,
    truncated: stopped !== undefined && Object.keys(droppedBy(stopped)).length > 0,
  };
}

/** The metadata of a whole trace. */
export function summarize({ events, stopped, spans }: Trace, isPrivate: boolean): RunSummary {
  const ends = brief(events[0], stopped, isPrivate);
  const started = events[0].data as JsonObject;
  const { name = null, model = null, provider = null } = objectIn(started.labels);
  const all = [...spans.values()];
  const count = (id: string, environment: string) =>
    all.filter(({ started }) => id in started && started.environment === environment).length;
  const modelCalls = all.filter(({ started }) => started.name === "llm-request");
  const subordinate = ends.subordinate_evaluations ?? count("evaluation_id", "mission");
  const answered = modelCalls.flatMap(({ stopped }) => stopped?.status === "ok" ? [stopped] : []);
  return {
    ...ends,
    result_hash: stopped?.data.result_hash as string ?? null,
    name,
    model,
    provider,
    evaluations: count("evaluation_id", "workflow") + subordinate,
    subordinate_evaluations: subordinate,
    workflow_capability_calls: count("capability_id", "workflow"),
    mission_capability_calls: count("capability_id", "mission"),
    llm_calls: ends.llm_calls ?? modelCalls.length,
    llm_usage_total: ends.truncated || !ends.complete ? {} : totalUsage(answered),
    error_count: events.filter(isError).length,
    workflow_prelude: started.workflow_prelude ?? null,
    missions: started.missions,
    component_overrides: started.component_overrides ?? [],
    connector_snapshots: started.connector_snapshots ?? [],
    session_profile: started.session_profile ?? null,
    positions: [events[0].sequence],
    schema_version: TRACE_VERSION,
  };
}

function isError({ type, data: { status, outcome } }: TraceEvent): boolean {
  return type === "limit-exceeded" || outcome === "error" ||
    ["error", "evaluation_error", "failed"].includes(status as string);
}

/** A total is given only if every answer reported its part. */
function totalUsage(answers: readonly EventData[]): JsonObject {
  const sum = (part: (usage: JsonObject) => unknown) => {
    const parts = answers.map(({ usage }) => part(objectIn(usage)));
    if (parts.length === 0 || !parts.every(Number.isSafeInteger)) return undefined;
    return (parts as number[]).reduce((a, b) => a + b);
  };
  const [input, output] = [sum((usage) => usage.input), sum((usage) => usage.output)];
  const microunits = sum((usage) => (usage.total_cost as Money | undefined)?.microunits);
  return {
    ...input !== undefined && { input },
    ...output !== undefined && { output },
    ...microunits !== undefined && { total_cost: { currency: "USD", microunits } },
  };
}
