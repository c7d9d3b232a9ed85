import {
  type Builtin,
  charge,
  Cutter,
  graphemes,
  hold,
  isCharacter,
  type Value,
  wrongType,
} from "../../core.ts";
import { type Match, type Matches, nextIndex } from "../../regex/mod.ts";
import { asString, toIndex } from "./arguments.ts";
import { Regex } from "./regex_value.ts";
import { stringFunction } from "./strings.ts";
import { findText } from "./text.ts";

/** The places where a string or a regex matches. One match is valid until the next is asked for. */
export function occurrences(text: string, target: string | Regex): Matches {
  const needle = typeof target === "string" ? target : target.matcher.literal;
  if (needle === undefined) return (target as Regex).findAll(text);
  const match = [needle] as Match;
  let from = 0;
  return () => {
    match.index = from > text.length ? -1 : findText(text, needle, from);
    from = needle ? match.index + needle.length : nextIndex(text, from);
    return match.index < 0 ? null : match;
  };
}

/** Nothing follows the loop: V8 compiles a long one as it runs, and gives up at unseen code. */
function partsBetween(text: string, needle: string, limit: number): string[] {
  const cutter = new Cutter(text);
  const parts = hold<string[]>([]);
  const { length } = text;
  for (let start = 0, at = 0; at >= 0; start = at + needle.length) {
    at = parts.length + 1 === limit ? -1 : findText(text, needle, start);
    const end = at < 0 ? length : at;
    charge(24 + end - start);
    parts.push(cutter.cut(start, end));
  }
  return parts;
}

function partsAround(text: string, next: Matches, limit: number): string[] {
  const cutter = new Cutter(text);
  const parts = hold<string[]>([]);
  for (let start = 0, match: Match | null | undefined; match !== null;) {
    match = parts.length + 1 === limit ? null : next();
    if (match?.index === 0 && match[0] === "") continue;
    const end = match ? match.index : text.length;
    charge(24 + end - start);
    parts.push(cutter.cut(start, end));
    start = end + (match ? match[0].length : 0);
  }
  return parts;
}

/** Java's `split`: at most `limit` parts if it is positive; no empty parts at the end if it is 0. */
export function split(text: string, separator: string | Regex, limit: number): string[] {
  const needle = typeof separator === "string" ? separator : separator.matcher.literal;
  const parts = needle
    ? partsBetween(text, needle, limit)
    : (limit <= 0 && separator instanceof Regex && separator.splitQuickly(text)) ||
      partsAround(text, occurrences(text, separator), limit);
  if (limit === 0 && text !== "") { while (parts[parts.length - 1] === "") parts.pop(); }
  return parts;
}

function splitLines(s: Value): string[] {
  const text = asString(s, "split-lines");
  if (!text.includes("\r")) return split(text, "\n", 0);
  return split(text, /(?<!\r)\n/.test(text) ? new Regex("\\r?\\n") : "\r\n", 0);
}

function splitString(s: Value, separator: Value, limit: Value = 0): Value {
  const text = asString(s, "split");
  if (separator === "" && limit === 0) return graphemes(text);
  if (separator instanceof Regex || isCharacter(separator)) {
    return split(text, separator as string | Regex, toIndex(limit, "split"));
  }
  throw wrongType("split", 'a regex such as #", " or a single character to split at', separator);
}

/** Cutting a string into parts. */
export const splitting: Builtin[] = [
  stringFunction(
    "split",
    ["s re", "s re limit"],
    "The parts of s between matches of a regex or one character. Empty parts at the end are " +
      "dropped, unless a limit is given: the most parts, or -1 for all.",
    splitString,
  ),
  stringFunction(
    "split-lines",
    ["s"],
    "The lines of s, without empty ones at the end.",
    splitLines,
  ),
];
