/** Parsing one inspection file, and proving each record against the run's trace. */

import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  member,
  sha256Hex,
} from "../json/mod.ts";
import {
  type Correlation,
  INSPECTION_VERSION,
  type InspectionRecord,
  type RecordType,
} from "../kernel/inspection/record.ts";
import { demand } from "./error.ts";
import { eachLine, isName } from "./lines.ts";
import { isMasked } from "./masker.ts";
import { objectIn, preludeIn, type Trace } from "./trace.ts";

/** A run's records by type, and then by what they describe, in the order of the file. */
export type Records = { readonly [Type in RecordType]: Map<string, InspectionRecord<Type>> };

interface Shape {
  readonly id?: "capability_id" | "evaluation_id" | "component_id";
  /** The record that must come before it, about the same thing. */
  readonly after?: RecordType;
  readonly fields: Readonly<Record<string, (value: Json) => boolean>>;
}

const text = (value: Json) => typeof value === "string";
const given = (value: Json) => value !== undefined;
const listOf = (test: (item: Json) => boolean) => (value: Json) =>
  Array.isArray(value) && value.every(test);

function shapes(): Record<RecordType, Shape> {
  const source = { environment: isName, source: text, source_hash: text, source_bytes: given };
  const call = (fields: Shape["fields"], after?: RecordType): Shape => (
    { id: "capability_id", after, fields: { environment: isName, name: isName, ...fields } }
  );
  const wire = (fields: Shape["fields"], after: RecordType): Shape => (
    { id: "capability_id", after, fields: { transport: text, ...fields } }
  );
  const evaluation = (fields: Shape["fields"], after?: RecordType): Shape => (
    { id: "evaluation_id", after, fields: { environment: isName, ...fields } }
  );
  const preludeCall = (item: Json) => text(objectIn(item).ref) && text(objectIn(item).component_id);
  return {
    "prelude-source": { id: "component_id", fields: source },
    "evaluation-source": evaluation(source),
    "evaluation-analysis": evaluation({ prelude_calls: listOf(preludeCall) }, "evaluation-source"),
    "capability-input": call({ arguments: given }),
    "capability-exception": call({ exception_class: text, message: text }, "capability-input"),
    "capability-output": call({ result: isJsonObject }, "capability-input"),
    "mcp-request": wire({ body: given }, "capability-input"),
    "mcp-response": wire({ body: given }, "mcp-request"),
    "mcp-stderr": wire({ text }, "mcp-request"),
    "execution-prints": evaluation({ prints: listOf(text) }),
    "execution-error": evaluation({ kind: text, details: isJsonObject }),
    "run-result": { fields: { result_hash: text, value: given } },
  };
}

/** The key of a component in `Records`: the same id can be frozen into several environments. */
export function componentKey(id: string, mission: string | undefined): string {
  return `${mission ?? ""} ${id}`;
}

/** `trace` is that of the run which the file names, if it was captured. Throws an `EvidenceError`. */
export async function parseInspection(file: string | null, trace?: Trace): Promise<Records> {
  const known = shapes();
  const records = Object.fromEntries(
    Object.keys(known).map((type) => [type, new Map()]),
  ) as Records;
  const untraced = { capability_id: new Set<string>(), evaluation_id: new Set<string>() };
  eachLine(file, INSPECTION_VERSION, (line) => {
    demand(trace?.events[0].trace_id === line.trace_id, "the run's trace is not in the capture");
    const shape = member(known, line.record_type as string);
    const { correlation, payload } = line;
    demand(shape && isJsonObject(correlation) && isJsonObject(payload), "it is of no known type");
    for (const [field, test] of Object.entries(shape.fields)) {
      demand(test(payload[field]), `payload.${field} is missing or of the wrong type`);
    }
    const record = line as unknown as InspectionRecord;
    const key = keyOf(record, shape);
    if (shape.id === "component_id") checkComponent(record.correlation, payload, trace);
    else if (shape.id && !checkSpan(record, shape.id, trace)) {
      untraced[shape.id].add(record.correlation[shape.id]!);
    }
    const after = shape.after === "capability-input" ? record.correlation.capability_id! : key;
    demand(!shape.after || records[shape.after].has(after), `it has no ${shape.after} before it`);
    const ofType: Map<string, InspectionRecord> = records[record.record_type];
    demand(!ofType.has(key), "it repeats an earlier record");
    ofType.set(key, record);
  });
  demand(
    untraced.capability_id.size <= (trace!.dropped["capability-started"] ?? 0) &&
      untraced.evaluation_id.size <= (trace!.dropped["evaluation-started"] ?? 0),
    "it describes calls or evaluations that the trace does not have",
  );
  demand(records["mcp-request"].size === records["mcp-response"].size, "a request has no response");
  await checkHashes(records, trace!);
  return records;
}

function keyOf({ record_type, correlation, payload }: InspectionRecord, { id }: Shape): string {
  if (!id) return "";
  const value = correlation[id];
  demand(isName(value), `it has no correlation.${id}`);
  if (id === "component_id") return componentKey(value, objectIn(payload).mission_name as string);
  if (!record_type.startsWith("mcp-")) return value;
  demand(Number.isSafeInteger(correlation.request_id), "it has no correlation.request_id");
  return `${value} ${correlation.request_id}`;
}

function checkComponent({ component_id }: Correlation, payload: JsonObject, trace: Trace): void {
  const mission = payload.mission_name as string | undefined;
  demand(
    payload.environment === (mission === undefined ? "workflow" : "mission") &&
      preludeIn(trace, mission)?.component_ids.includes(component_id!),
    "the trace does not list its component",
  );
}

/** False if the trace lacks the call or evaluation. Throws if it tells otherwise of it. */
function checkSpan(record: InspectionRecord, id: NonNullable<Shape["id"]>, trace: Trace): boolean {
  const started = trace.spans.get(record.correlation[id]!)?.started;
  if (!started) return false;
  const payload = objectIn(record.payload);
  const agree = (key: string) => payload[key] === undefined || payload[key] === started[key];
  demand(
    id in started && payload.mission_name === started.mission_name &&
      ["environment", "name", "source_hash", "source_bytes"].every(agree),
    "it contradicts the trace",
  );
  return true;
}

async function checkHashes(records: Records, trace: Trace): Promise<void> {
  const matches = async (content: string, hash: string) =>
    isMasked(content) || await sha256Hex(content) === hash.replace("sha256:", "");
  const sources = [...records["prelude-source"].values(), ...records["evaluation-source"].values()];
  const checks = sources.map(({ payload }) => matches(payload.source, payload.source_hash));
  for (const { payload: { result_hash, value } } of records["run-result"].values()) {
    demand(result_hash === trace.stopped?.data.result_hash, "its result is not the trace's");
    checks.push(matches(canonicalJson(value), result_hash));
  }
  demand((await Promise.all(checks)).every(Boolean), "a source or the result has been altered");
}
