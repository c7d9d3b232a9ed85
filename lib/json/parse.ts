import { parseEscapedKeys } from "./escaped_keys.ts";
import { isStandIn, standInIndex, StandIns } from "./stand_ins.ts";
import { blankComments, diagnose, JsonError } from "./syntax.ts";
import type { Json, JsonObject } from "./value.ts";

export interface ParseOptions {
  /** How many arrays and objects may enclose one another. */
  readonly maxDepth?: number;
  /** Whether comments and trailing commas are allowed. */
  readonly comments?: boolean;
}

/** Low enough for every recursive walk of a parsed value to fit the stack. */
export const MAX_JSON_DEPTH = 512;

/**
 * Parses strict JSON without losing large integers or whole floats, and refuses duplicate keys.
 *
 * `JSON.parse` does the work. A scan beforehand counts members and swaps the numbers it would
 * spoil for stand-ins; a walk afterwards swaps them back, and finds fewer members if a key repeated.
 */
export function parseJson(source: string, options: ParseOptions = {}): Json {
  const text = options.comments ? blankComments(source) : source;
  const scanned = scan(text, options.maxDepth ?? MAX_JSON_DEPTH);
  let holder: Json[];
  try {
    holder = [
      scanned.escapedKey ? parseEscapedKeys(scanned.text) as Json : JSON.parse(scanned.text),
    ];
  } catch {
    throw diagnose(text);
  }
  if (restore(holder, scanned.exact) !== scanned.members) throw diagnose(text);
  return holder[0];
}

type Scanned = { text: string; members: number; exact: Json[]; escapedKey: boolean };

function scan(text: string, maxDepth: number): Scanned {
  const standIns = new StandIns(text);
  let [members, depth] = [0, 0];
  let [quote, backslash, escapedKey] = [0, -1, false];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x22) at = closingQuote(text, quote = at);
    else if (code === 0x3a) {
      members++;
      if (backslash < quote && (backslash = text.indexOf("\\", quote)) < 0) backslash = text.length;
      escapedKey ||= backslash < at;
    } else if ((code | 0x20) === 0x7d) depth--;
    else if ((code | 0x20) === 0x7b) {
      if (++depth > maxDepth) {
        throw new JsonError("depth", `values are nested more than ${maxDepth} deep`, at);
      }
    } else if (code === 0x2d || (code >= 0x30 && code <= 0x39)) {
      const start = at;
      let risky = code === 0x2d && text.charCodeAt(at + 1) === 0x30;
      let point = -1;
      for (; at + 1 < text.length; at++) {
        const next = text.charCodeAt(at + 1);
        if (next >= 0x30 && next <= 0x39) continue;
        if (next === 0x2e) point = at + 1;
        else if ((next | 0x20) === 0x65 || next === 0x2b || next === 0x2d) risky = true;
        else break;
      }
      if (!risky && (point < 0 ? at - start < 15 : isPlainFraction(text, start, point, at))) {
        continue;
      }
      standIns.consider(start, at + 1);
    }
  }
  return { text: standIns.finish(), members, exact: standIns.exact, escapedKey };
}

/** Whether a number with a point and no exponent is surely no whole float. */
function isPlainFraction(text: string, start: number, point: number, last: number): boolean {
  const tenths = text.charCodeAt(point + 1) - 0x30;
  if (tenths >= 1 && tenths <= 8 && point - start < 14) return true;
  return last - start < 15 && text.charCodeAt(last) !== 0x30;
}

function closingQuote(text: string, at: number): number {
  while ((at = text.indexOf('"', at + 1)) >= 0) {
    let before = at - 1;
    while (text.charCodeAt(before) === 0x5c) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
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
