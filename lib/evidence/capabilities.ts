/** The three queries as capabilities that a mission can be granted. */

import { type Json, type JsonObject, parseJson, stringifyJson } from "../json/mod.ts";
import type { CallResult, CapabilityDescription } from "../kernel/provider_port.ts";
import { EvidenceError } from "./error.ts";
import type { Evidence } from "./evidence.ts";
import { COLLECTIONS } from "./collections.ts";
import { checkChoice, invalidQuery, MAX_LIMIT } from "./page.ts";
import { RUN_FILTERS } from "./run_filter.ts";

/** `runs`, `open` and `read`, each with `prefix` before its name. */
export function queryCapabilities(prefix: string): CapabilityDescription[] {
  const paging = `limit (1 to ${MAX_LIMIT}) and cursor (a page's next_cursor)`;
  const text = { type: "string" };
  const describe = (name: string, description: string, properties: JsonObject) => ({
    name: prefix + name,
    description,
    effect: "read" as const,
    modelVisible: true,
    // The queries check the other options themselves, and say which ones there are.
    inputSchema: JSON.stringify({ type: "object", properties, required: Object.keys(properties) }),
    outputSchema: null,
  });
  return [
    describe(
      "runs",
      `Lists captured runs, newest first. Optional: ${RUN_FILTERS.join(", ")}, ` +
        `view ("summary" or "full"), ${paging}.`,
      {},
    ),
    describe("open", "Gives a run's metadata, and its collections with their filters.", {
      run_id: text,
    }),
    describe(
      "read",
      `Reads a page of one of a run's collections: ${Object.keys(COLLECTIONS).join(", ")}. ` +
        `Optional: the collection's filters, ${paging}.`,
      { run_id: text, collection: text },
    ),
  ];
}

/** Answers a call to the capability `name`, one of `queryCapabilities`. */
export async function answerQuery(
  evidence: Evidence,
  name: string,
  payload: string,
): Promise<CallResult> {
  try {
    const answer = await query(evidence, name, parseJson(payload) as JsonObject);
    return { ok: true, payload: stringifyJson(answer) };
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    return {
      ok: false,
      kind: "provider_error",
      reason: error.reason === "not_found" ? "not_found" : "invalid_request",
      retryable: false,
      dispatch: "answered",
      details: JSON.stringify(`${error.reason}: ${error.message}`),
    };
  }
}

function query(evidence: Evidence, name: string, args: JsonObject): Json | Promise<Json> {
  if (name.endsWith("runs")) return evidence.runs(args);
  const { run_id, ...options } = args;
  if (typeof run_id !== "string") throw invalidQuery("run_id must be a string");
  if (name.endsWith("read")) return evidence.read(run_id, options);
  for (const key in options) checkChoice("an option must be", key, ["run_id"]);
  return evidence.open(run_id);
}
