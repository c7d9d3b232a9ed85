/** Java's named character classes and anchors, as JavaScript source. */

import { charSet, escapeCode, type Node } from "./tree.ts";

/** Java's inline flags, as the letters that are switched on. */
type Flags = string;

export const ANY_CHARACTER = "[\\u{0}-\\u{10ffff}]";
export const TEXT_START: Node = { type: "assert", source: "^" };
export const TEXT_END: Node = {
  type: "assert",
  source: "$",
  next: { type: "set", source: "[]", mask: 0n },
};

const RARE_BREAKS = "\\u{85}\\u{2028}\\u{2029}";
const UNICODE_WORD = "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}";
const UNICODE_GRAPH = "[^\\p{White_Space}\\p{Cc}\\p{Cs}\\p{Cn}]";

/** The members of each POSIX class: by default, and under `(?U)`. */
const POSIX: Record<string, [string, string]> = {
  lower: ["a-z", "\\p{Lowercase}"],
  upper: ["A-Z", "\\p{Uppercase}"],
  ascii: ["\\x00-\\x7f", "\\x00-\\x7f"],
  alpha: ["a-zA-Z", "\\p{Alphabetic}"],
  digit: ["0-9", "\\p{Nd}"],
  alnum: ["a-zA-Z0-9", "\\p{Alphabetic}\\p{Nd}"],
  punct: ["\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e", "\\p{P}"],
  graph: ["\\x21-\\x7e", UNICODE_GRAPH],
  print: ["\\x20-\\x7e", `${UNICODE_GRAPH}\\p{Zs}`],
  blank: ["\\x20\\t", "\\p{Zs}\\t"],
  cntrl: ["\\x00-\\x1f\\x7f", "\\p{Cc}"],
  xdigit: ["0-9a-fA-F", "\\p{Nd}\\p{Hex_Digit}"],
  space: ["\\x20\\t-\\r", "\\p{White_Space}"],
  word: ["\\w", UNICODE_WORD],
};

/** The characters of Java's `Character.isWhitespace`: no-break spaces are not among them. */
export const JAVA_WHITESPACE = "\\t-\\r\\x1c-\\x20\\u{1680}\\u{2000}-\\u{2006}" +
  "\\u{2008}-\\u{200a}\\u{2028}\\u{2029}\\u{205f}\\u{3000}";

const ALIASES: Record<string, string> = {
  javalowercase: "\\p{Lowercase}",
  javauppercase: "\\p{Uppercase}",
  javawhitespace: JAVA_WHITESPACE,
  javadigit: "\\p{Nd}",
  javaletter: "\\p{L}",
  javaletterordigit: "\\p{L}\\p{Nd}",
  whitespace: "\\p{White_Space}",
  hexdigit: "\\p{Hex_Digit}",
  titlecase: "\\p{Lt}",
};

/** The class of `\d`, `\s`, `\w`, `\h`, `\v` or their capitals; otherwise undefined. */
export function shorthand(letter: string, flags: Flags): string | undefined {
  const column = flags.includes("U") ? 1 : 0;
  const members = {
    d: POSIX.digit[column],
    s: POSIX.space[column],
    w: POSIX.word[column],
    h: "\\t\\p{Zs}\\u{180e}",
    v: `\\n-\\r${RARE_BREAKS}`,
  }[letter.toLowerCase()];
  return members && `[${letter < "a" ? "^" : ""}${members}]`;
}

/** The members of `\p{name}`, or undefined when no property has that name. */
export function property(name: string, flags: Flags): string | undefined {
  if (!/^[\w=]+$/.test(name)) return undefined;
  const bare = name.replace(/^Is/, "");
  const key = bare.toLowerCase();
  const unicode = bare !== name || flags.includes("U");
  if (flags.includes("i")) {
    if (/^(?:l[lut]|(?:java)?(?:low|upp)ercase)$/.test(key)) return "\\p{Cased}";
    if (key === "lower" || key === "upper") return unicode ? "\\p{Cased}" : "a-zA-Z";
  }
  if (Object.hasOwn(POSIX, key)) return POSIX[key][unicode ? 1 : 0];
  if (Object.hasOwn(ALIASES, key)) return ALIASES[key];
  const value = bare.replace(/^\w+=/, "");
  const titled = value.toLowerCase().replace(/(?<![a-z])[a-z]/g, (c) => c.toUpperCase());
  return [bare, value, titled, `sc=${titled}`].map((spelling) => `\\p{${spelling}}`).find(compiles);
}

function compiles(source: string): boolean {
  try {
    return new RegExp(source, "u").unicode;
  } catch {
    return false;
  }
}

/** The members from `low` to `high`, with the other case of ASCII letters under `(?i)`. */
export function range(low: number, high: number, flags: Flags): string {
  const span = (from: number, to: number, shift: number) =>
    from > to ? "" : `${escapeCode(from + shift)}-${escapeCode(to + shift)}`;
  if (!flags.includes("i")) return span(low, high, 0);
  return span(low, high, 0) + span(Math.max(low, 65), Math.min(high, 90), 32) +
    span(Math.max(low, 97), Math.min(high, 122), -32);
}

/** The class that `.` stands for. */
export function dot(flags: Flags): string {
  if (flags.includes("s")) return ANY_CHARACTER;
  return flags.includes("d") ? "[^\\n]" : `[^\\n\\r${RARE_BREAKS}]`;
}

/** `^`, which under `(?m)` matches at the start of each line, but never at the end of the text. */
export function lineStart(flags: Flags): Node {
  if (!flags.includes("m")) return TEXT_START;
  const source = `(?<!${dot(flags.replaceAll("s", ""))})(?!$)`;
  return { type: "assert", source: flags.includes("d") ? source : `${source}(?!(?<=\\r)\\n)` };
}

/** `$`, which even without `(?m)` matches before a line break that ends the text. */
export function lineEnd(flags: Flags): Node {
  const lineBreak = flags.includes("d") ? "\\n" : `\\r\\n?|(?<!\\r)\\n|[${RARE_BREAKS}]`;
  return {
    type: "assert",
    source: flags.includes("m") ? `(?=${lineBreak}|$)` : `(?=(?:${lineBreak})?$)`,
    next: charSet(`[\\n\\r${RARE_BREAKS}]`),
  };
}

/** `\b` or `\B`, which agree with `\w` on what a word is. */
export function wordBoundary(letter: string, flags: Flags): Node {
  if (!flags.includes("U")) return { type: "assert", source: `\\${letter}` };
  const word = `[${UNICODE_WORD}]`;
  const edge = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
  return { type: "assert", source: `(?${letter === "b" ? "=" : "!"}${edge})` };
}
