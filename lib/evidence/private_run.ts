/** A run's private collections: its records, joined with each other and with its trace. */

import type { JsonObject } from "../json/mod.ts";
import type { InspectionRecord } from "../kernel/inspection/record.ts";
import {
  authorLink,
  dependencyLinks,
  errorLinks,
  type Files,
  isWhole,
  referenceLinks,
} from "./relationships.ts";
import { objectIn } from "./trace.ts";
import { findAuthors, reconstructTurns, type Turn } from "./turns.ts";

/** How far the turns can be trusted to be the whole conversation. */
export type Completeness = {
  readonly "complete?": boolean;
  /** Whether the run stopped, and its trace dropped nothing. */
  readonly "canonical_complete?": boolean;
  readonly missing_exchange_count: number;
  readonly ambiguity_count: number;
};

export type PrivateCollection = keyof PrivateRun["collections"];
export type PrivateRun = ReturnType<typeof joinRun>;

/** Joins a run's two files. */
export function joinRun(files: Files) {
  const { trace, records } = files;
  const calls = [...records["capability-input"].values()].map((input) => callItem(files, input));
  const turns = reconstructTurns(records);
  const authors = findAuthors(turns, records);
  const missing =
    [...trace.spans].filter(([id, { started }]) =>
      started.name === "llm-request" && !records["capability-output"].has(id)
    ).length;
  const whole = isWhole(trace) && missing === 0;
  const programs = programItems(
    files,
    calls,
    (id) => authorLink(id, authors.get(id)!.length, whole),
  );
  const ambiguities = turns.filter((turn) => turn.ambiguous).length +
    [...authors.values()].filter(({ length }) => length > 1).length;
  const completeness: Completeness = {
    "complete?": whole && ambiguities === 0,
    "canonical_complete?": isWhole(trace),
    missing_exchange_count: missing,
    ambiguity_count: ambiguities,
  };
  const collections = {
    turns: turnItems(turns, programs, authors),
    model_exchanges: calls.filter(({ name }) => name === "llm-request"),
    capability_calls: calls.filter(({ name }) => name !== "llm-request" && name !== "kernel-eval"),
    provider_exchanges: [...records["mcp-request"]].map(([key, request]) => ({
      ...withoutKeys(item(request), "body"),
      request: request.payload.body,
      response: records["mcp-response"].get(key)!.payload.body,
      ...records["mcp-stderr"].has(key) && { stderr: records["mcp-stderr"].get(key)!.payload },
    })),
    generated_sources: programs,
    prelude_sources: [...records["prelude-source"].values()].map((record) => ({
      ...item(record),
      // As a component override names its base.
      source_hash: record.payload.source_hash.replace(/^(sha256:)?/, "sha256:"),
      relationships: dependencyLinks(
        files,
        record.correlation.component_id!,
        record.payload.mission_name,
      ),
    })),
    execution_prints: [...records["execution-prints"].values()].map(item),
    execution_errors: [...records["execution-error"].values()].map((record) => (
      { ...item(record), relationships: errorLinks(files, record) }
    )),
  } satisfies Record<string, JsonObject[]>;
  return { collections, completeness, result: records["run-result"].get("")?.payload };
}

function item({ run_id, sequence, timestamp, correlation, payload }: InspectionRecord): JsonObject {
  return { ...payload, ...correlation, run_id, sequence, timestamp };
}

/** `object` less the members named. */
function withoutKeys(object: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

function callItem(
  { trace, records }: Files,
  input: InspectionRecord<"capability-input">,
): JsonObject {
  const capability_id = input.correlation.capability_id!;
  const output = records["capability-output"].get(capability_id);
  const exception = records["capability-exception"].get(capability_id);
  return {
    ...input.payload,
    run_id: input.run_id,
    capability_id,
    evaluation_id: trace.spans.get(capability_id)?.evaluationId ?? null,
    input_sequence: input.sequence,
    input_timestamp: input.timestamp,
    "complete?": output !== undefined,
    ...output && {
      result: output.payload.result,
      output_sequence: output.sequence,
      output_timestamp: output.timestamp,
    },
    ...exception && {
      exception: withoutKeys(exception.payload, "environment", "mission_name", "name"),
      exception_sequence: exception.sequence,
      exception_timestamp: exception.timestamp,
    },
  };
}

/** A program's `result` and `params` come from the `kernel-eval` call that ran it. */
function programItems(
  files: Files,
  calls: JsonObject[],
  author: (id: string) => JsonObject,
): JsonObject[] {
  const { trace, records } = files;
  const launches = new Map(
    calls.filter(({ name }) => name === "kernel-eval").map((call) => {
      const result = objectIn(objectIn(call.result).value);
      const { params } = objectIn(call.arguments);
      return [result.evaluation_id, { result, ...params !== undefined && { params } }];
    }),
  );
  return [...records["evaluation-source"]].map(([id, record]) => {
    const called = records["evaluation-analysis"].get(id)?.payload.prelude_calls;
    return {
      ...item(record),
      ...launches.get(id),
      parent_evaluation_id: trace.spans.get(id)?.started.parent_evaluation_id as string ?? null,
      "prelude_calls_available?": called !== undefined,
      prelude_calls: called ?? [],
      relationships: [author(id), ...referenceLinks(files, record.payload.mission_name, called)],
    };
  });
}

function turnItems(
  turns: Turn[],
  programs: JsonObject[],
  authors: Map<string, Turn[]>,
): JsonObject[] {
  const written = Map.groupBy(
    programs.flatMap((program) =>
      authors.get(program.evaluation_id as string)!.map((turn, _, { length }) => ({
        turn,
        entry: { ...program, association: "source_match", "association_ambiguous?": length > 1 },
      }))
    ),
    ({ turn }) => turn,
  );
  return turns.map((turn) => ({
    stream_id: turn.stream.id,
    turn: turn.number,
    capability_id: turn.input.correlation.capability_id!,
    request_sequence: turn.input.sequence,
    response_sequence: turn.output.sequence,
    system: objectIn(turn.input.payload.arguments).system ?? null,
    messages_added: turn.added,
    outcome: turn.response ? "ok" : "error",
    response: turn.response ?? turn.output.payload.result,
    "ambiguous?": turn.ambiguous,
    generated: (written.get(turn) ?? []).map(({ entry }) => entry),
  }));
}

/** Makes a function that leaves a turn's `system` out when its stream last showed the same. */
export function elideSystem(): (turn: JsonObject) => JsonObject {
  const shown = new Map<unknown, unknown>();
  return (turn) => {
    if (shown.get(turn.stream_id) === turn.system) return withoutKeys(turn, "system");
    shown.set(turn.stream_id, turn.system);
    return turn;
  };
}
