/** What a trace and an inspection file share: JSON Lines of one run, numbered and timed. */

import { isJsonObject, type JsonObject, parseJson } from "../json/mod.ts";
import { demand, EvidenceError } from "./error.ts";

/** The members that every line has. */
export type Line = JsonObject & {
  run_id: string;
  trace_id: string;
  sequence: number;
  timestamp: string;
};

/** The deepest value that a run handles, inside the members of its record. */
export const MAX_DEPTH = 520;

/** One line, of the format's `version`. */
export function parseLine(text: string, version: number): Line {
  let line;
  try {
    line = parseJson(text, { maxDepth: MAX_DEPTH });
  } catch (cause) {
    throw new EvidenceError("malformed_source", "it is not JSON, or is cut short", cause);
  }
  demand(isJsonObject(line), "it is not a JSON object");
  const { schema_version, run_id, trace_id, sequence, timestamp } = line;
  if (schema_version !== version) {
    throw new EvidenceError("unsupported_version", `its schema_version is not ${version}`);
  }
  demand(isName(run_id) && isName(trace_id), "it has no run_id or no trace_id");
  demand(Number.isSafeInteger(sequence) && sequence as number > 0, "it has no sequence");
  demand(typeof timestamp === "string" && Date.parse(timestamp), "it has no timestamp");
  return line as Line;
}

/** Hands each line of one run to `accept`, in order. An error says at which line it arose. */
export function eachLine(text: string | null, version: number, accept: (line: Line) => void): void {
  demand(text !== null, "it is not a regular, readable UTF-8 file");
  let previous: Line | undefined;
  text.split("\n").forEach((written, index) => {
    if (!written.trim()) return;
    try {
      const line = parseLine(written, version);
      const { run_id, trace_id, sequence } = previous ?? { ...line, sequence: 0 };
      demand(line.run_id === run_id && line.trace_id === trace_id, "it belongs to another run");
      demand(line.sequence > sequence, "its sequence does not increase");
      accept(previous = line);
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      throw new EvidenceError(error.reason, `line ${index + 1}: ${error.message}`, error);
    }
  });
  demand(previous, "it is empty");
}

/** Whether `value` can be an identifier. */
export function isName(value: unknown): value is string {
  return typeof value === "string" && value.length > 0 && value.length <= 256;
}
