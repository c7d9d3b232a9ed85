import {
  type Builtin,
  chargeJoined,
  chargeText,
  display,
  flatten,
  graphemes,
  indexAt,
  isCharacter,
  isNumber,
  items,
  MIN_LINKED,
  offsetOf,
  print,
  spend,
  substring,
  TextBuilder,
  type Value,
  wrongType,
} from "../../core.ts";
import { asString, textOf, toIndex } from "./arguments.ts";
import {
  findLastText,
  findText,
  isWhitespace,
  lowerCase,
  standsAt,
  trim,
  upperCase,
} from "./text.ts";

const FEW_ARGUMENTS = 16;
/** A shorter string is made flat unless it has one link at most. */
const LONG_TEXT = 256;
const LINK_BYTES = 32;
/** What links have cost since a string was last made flat. */
let linkBytes = 0;

/** The length of all `values` if they are strings, or else -1. */
function totalLength(values: readonly Value[]): number {
  spend(values.length);
  let length = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== "string") return -1;
    length += value.length;
  }
  return length;
}

/** The text of each of `values`, with `separator` between. */
export function join(
  values: readonly Value[],
  separator: string,
  textFor: (value: Value) => string = display,
): string {
  if (textFor === display) {
    const length = totalLength(values);
    if (length >= 0) {
      chargeText(length + separator.length * Math.max(values.length - 1, 0));
      return values.join(separator);
    }
  }
  const builder = new TextBuilder();
  for (let i = 0; i < values.length; i++) {
    if (i > 0 && separator !== "") builder.add(separator);
    builder.add(textFor(values[i]));
  }
  return builder.finish();
}

/** V8 links the longer part instead of copying it, so growing a string pays only for the rest. */
export function concatenate(a: string, b: string): string {
  const length = a.length + b.length;
  const longer = Math.max(a.length, b.length);
  chargeJoined(longer, length);
  if (length < LONG_TEXT) return longer < MIN_LINKED ? a + b : flatten(a + b);
  if ((linkBytes += LINK_BYTES) <= length) return a + b;
  linkBytes = 0;
  return flatten(a + b);
}

function str(values: readonly Value[]): string {
  if (values.length > FEW_ARGUMENTS) return join(values, "");
  let text = values.length === 0 ? "" : display(values[0]);
  for (let i = 1; i < values.length; i++) {
    const part = display(values[i]);
    text = text.length + part.length < LONG_TEXT ? text + part : concatenate(text, part);
  }
  if (text.length >= LONG_TEXT) return text;
  chargeText(text.length);
  return flatten(text);
}

/** `char`. */
export function character(value: Value): string {
  if (isCharacter(value)) return value as string;
  const code = isNumber(value) ? toIndex(value, "char") : -1;
  const isSurrogate = code >= 0xd800 && code <= 0xdfff;
  if (code >= 0 && code <= 0x10ffff && !isSurrogate) return String.fromCodePoint(code);
  throw wrongType("char", "a Unicode code point", value);
}

/** A function of clojure.string, which also answers to its bare name. */
export function stringFunction(
  name: string,
  params: string[],
  doc: string,
  run: (...args: Value[]) => Value,
  ...aliases: string[]
): Builtin {
  return { name: `clojure.string/${name}`, aliases: [name, ...aliases], params, doc, run };
}

function trimming(
  name: string,
  doc: string,
  ends?: "start" | "end",
  blank = isWhitespace,
): Builtin {
  return stringFunction(name, ["s"], doc, (s) => trim(asString(s, name), blank, ends));
}

function testing(name: string, doc: string, holds: (s: string, part: string) => boolean): Builtin {
  return stringFunction(
    name,
    ["s part"],
    doc,
    (s, part) => holds(textOf(s, name), asString(part, name)),
  );
}

function searching(name: string, doc: string, find: typeof findLastText): Builtin {
  return stringFunction(name, ["s part", "s part from"], doc, (s, part, from) => {
    const text = textOf(s, name);
    const index = from === undefined ? undefined : toIndex(from, name);
    const at = find(text, asString(part, name), index! > 0 ? offsetOf(text, index!) : index);
    return at < 0 ? null : indexAt(text, at);
  });
}

/** Making, testing and trimming strings. */
export const strings: Builtin[] = [
  {
    name: "str",
    params: ["x y", "& xs"],
    doc: "The text of each value, run together; nil adds nothing.",
    run: (x, y) => concatenate(display(x), display(y)),
    runAll: str,
  },
  {
    name: "pr-str",
    params: ["& xs"],
    doc: "The values as they would be written in a program, with spaces between.",
    runAll: (xs) => join(xs, " ", (x) => print(x)),
  },
  {
    name: "print-str",
    params: ["& xs"],
    doc: "Like pr-str, but strings are not quoted.",
    runAll: (xs) => join(xs, " ", (x) => print(x, false)),
  },
  {
    name: "char",
    params: ["code"],
    doc: "The one-character string for a code point.",
    run: character,
  },
  {
    name: "subs",
    params: ["s start", "s start end"],
    doc:
      'The characters from start up to end, which may lie past the last; "" if start is negative.',
    run(s, start, end) {
      const text = asString(s, "subs");
      const from = toIndex(start, "subs");
      return from < 0
        ? ""
        : substring(text, from, end === undefined ? Infinity : toIndex(end, "subs"));
    },
  },
  stringFunction(
    "join",
    ["coll", "separator coll"],
    "The text of each item, with separator between.",
    (a, b) => b === undefined ? join(items(a, "join"), "") : join(items(b, "join"), display(a)),
  ),
  stringFunction(
    "blank?",
    ["s"],
    "Whether s is nil, empty or all whitespace.",
    (s) => s === null || trim(asString(s, "blank?"), isWhitespace, "start") === "",
  ),
  trimming("trim", "s without whitespace at either end."),
  trimming("triml", "s without whitespace at its start.", "start"),
  trimming("trimr", "s without whitespace at its end.", "end"),
  trimming(
    "trim-newline",
    "s without the line breaks at its end.",
    "end",
    (code) => code === 10 || code === 13,
  ),
  stringFunction(
    "upper-case",
    ["s"],
    "s in capitals.",
    (s) => upperCase(textOf(s, "upper-case")),
    "upcase",
  ),
  stringFunction(
    "lower-case",
    ["s"],
    "s in small letters.",
    (s) => lowerCase(textOf(s, "lower-case")),
    "downcase",
  ),
  stringFunction("capitalize", ["s"], "s with a capital first, then small letters.", (s) => {
    const text = textOf(s, "capitalize");
    const first = substring(text, 0, 1);
    return upperCase(first) + lowerCase(text.slice(first.length));
  }),
  testing("starts-with?", "Whether s begins with part.", (s, part) => standsAt(s, part, 0)),
  testing(
    "ends-with?",
    "Whether s ends with part.",
    (s, part) => standsAt(s, part, s.length - part.length),
  ),
  testing("includes?", "Whether part occurs in s.", (s, part) => findText(s, part) >= 0),
  searching("index-of", "Where part first occurs, at or after from; nil if nowhere.", findText),
  searching(
    "last-index-of",
    "Where part last occurs, at or before from; nil if nowhere.",
    findLastText,
  ),
  {
    name: "clojure.string/reverse",
    params: ["s"],
    doc: "The characters of s in the opposite order, as a string.",
    run: (s) => join(graphemes(asString(s, "reverse")).reverse(), ""),
  },
];
