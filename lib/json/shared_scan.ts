/** The thread that has read a large text scans it, while another decodes and parses it. */

import { countMembers, parseJson } from "./parse.ts";
import { MAX_JSON_DEPTH, scan } from "./scan.ts";
import type { Json } from "./value.ts";

/** Shared memory that will hold `SURE`, `DOUBTFUL`, or else the number of members to expect. */
export type SharedScan = Int32Array;

const PENDING = 0;
/** The text needs more care than `JSON.parse` takes. */
const DOUBTFUL = -1;
/** `JSON.parse` gives all that is in the text. */
const SURE = -2;
const WORTHWHILE_BYTES = 100_000;
/** A longer text waits for its scan, since finding it too deep by parsing would take gigabytes. */
const MAX_UNSCANNED = 8_000_000;

/** Calls `send`, which hands `content` to another thread, and scans before it returns. */
export function scanAfterSending<T>(
  content: string | Uint8Array | undefined,
  send: (shared?: SharedScan) => T,
): T {
  if (typeof content !== "object" || content.length < WORTHWHILE_BYTES) return send();
  const shared = new Int32Array(new SharedArrayBuffer(4));
  const sent = send(shared);
  const { members, escapedKey, mayRepeat, stoppedAt } = scan(content, MAX_JSON_DEPTH, () => false);
  const found = mayRepeat && members > 0 ? members : SURE;
  Atomics.store(shared, 0, escapedKey || stoppedAt >= 0 ? DOUBTFUL : found);
  Atomics.notify(shared, 0);
  return sent;
}

function outcome(shared: SharedScan): number {
  Atomics.wait(shared, 0, PENDING);
  return Atomics.load(shared, 0);
}

/** {@linkcode parseJson} for the text that {@linkcode scanAfterSending} sent. */
export function parseWhileScanned(text: string, shared: SharedScan): Json {
  const known = text.length > MAX_UNSCANNED ? outcome(shared) : Atomics.load(shared, 0);
  if (known === DOUBTFUL) return parseJson(text);
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    return parseJson(text);
  }
  const found = outcome(shared);
  return found === SURE || found !== DOUBTFUL && countMembers(value) === found
    ? value
    : parseJson(text);
}
