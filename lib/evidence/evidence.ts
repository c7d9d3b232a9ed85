/** The queries over a capture. Snapshot providers, the REPL, the viewer and transcripts share them. */

import type { Json, JsonObject } from "../json/mod.ts";
import type { Capture, InspectionCapture, TraceCapture, TraceRun } from "./capture.ts";
import { type CollectionName, COLLECTIONS, describeCollection, holds } from "./collections.ts";
import { EvidenceError } from "./error.ts";
import { checkChoice, invalidQuery, type Page, paginate, sizeOf } from "./page.ts";
import { type Completeness, elideSystem, joinRun, type PrivateRun } from "./private_run.ts";
import { runFilter } from "./run_filter.ts";

/** A run's model turns, by conversation. */
export type Conversation = Completeness & {
  readonly run_id: string;
  readonly snapshot_hash: string;
  readonly streams: { stream_id: string; turns: JsonObject[] }[];
};

const MAX_RESULT_BYTES = 1_048_576;
const SUMMARY_VIEW = [
  "run_id",
  "status",
  "duration_ms",
  "llm_calls",
  "evaluations",
  "terminal_reason",
  "complete",
  "truncated",
];

/** Every method throws, or rejects with, an `EvidenceError`. */
export class Evidence {
  /** Identifies all that the queries can see. */
  readonly hash: string;
  readonly #joined = new Map<string, PrivateRun>();

  /** Without `inspection`, only the `activity` of a run can be read. */
  constructor(
    private readonly traces: TraceCapture,
    private readonly inspection?: InspectionCapture,
    private readonly maxResultBytes: number = MAX_RESULT_BYTES,
  ) {
    this.hash = (inspection ?? traces).hash;
  }

  /** A page of the runs that pass the filters among `options`, newest first. */
  async runs(options: JsonObject = {}): Promise<Page> {
    const { view = "summary", limit, cursor, ...filters } = given(options);
    checkChoice("view must be", view, ["summary", "full"]);
    const { runs, excluded, isolated } = this.traces;
    const unusable = isolated.length + (this.inspection?.isolated.length ?? 0);
    return await paginate({
      selected: [...runs.values()].map(({ summary }) => summary).filter(await runFilter(filters)),
      present: (run) =>
        view === "full" ? run : Object.fromEntries(SUMMARY_VIEW.map((key) => [key, run[key]])),
      query: filters,
      extra: {
        ...excluded > 0 && { excluded_private_trace_files: excluded },
        ...unusable > 0 && { isolated_files: unusable },
      },
      ...this.#bounds(limit, cursor),
    });
  }

  /** A run's metadata, its result if that was recorded, and the collections that can be read. */
  open(runId: string): JsonObject {
    const { summary } = this.#trace(runId);
    const joined = this.inspection?.runs.has(runId) ? this.#private(runId) : undefined;
    const count = (name: CollectionName) =>
      joined || name === "activity" ? this.items(runId, name).length : undefined;
    const opened = {
      run: { ...summary, ...joined && attemptCounts(joined) },
      collections: collectionNames().map((name) => describeCollection(name, count(name))),
      snapshot_hash: this.hash,
    };
    const absent = (reason: string) => ({ "available?": false, reason });
    const results = joined?.result
      ? [{ "available?": true, ...joined.result }, absent("result_limit_exceeded")]
      : [absent("not_recorded")];
    const fitting = results.map((result) => ({ ...opened, result }))
      .find((answer) => sizeOf(answer) <= this.maxResultBytes);
    if (fitting) return fitting;
    const message = `the run's metadata does not fit in ${this.maxResultBytes} bytes`;
    throw new EvidenceError("result_limit_exceeded", message);
  }

  /** A page of the collection that `options` names, narrowed by the filters beside it. */
  async read(runId: string, options: JsonObject): Promise<Page> {
    const { collection, limit, cursor, ...filters } = given(options);
    checkChoice("collection must be", collection, collectionNames());
    const paths = COLLECTIONS[collection as CollectionName].filters;
    const tests = Object.entries(filters).map(([key, value]) => {
      checkChoice(`a filter of ${collection} must be`, key, Object.keys(paths));
      const type = key === "request_id" ? "number" : "string";
      // deno-lint-ignore valid-typeof
      if (typeof value !== type) throw invalidQuery(`${key} must be a ${type}`);
      return holds(paths[key], value);
    });
    const turns = collection === "turns";
    return await paginate({
      selected: this.items(runId, collection as CollectionName)
        .filter((item) => tests.every((test) => test(item))),
      present: turns ? elideSystem() : (item) => item,
      query: { ...filters, collection, run_id: runId },
      extra: turns ? { evidence: this.#private(runId).completeness } : {},
      ...this.#bounds(limit, cursor),
    });
  }

  /** A whole collection, for a caller that needs no bound on its size. */
  items(runId: string, collection: CollectionName): readonly JsonObject[] {
    if (collection === "activity") return this.#trace(runId).events as unknown as JsonObject[];
    return this.#private(runId).collections[collection];
  }

  /** Every turn of a run, whether or not they are known to be complete. */
  conversation(runId: string): Conversation {
    const { collections, completeness } = this.#private(runId);
    const turns = collections.turns.map(elideSystem());
    const streams = [...Map.groupBy(turns, (turn) => turn.stream_id as string)]
      .map(([stream_id, turns]) => ({ stream_id, turns }));
    return { run_id: runId, snapshot_hash: this.hash, ...completeness, streams };
  }

  #bounds(limit: Json | undefined, cursor: Json | undefined) {
    return { limit, cursor, snapshotHash: this.hash, maxBytes: this.maxResultBytes };
  }

  #trace(runId: string): TraceRun {
    const run = this.traces.runs.get(runId);
    if (run) return run;
    throw isolation(this.traces, runId, "trace") ??
      new EvidenceError("not_found", "the capture has no run of that id");
  }

  #private(runId: string): PrivateRun {
    if (!this.#joined.has(runId)) {
      const trace = this.#trace(runId);
      const { inspection } = this;
      const unavailable = (why: string) => new EvidenceError("evidence_unavailable", why);
      if (!inspection) throw unavailable("without an inspection source, only activity can be read");
      const records = inspection.runs.get(runId);
      if (!records) {
        throw isolation(inspection, runId, "inspection file") ??
          unavailable("the run has no inspection file; run it again with --inspect");
      }
      this.#joined.set(runId, joinRun({ trace, records }));
    }
    return this.#joined.get(runId)!;
  }
}

function collectionNames(): CollectionName[] {
  return Object.keys(COLLECTIONS) as CollectionName[];
}

/** A first page is naturally asked for with a null cursor. A null filter is an error. */
function given(options: JsonObject): JsonObject {
  const isPaging = (key: string) => key === "cursor" || key === "limit";
  return Object.fromEntries(
    Object.entries(options).filter(([key, value]) => value !== null || !isPaging(key)),
  );
}

/** Why the capture left out the run's file, if it did. */
function isolation(capture: Capture<unknown>, runId: string, noun: string) {
  const error = capture.isolated.find((file) => file.runId === runId)?.error;
  return error &&
    new EvidenceError(error.reason, `the run's ${noun} is unusable: ${error.message}`);
}

function attemptCounts({ collections }: PrivateRun): JsonObject {
  const { model_exchanges, capability_calls } = collections;
  const unfinished = (calls: JsonObject[]) => calls.filter((call) => !call["complete?"]).length;
  return {
    capability_exceptions:
      [...model_exchanges, ...capability_calls].filter(({ exception }) => exception).length,
    incomplete_model_exchanges: unfinished(model_exchanges),
    incomplete_capability_calls: unfinished(capability_calls),
  };
}
