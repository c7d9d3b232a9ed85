import { type Builtin, chargeText, detached, hold, type Value, wrongType } from "../../core.ts";
import { asString, toIndex } from "./arguments.ts";
import { parseLong } from "./parsing.ts";
import { asRegex, matchValue, Regex } from "./regex_value.ts";
import { split } from "./splitting.ts";

function toRegex(value: Value, who: string): Regex {
  if (typeof value === "string") return new Regex(value);
  if (value instanceof Regex) return value;
  throw wrongType(who, "a string or a regex", value);
}

function extract(who: string, pattern: Value, s: Value, group: Value = 1): string | null {
  const regex = toRegex(pattern, who);
  const text = asString(s, who);
  const found = regex.find(text)?.[toIndex(group, who)];
  chargeText(found?.length ?? 0);
  return found === undefined ? null : detached(found, text);
}

function everyMatch(regex: Regex, text: string): Value[] {
  const next = regex.findAll(text);
  const found = hold<Value[]>([]);
  for (let match; (match = next());) found.push(matchValue(match, text));
  return found;
}

function finding(name: string, doc: string, whole: boolean): Builtin {
  const run = (re: Value, s: Value) =>
    matchValue(asRegex(re, name).find(asString(s, name), whole), s as string);
  return { name, params: ["re s"], doc, run };
}

/** Making regexes, and searching with them. */
export const regexes: Builtin[] = [
  {
    name: "re-pattern",
    params: ["s"],
    doc: "The regex that the string spells in Java's syntax.",
    run: (s) => toRegex(s, "re-pattern"),
  },
  { name: "regex?", params: ["x"], doc: "Whether x is a regex.", run: (x) => x instanceof Regex },
  finding("re-find", "The first match in s, or nil. With groups it is [match group...].", false),
  finding("re-matches", "Like re-find, but the match must cover all of s.", true),
  {
    name: "re-seq",
    params: ["re s"],
    doc: "Every match in s, each as re-find gives it; nil if there are none.",
    run(re, s) {
      const regex = asRegex(re, "re-seq");
      const text = asString(s, "re-seq");
      const found = regex.matchQuickly(text) ?? everyMatch(regex, text);
      return found.length > 0 ? found : null;
    },
  },
  {
    name: "re-split",
    params: ["re s"],
    doc: "The parts of s between matches, empty ones at the end included.",
    run: (re, s) => split(asString(s, "re-split"), asRegex(re, "re-split"), -1),
  },
  {
    name: "extract",
    params: ["pattern s", "pattern s group"],
    doc: "One group of the first match, by default group 1; nil without a match.",
    run: (pattern, s, group) => extract("extract", pattern, s, group),
  },
  {
    name: "extract-int",
    params: ["pattern s", "pattern s group", "pattern s group default"],
    doc: "Like extract, read as an integer; default or nil when there is none.",
    run: (pattern, s, group, otherwise = null) =>
      parseLong(extract("extract-int", pattern, s, group)) ?? otherwise,
  },
];
