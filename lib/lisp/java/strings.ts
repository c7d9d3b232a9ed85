/**
 * The members of String, which count UTF-16 units, and the few of Object and List that share names.
 */

import { format } from "../builtins/scalars/format.ts";
import { Regex } from "../builtins/scalars/regex_value.ts";
import { replaceText } from "../builtins/scalars/replacing.ts";
import { split } from "../builtins/scalars/splitting.ts";
import { character, concatenate, join } from "../builtins/scalars/strings.ts";
import {
  findLastText,
  findText,
  lowerCase,
  standsAt,
  trim,
  upperCase,
} from "../builtins/scalars/text.ts";
import {
  type Builtin,
  chargeText,
  compare,
  count,
  display,
  isInteger,
  isMap,
  isVector,
  items,
  LispError,
  LispSet,
  sameKey,
  slice,
  spend,
  type Value,
  type Vector,
  vectorGet,
} from "../core.ts";
import { splitsPair } from "../regex/mod.ts";
import { javaInt, javaString, member, outOfDomain, wrongClass } from "./member.ts";

function method(
  name: string,
  params: string,
  doc: string,
  body: (s: string, who: string, a: Value, b?: Value) => Value,
): Builtin {
  return member(name, params, doc, (who, s, a, b) => body(javaString(who, s), who, a, b));
}

function units(who: string, s: string, start: number, end: number): string {
  if (start < 0 || start > end || end > s.length) {
    throw outOfDomain(who, `a range within 0 to ${s.length} (subs never fails)`, [start, end]);
  }
  if (start === end || !splitsPair(s, start) && !splitsPair(s, end)) return slice(s, start, end);
  throw new LispError(
    "invalid_java_string",
    `${who} would cut a character in half; use subs or nth`,
  );
}

function position(vector: Vector, item: Value, last = false): number {
  for (let n = 0; n < vector.length; n++) {
    spend(1);
    const index = last ? vector.length - 1 - n : n;
    if (sameKey(vectorGet(vector, index)!, item)) return index;
  }
  return -1;
}

function searching(name: string, doc: string, find: typeof findLastText): Builtin {
  return member(
    name,
    "s part | s part from",
    `Where part ${doc} occurs in a string or vector, or -1.`,
    (who, s, part, from) => {
      if (isVector(s) && from === undefined) return position(s, part, find === findLastText);
      const needle = isInteger(part) ? character(part) : javaString(who, part);
      return find(javaString(who, s), needle, from === undefined ? undefined : javaInt(who, from));
    },
  );
}

function contains(who: string, s: Value, part: Value): boolean {
  if (isVector(s)) return position(s, part) >= 0;
  return s instanceof LispSet
    ? s.has(part)
    : findText(javaString(who, s), javaString(who, part)) >= 0;
}

function isCollection(value: Value): boolean {
  return isVector(value) || isMap(value) || value instanceof LispSet;
}

function receiver(who: string, value: Value): Value {
  if (value !== null) return value;
  throw wrongClass(who, "a value", value);
}

function compareTo(who: string, a: Value, b: Value): number {
  if (typeof a !== "string") return compare(receiver(who, a), receiver(who, b));
  const other = javaString(who, b);
  const shared = Math.min(a.length, other.length);
  spend(shared);
  let at = 0;
  while (at < shared && a.charCodeAt(at) === other.charCodeAt(at)) at++;
  return at < shared ? a.charCodeAt(at) - other.charCodeAt(at) : a.length - other.length;
}

function regexReplacing(name: string, doc: string, all: boolean): Builtin {
  return method(
    name,
    "s regex replacement",
    `s with ${doc} of a regex, given as a string, replaced.`,
    (s, who, regex, by) =>
      replaceText(s, new Regex(javaString(who, regex)), javaString(who, by!), all),
  );
}

export const strings: Builtin[] = [
  method(
    ".length",
    "s",
    "The number of UTF-16 units in s; count gives characters.",
    (s) => s.length,
  ),
  method(
    ".substring",
    "s start | s start end",
    "The UTF-16 units from start up to end.",
    (s, who, start, end = s.length) => units(who, s, javaInt(who, start), javaInt(who, end)),
  ),
  method(
    ".charAt",
    "s index",
    "The UTF-16 unit at index, as a string.",
    (s, who, index) => units(who, s, javaInt(who, index), javaInt(who, index) + 1),
  ),
  searching(".indexOf", "first", findText),
  searching(".lastIndexOf", "last", findLastText),
  member(".contains", "s part", "Whether part occurs in a string, vector or set.", contains),
  method(
    ".startsWith",
    "s part | s part offset",
    "Whether part stands at the start of s, or at offset.",
    (s, who, part, offset = 0) => standsAt(s, javaString(who, part), javaInt(who, offset)),
  ),
  method(
    ".endsWith",
    "s part",
    "Whether s ends with part.",
    (s, who, part) => standsAt(s, javaString(who, part), s.length - (part as string).length),
  ),
  member(
    ".isEmpty",
    "s",
    "Whether a string or collection has nothing in it.",
    (who, s) => isCollection(s) ? count(s, who) === 0 : javaString(who, s) === "",
  ),
  method(".isBlank", "s", "Whether s is empty or all whitespace.", (s) => trim(s) === ""),
  method(
    ".trim",
    "s",
    "s without spaces and control characters at its ends.",
    (s) => trim(s, (code) => code <= 32),
  ),
  method(".strip", "s", "s without whitespace at its ends.", (s) => trim(s)),
  method(".toUpperCase", "s", "s in capitals.", upperCase),
  method(".toLowerCase", "s", "s in small letters.", lowerCase),
  method(
    ".concat",
    "s other",
    "s followed by other.",
    (s, who, other) => concatenate(s, javaString(who, other)),
  ),
  method(".repeat", "s n", "s, n times over.", (s, who, n) => {
    const times = javaInt(who, n);
    if (times < 0) throw outOfDomain(who, "a count from zero up", n);
    chargeText(s.length * times);
    return s.repeat(times);
  }),
  method(
    ".replace",
    "s old new",
    "s with each occurrence of the string old replaced.",
    (s, who, old, by) => replaceText(s, javaString(who, old), javaString(who, by!), true),
  ),
  regexReplacing(".replaceAll", "every match", true),
  regexReplacing(".replaceFirst", "the first match", false),
  method(
    ".split",
    "s regex | s regex limit",
    "Like split, with the regex given as a string.",
    (s, who, regex, limit = 0) => split(s, new Regex(javaString(who, regex)), javaInt(who, limit)),
  ),
  method(
    ".matches",
    "s regex",
    "Whether a regex, given as a string, matches all of s.",
    (s, who, regex) => new Regex(javaString(who, regex)).find(s, true) !== null,
  ),
  method(
    ".equalsIgnoreCase",
    "s other",
    "Whether the strings differ at most in case.",
    (s, who, other) => {
      if (other === null || javaString(who, other).length !== s.length) return false;
      return lowerCase(upperCase(s)) === lowerCase(upperCase(other as string));
    },
  ),
  member(
    ".equals",
    "x y",
    "Like =, except that 1 and 1.0 differ.",
    (who, x, y) => sameKey(receiver(who, x), y),
  ),
  member(
    ".compareTo",
    "x y",
    "Negative, zero or positive as x sorts before, with or after y.",
    compareTo,
  ),
  member(".toString", "x", "Like str, but nil is an error.", (who, x) => display(receiver(who, x))),
  member("String/valueOf", "x", 'Like str, but nil gives "null".', (_, x) => display(x ?? "null")),
  member(
    "String/join",
    "separator coll",
    "The strings of coll with separator between.",
    (who, separator, coll) => {
      if (!isVector(coll) && !(coll instanceof LispSet)) {
        throw wrongClass(who, "a vector or a set", coll);
      }
      return join(
        items(coll, who),
        javaString(who, separator),
        (x) => javaString(who, x ?? "null"),
      );
    },
  ),
  member(
    "String/format",
    "template args",
    "Like format, with the arguments in a vector.",
    (who, template, args) => format(javaString(who, template), items(args, who)),
  ),
  member("Pattern/compile", "s", "Like re-pattern.", (who, s) => new Regex(javaString(who, s))),
  member(
    "Pattern/quote",
    "s",
    "The text of a regex that matches exactly s.",
    (who, s) => `\\Q${replaceText(javaString(who, s), "\\E", "\\E\\\\E\\Q", true)}\\E`,
  ),
];
