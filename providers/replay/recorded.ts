/** A recorded model's answers, as a fixture file. */

import type { Entry } from "../../lib/evidence/recording/format.ts";
import { type Json, type JsonObject, parseJson, stringifyJson } from "../../lib/json/mod.ts";
import { requestHash } from "./mod.ts";

/** Empty if the model never answered. A fixture cannot hold a failure, so those are left out. */
export async function fixtureLines(entries: readonly Entry[], alias: string): Promise<string[]> {
  const payloads = new Map<number, string>();
  for (const entry of entries) {
    if (entry.type === "answer" && entry.result.ok) payloads.set(entry.id, entry.result.payload);
  }
  const byHash = new Map<string, Json[]>();
  for (const entry of entries) {
    if (entry.type !== "request" || entry.alias !== alias || !payloads.has(entry.id)) continue;
    const hash = await requestHash(parseJson(entry.payload) as JsonObject);
    if (!byHash.has(hash)) byHash.set(hash, []);
    byHash.get(hash)!.push(parseJson(payloads.get(entry.id)!));
  }
  return [...byHash].map(([request_hash, responses]) => {
    const answer: JsonObject = responses.length > 1 ? { responses } : { response: responses[0] };
    return `${stringifyJson({ schema_version: 1, request_hash, ...answer })}\n`;
  });
}
