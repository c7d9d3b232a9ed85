/** Opening one run of a project, with its private evidence where that is granted. */

import { lookAt } from "../config/file_info.ts";
import { joinPath } from "../config/files.ts";
import type { Project } from "../config/plan.ts";
import type { Target } from "../config/target.ts";
import { captureInspection, captureTraces, Evidence, type TraceCapture } from "../evidence/mod.ts";
import { type Inspected, resultBlocks } from "./blocks.ts";
import { failureOf } from "./failure.ts";
import { timeOf } from "./fields.ts";
import { limitUse } from "./limit_use.ts";
import type { RunView } from "./page/wire.ts";
import { Refusal } from "./refusal.ts";
import { rowOf } from "./run_index.ts";
import { setupOf } from "./setup.ts";
import { inFlightOf, spansOf, stepsOf } from "./spans.ts";

/** A project that keeps artifacts. */
export interface Source {
  readonly target: Target;
  readonly project: Project;
  readonly traces: string;
  readonly inspection: string;
}

/** Of one run's trace, and again of its inspection file. */
const MAX_BYTES = 256_000_000;

export async function viewRun(source: Source, id: string): Promise<RunView> {
  const capture = await captureRun(source, id);
  const trace = capture.runs.get(id)!;
  const { events, stopped, summary } = trace;
  const inspected = await inspect(source, capture, id);
  const run = inspected instanceof Refusal ? undefined : inspected;
  const row = rowOf({ brief: summary, started: events[0], stopped });
  const steps = stepsOf(trace);
  const file = joinPath(source.traces, `${id}${row.private ? ".private" : ""}.jsonl`);
  return {
    row,
    extent: Math.max(1, timeOf(events.at(-1)!) - timeOf(events[0])),
    spans: spansOf(steps),
    inFlight: inFlightOf(steps),
    limits: limitUse(trace, steps, row, lookAt(file)?.size),
    failure: row.status === "error" ? await failureOf(trace, source.target, run) : null,
    result: run ? resultBlocks(run) : [],
    setup: setupOf(trace),
    dropped: Object.values(trace.dropped).reduce((sum, count) => sum + count, 0),
    withheld: inspected instanceof Refusal ? inspected.problem : null,
  };
}

/** Throws a `Refusal` that says why the run has no private evidence to show. */
export async function inspectRun(source: Source, id: string): Promise<Inspected> {
  const inspected = await inspect(source, await captureRun(source, id), id);
  if (inspected instanceof Refusal) throw inspected;
  return inspected;
}

/** The id only ever selects among the folder's names, so it cannot lead anywhere else. */
async function captureRun({ traces, project }: Source, runId: string): Promise<TraceCapture> {
  const options = { private: project.viewer.private, runId, maxBytes: MAX_BYTES };
  const capture = lookAt(traces) && await captureTraces(traces, options);
  if (capture?.runs.has(runId)) return capture;
  const error = capture?.isolated[0]?.error;
  if (error) throw new Refusal(422, error.reason, `The trace cannot be read: ${error.message}.`);
  throw new Refusal(404, "not_found", "There is no such run among the traces that are shown.");
}

async function inspect(
  source: Source,
  traces: TraceCapture,
  id: string,
): Promise<Inspected | Refusal> {
  const { artifacts, viewer } = source.project;
  const withheld = (reason: string, message: string) =>
    new Refusal(404, `inspection_${reason}`, message);
  const inspection = viewer.private && lookAt(source.inspection)
    ? await captureInspection(source.inspection, traces, { runId: id, maxBytes: MAX_BYTES })
    : undefined;
  if (inspection?.runs.has(id)) return { id, evidence: new Evidence(traces, inspection, Infinity) };
  const error = inspection?.isolated[0]?.error;
  if (error) {
    return new Refusal(422, error.reason, `The inspection file cannot be read: ${error.message}.`);
  }
  if (!artifacts?.inspection) {
    return withheld(
      "not_configured",
      "To see prompts, programs and payloads, set artifacts.inspection and viewer.private to true " +
        "in the project file, run the project again, and restart the viewer.",
    );
  }
  if (!viewer.private) {
    return withheld(
      "not_private",
      "To see prompts, programs and payloads, set viewer.private to true in the project file, and " +
        "restart the viewer.",
    );
  }
  return withheld(
    "run_not_recorded",
    "This run left no inspection file. The project's next run will.",
  );
}
