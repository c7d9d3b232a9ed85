/** Choosing runs by their metadata. */

import { isJsonObject, type Json, type JsonObject, member, sha256Digest } from "../json/mod.ts";
import { holds } from "./collections.ts";
import { checkChoice, invalidQuery } from "./page.ts";
import type { RunSummary } from "./summary.ts";

type Test = (run: RunSummary) => boolean;

export const RUN_FILTERS: readonly string[] = [
  "run_id",
  "trace_id",
  "status",
  "tags",
  "name",
  "model",
  "provider",
  "bundle",
  "from",
  "to",
];

/** A test of whether a run passes all of `filters`. Throws an `EvidenceError`. */
export async function runFilter(filters: JsonObject): Promise<Test> {
  const tests = await Promise.all(
    Object.entries(filters).map(([key, value]) => testOf(key, value)),
  );
  return (run) => tests.every((test) => test(run));
}

async function testOf(key: string, value: Json): Promise<Test> {
  checkChoice("an option must be", key, [...RUN_FILTERS, "view", "limit", "cursor"]);
  if (key === "tags") {
    if (!isJsonObject(value)) throw invalidQuery("tags must be a map");
    return ({ tags }) => Object.keys(value).every((tag) => member(tags, tag) === value[tag]);
  }
  if (typeof value !== "string") throw invalidQuery(`${key} must be a string`);
  if (key === "status") checkChoice("status must be", value, ["ok", "error", "incomplete"]);
  if (key === "bundle") return holds("workflow_prelude.hash", value);
  if (key === "from" || key === "to") return timeTest(key, value);
  if (key !== "name" && key !== "model" && key !== "provider") return holds(key, value);
  // A trace holds only the hash of a label.
  const tests = [holds(key, value), holds(key, await sha256Digest(value))];
  if (key === "model") tests.push(holds("connector_snapshots[].acquisition.resolved_model", value));
  if (key === "provider") tests.push(holds("connector_snapshots[].provider", value));
  return (run) => tests.some((test) => test(run));
}

function timeTest(key: "from" | "to", text: string): Test {
  const bound = /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(bound)) throw invalidQuery(`${key} must be a time like 2026-07-16T12:00:00Z`);
  const sign = key === "from" ? 1 : -1;
  return (run) => sign * (Date.parse(run.start_timestamp) - bound) >= 0;
}
