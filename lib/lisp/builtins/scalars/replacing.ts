import {
  type Builtin,
  callable,
  chargeText,
  detached,
  display,
  flatten,
  graphemes,
  isCallable,
  LispError,
  pending,
  type Result,
  spend,
  type Steps,
  TextBuilder,
  tick,
  truthy,
  type Value,
  wrongType,
} from "../../core.ts";
import type { Match } from "../../regex/mod.ts";
import { replaceItems } from "../collections/mod.ts";
import { asString, textOf } from "./arguments.ts";
import { matchValue, Regex } from "./regex_value.ts";
import { occurrences } from "./splitting.ts";
import { stringFunction } from "./strings.ts";

/** Fixed text, and the numbers of the groups that go between. */
type Template = (string | number)[];

/** Reads Java's replacement syntax: `$1`, `${name}`, and a backslash before a plain character. */
function parseTemplate(replacement: string, regex: Regex): Template {
  const { groupCount, names } = regex.matcher.pattern;
  const template: Template = [];
  const tokens = replacement.matchAll(/\\([^])|\$(\d+)|\$\{(\w+)\}|([^\\$]+)|[^]/g);
  for (const [token, escaped, digits, name, plain] of tokens) {
    spend(8);
    if (escaped ?? plain) {
      template.push(escaped ?? plain);
      continue;
    }
    // Digits belong to the number only while it still names a group.
    let used = 1;
    while (used < Math.min(digits?.length, 9) && +digits.slice(0, used + 1) <= groupCount) used++;
    const group = digits ? Number(digits.slice(0, used)) : names.get(name);
    if (group === undefined || group > groupCount) {
      throw new LispError(
        "runtime_error",
        `${token.slice(0, 40)} in a replacement names none of the regex's ${groupCount} groups; ` +
          "for a plain $ or \\ pass the text through re-quote-replacement",
      );
    }
    template.push(group, digits?.slice(used) ?? "");
  }
  return template;
}

/** A result that cannot be longer than this may be paid for after it is made. */
const SMALL_RESULT = 16_384;

/** Leaves replacing every match to V8, where the result is small and no group is named. */
function replaceSmall(
  text: string,
  target: string | Regex,
  replacement: string,
): string | undefined {
  if (text.length * (replacement.length + 1) > SMALL_RESULT || target === "") return undefined;
  if (replacement.includes("$") || replacement.includes("\\")) return undefined;
  if (typeof target !== "string") return target.replaceQuickly(text, replacement);
  spend(text.length * Math.min(target.length, text.length) >>> 5);
  return text.replaceAll(target, replacement);
}

/** `text` with `replacement` for the first or for `all` matches. A regex's may name groups. */
export function replaceText(
  text: string,
  target: string | Regex,
  replacement: string,
  all: boolean,
): string {
  const small = all ? replaceSmall(text, target, replacement) : undefined;
  if (small !== undefined) {
    chargeText(small.length);
    return detached(flatten(small), text);
  }
  const next = occurrences(text, target);
  let match = next();
  if (!match) return text;
  const plain = typeof target === "string" || !/[\\$]/.test(replacement);
  const template = plain ? [replacement] : parseTemplate(replacement, target);
  const builder = new TextBuilder();
  let done = 0;
  for (; match; match = all ? next() : null) {
    builder.add(text.slice(done, match.index));
    for (const part of template) builder.add(typeof part === "string" ? part : match[part] ?? "");
    done = match.index + match[0].length;
  }
  builder.add(text.slice(done));
  return detached(builder.finish(), text);
}

function* replaceByCalling(text: string, regex: Regex, f: Value, all: boolean): Steps {
  const next = regex.findAll(text);
  const callee = callable(f, 1);
  const builder = new TextBuilder();
  let done = 0;
  for (let match: Match | null = next(); match; match = all ? next() : null) {
    let result = callee.run(matchValue(match, text));
    if (pending(result)) result = yield* result;
    if (typeof result !== "string") {
      throw wrongType("replace", "its function to return a string", result);
    }
    builder.add(text.slice(done, match.index));
    builder.add(result);
    done = match.index + match[0].length;
    if (tick()) yield;
  }
  builder.add(text.slice(done));
  return detached(builder.finish(), text);
}

function replace(who: string, s: Value, target: Value, replacement: Value): Result {
  const text = textOf(s, who);
  const all = who === "replace";
  if (typeof target !== "string" && !(target instanceof Regex)) {
    throw wrongType(who, "a string or a regex to look for", target);
  }
  return target instanceof Regex && isCallable(replacement)
    ? replaceByCalling(text, target, replacement, all)
    : replaceText(text, target, asString(replacement, who), all);
}

function* escape(s: Value, replacements: Value): Steps {
  const callee = callable(replacements, 1);
  const builder = new TextBuilder();
  for (const character of graphemes(asString(s, "escape"))) {
    let result = callee.run(character);
    if (pending(result)) result = yield* result;
    builder.add(truthy(result) ? display(result) : character);
    if (tick()) yield;
  }
  return builder.finish();
}

/** Replacing parts of a string. */
export const replacing: Builtin[] = [
  {
    name: "clojure.string/replace",
    aliases: ["replace"],
    params: ["s match replacement", "smap coll"],
    doc: "s with every match of a string or regex replaced. For a regex, the replacement may " +
      "use $1 and ${name}, or be a function of the match. With two arguments, swaps each item " +
      "of coll that is a key of smap for its value.",
    steps: (a, b, c) => c === undefined ? replaceItems(a, b) : replace("replace", a, b, c),
  },
  {
    name: "clojure.string/replace-first",
    aliases: ["replace-first"],
    params: ["s match replacement"],
    doc: "Like replace, for the first match only.",
    steps: (s, target, replacement) => replace("replace-first", s, target, replacement),
  },
  stringFunction(
    "re-quote-replacement",
    ["s"],
    "s with $ and \\ escaped, so that replace inserts it as it is.",
    (s) => replaceText(textOf(s, "re-quote-replacement"), new Regex("[\\\\$]"), "\\\\$0", true),
  ),
  {
    name: "clojure.string/escape",
    aliases: ["escape"],
    params: ["s cmap"],
    doc: "s with each character that is a key of cmap swapped for its value.",
    steps: escape,
  },
];
