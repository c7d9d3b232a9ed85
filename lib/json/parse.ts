import { parseEscapedKeys } from "./escaped_keys.ts";
import { MAX_JSON_DEPTH, type Outline, scan } from "./scan.ts";
import { isStandIn, standInIndex, StandIns } from "./stand_ins.ts";
import { blankComments, diagnose, JsonError } from "./syntax.ts";
import type { Json, JsonObject } from "./value.ts";

interface ParseOptions {
  /** How many arrays and objects may enclose one another. */
  readonly maxDepth?: number;
  /** Whether comments and trailing commas are allowed. */
  readonly comments?: boolean;
}

/** A text up to this length is encoded into one array, since a new one costs more than its scan. */
const SHORT_TEXT = 4096;
const encoder = new TextEncoder();
let scratch: Uint8Array | undefined;

/**
 * Parses strict JSON without losing large integers or whole floats, and refuses duplicate keys.
 *
 * `JSON.parse` does the work. A scan beforehand counts members and swaps the numbers it would
 * spoil for stand-ins; if need be, a walk afterwards swaps them back, and finds fewer members if
 * a key repeated.
 */
export function parseJson(source: string, options: ParseOptions = {}): Json {
  const text = options.comments ? blankComments(source) : source;
  const standIns = new StandIns(text);
  const maxDepth = options.maxDepth ?? MAX_JSON_DEPTH;
  const { members, escapedKey, mayRepeat } = scanText(text, maxDepth, standIns);
  const safe = standIns.finish();
  let holder: Json[];
  try {
    holder = [escapedKey ? parseEscapedKeys(safe) as Json : JSON.parse(safe)];
  } catch {
    throw diagnose(text);
  }
  const needsWalk = mayRepeat || standIns.exact.length > 0;
  if (needsWalk && restore(holder, standIns.exact) !== members) throw diagnose(text);
  return holder[0];
}

/** The bytes of a short text last until the next call. */
function encode(text: string): Uint8Array {
  if (text.length > SHORT_TEXT) return encoder.encode(text);
  scratch ??= new Uint8Array(SHORT_TEXT * 3);
  return scratch.subarray(0, encoder.encodeInto(text, scratch).written);
}

function scanText(text: string, maxDepth: number, standIns: StandIns): Outline {
  const bytes = encode(text);
  // How many more bytes than UTF-16 units come before `read`. Offsets are asked for in order.
  let read = bytes.length === text.length ? Infinity : 0;
  let surplus = 0;
  const inText = (offset: number) => {
    for (; read < offset; read++) {
      surplus += bytes[read] >= 0xf0 ? -1 : bytes[read] >> 6 === 2 ? 1 : 0;
    }
    return offset - surplus;
  };
  const outline = scan(bytes, maxDepth, (start, end) => {
    standIns.consider(inText(start), inText(end));
    return true;
  });
  if (outline.stoppedAt < 0) return outline;
  const message = `values are nested more than ${maxDepth} deep`;
  throw new JsonError("depth", message, inText(outline.stoppedAt));
}

/** The members of all objects in a value that has no stand-ins. */
export function countMembers(value: Json): number {
  return restore([value], []);
}

/** Replaces stand-ins beneath `node`, and counts the members of its objects. */
function restore(node: Json[] | JsonObject, exact: Json[]): number {
  let members = 0;
  if (Array.isArray(node)) {
    for (let i = 0; i < node.length; i++) {
      const item = node[i];
      if (typeof item === "object") members += item ? restore(item as JsonObject, exact) : 0;
      else if (isStandIn(item)) node[i] = exact[standInIndex(item)];
    }
    return members;
  }
  for (const key in node) {
    const item = node[key];
    members++;
    if (typeof item === "object") members += item ? restore(item as JsonObject, exact) : 0;
    else if (isStandIn(item)) node[key] = exact[standInIndex(item)];
  }
  return members;
}
