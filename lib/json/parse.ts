import { parseEscapedKeys } from "./escaped_keys.ts";
import { blankComments, diagnose, JsonError } from "./syntax.ts";
import { float, integer, type Json, type JsonObject } from "./value.ts";

export interface ParseOptions {
  /** How many arrays and objects may enclose one another. */
  readonly maxDepth?: number;
  /** Whether comments and trailing commas are allowed. */
  readonly comments?: boolean;
}

/** Low enough for every recursive walk of a parsed value to fit the stack. */
export const MAX_JSON_DEPTH = 512;
/** Converting a longer integer would take time out of proportion to its text. */
export const MAX_NUMBER_LENGTH = 100_000;

const NUMBER = /^-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
/** Stand-ins are multiples of this. Every real number as large gets a stand-in itself. */
const STAND_IN = 1e20;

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
  const exact: Json[] = [];
  let [members, depth, copied, rewritten] = [0, 0, 0, ""];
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
      let point = false;
      for (; at + 1 < text.length; at++) {
        const next = text.charCodeAt(at + 1);
        if (next >= 0x30 && next <= 0x39) continue;
        if (next === 0x2e) point = true;
        else if ((next | 0x20) === 0x65 || next === 0x2b || next === 0x2d) risky = true;
        else break;
      }
      if (!risky && at - start < 15 && !(point && text.charCodeAt(at) === 0x30)) continue;
      const value = spoiledNumber(text.slice(start, at + 1), start);
      if (value === undefined) continue;
      rewritten += `${text.slice(copied, start)}${exact.push(value)}e20`;
      copied = at + 1;
    }
  }
  return { text: copied ? rewritten + text.slice(copied) : text, members, exact, escapedKey };
}

function closingQuote(text: string, at: number): number {
  while ((at = text.indexOf('"', at + 1)) >= 0) {
    let before = at - 1;
    while (text.charCodeAt(before) === 0x5c) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** The value of `token`, unless `JSON.parse` gets it right or rejects it. */
function spoiledNumber(token: string, offset: number): Json | undefined {
  const value = Number(token);
  if (value % 1 !== 0 && Number.isFinite(value)) return undefined;
  const match = NUMBER.exec(token);
  if (!match) return undefined;
  const isFloat = match[1] !== undefined || match[2] !== undefined;
  if (isFloat && !Number.isFinite(value)) {
    throw new JsonError("number", "a float is too large for 64 bits", offset);
  }
  if (token.length > MAX_NUMBER_LENGTH) {
    throw new JsonError("number", `a number has more than ${MAX_NUMBER_LENGTH} digits`, offset);
  }
  return isFloat ? float(value) : integer(BigInt(token));
}

/** Replaces stand-ins beneath `node`, and counts the members of its objects. */
function restore(node: Json[] | JsonObject, exact: Json[]): number {
  let members = 0;
  if (Array.isArray(node)) {
    for (let i = 0; i < node.length; i++) {
      const item = node[i];
      if (typeof item === "object") members += item ? restore(item as JsonObject, exact) : 0;
      else if (isStandIn(item)) node[i] = exact[Math.round(item / STAND_IN) - 1];
    }
    return members;
  }
  for (const key in node) {
    const item = node[key];
    members++;
    if (typeof item === "object") members += item ? restore(item as JsonObject, exact) : 0;
    else if (isStandIn(item)) node[key] = exact[Math.round(item / STAND_IN) - 1];
  }
  return members;
}

function isStandIn(item: Json): item is number {
  return typeof item === "number" && item >= STAND_IN;
}
