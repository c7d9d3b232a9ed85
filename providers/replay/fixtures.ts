/**
 * Reads a replay fixture file. A refusal names the rule and the line, and nothing the line holds.
 */

import { providerSubject, PtcError } from "../../lib/config/diagnostic.ts";
import { FileError, hostReference, joinPath, readText } from "../../lib/config/files.ts";
import type { ReplaySelection } from "../../lib/config/plan.ts";
import {
  isJsonObject,
  type Json,
  JsonError,
  type JsonObject,
  parseJson,
  stringifyJson,
  utf8Length,
  WholeFloat,
} from "../../lib/json/mod.ts";
import type { CallResult, ModelUsage } from "../../lib/kernel/provider_port.ts";
import { decimalOf, microunits } from "../llm/money.ts";

export interface Fixtures {
  readonly text: string;
  /** The answers to each request hash, in order. */
  readonly entries: ReadonlyMap<string, readonly CallResult[]>;
}

const MAX_FILE_BYTES = 8_000_000;
const MAX_RESPONSES = 1_024;
const KEYS = ["schema_version", "request_hash", "response", "responses"];

/** The usage that a response records. A cost is in microunits, or a bare number of dollars. */
function usageOf({ tokens }: JsonObject): ModelUsage | undefined {
  if (!isJsonObject(tokens)) return undefined;
  const count = (value: Json) =>
    Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : undefined;
  const cost = tokens.total_cost ?? null;
  const dollars = decimalOf(typeof cost === "string" ? cost : stringifyJson(cost));
  return {
    input: count(tokens.input),
    output: count(tokens.output),
    cacheCreation: count(tokens.cache_creation),
    cacheRead: count(tokens.cache_read),
    costMicrousd: isJsonObject(cost) ? count(cost.microunits) : dollars && microunits([dollars]),
  };
}

function readLine(line: string, maxBytes: number, refuse: (rule: string) => never) {
  let entry: Json;
  try {
    entry = parseJson(line);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return refuse("is not valid JSON, or repeats a key; each line is one whole object");
  }
  if (!isJsonObject(entry)) return refuse("must be a JSON object");
  if (Object.keys(entry).some((key) => !KEYS.includes(key))) {
    refuse(`may have only the keys ${KEYS.join(", ")}`);
  }
  const { schema_version, request_hash: hash, response, responses = [response] } = entry;
  const version = schema_version instanceof WholeFloat ? schema_version.value : schema_version;
  if (version !== 1) refuse("needs schema_version 1");
  if (typeof hash !== "string" || !/^sha256:[\da-f]{64}$/.test(hash)) {
    return refuse('needs a request_hash of "sha256:" and 64 lowercase hex digits');
  }
  if ("response" in entry === "responses" in entry) {
    refuse("needs exactly one of response and responses");
  }
  if (!Array.isArray(responses) || !responses.length || responses.length > MAX_RESPONSES) {
    return refuse(`needs responses to be a list of 1 to ${MAX_RESPONSES} objects`);
  }
  const answers = responses.map((answer): CallResult => {
    if (!isJsonObject(answer)) return refuse("needs each response to be a JSON object");
    const payload = stringifyJson(answer);
    if (utf8Length(payload) > maxBytes) {
      refuse(`has a response over max_result_bytes (${maxBytes})`);
    }
    return { ok: true, payload, usage: usageOf(answer) };
  });
  return { hash, answers };
}

/** Throws a `PtcError` with the code `fixtures_unreadable`. */
export function readFixtures(selection: ReplaySelection, hostDir: string): Fixtures {
  const { installation: { fixtures: path }, config } = selection;
  const refuse = (rule: string, line?: number): never => {
    throw new PtcError("fixtures_unreadable", {
      message: `${line ? `replay fixture line ${line}` : "the replay fixture file"} ${rule}`,
      subject: providerSubject(selection, "local"),
      file: joinPath(hostDir, path),
      line,
    });
  };
  let text: string;
  try {
    text = readText(hostReference(hostDir, path), MAX_FILE_BYTES);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return refuse(error.message);
  }
  const entries = new Map<string, CallResult[]>();
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (!line.trim()) return;
    const refuseLine = (rule: string) => refuse(rule, index + 1);
    const { hash, answers } = readLine(line, config.max_result_bytes, refuseLine);
    if (entries.has(hash)) refuseLine("repeats the request_hash of an earlier line");
    if (entries.size === config.max_entries) refuseLine(`exceeds max_entries (${entries.size})`);
    entries.set(hash, answers);
  });
  return entries.size ? { text, entries } : refuse("has no entries");
}
