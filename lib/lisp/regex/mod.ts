/** Regular expressions with Java's syntax and meaning, whose searches always end. */

import { limitSteps, Matcher } from "./matcher.ts";
import { type Dialect, parsePattern } from "./parse.ts";

export { JAVA_WHITESPACE } from "./classes.ts";
export type { Budget, Matcher, Matches } from "./matcher.ts";
export { type Match, nextIndex, RegexError, splitsPair } from "./tree.ts";

/** Programs build the same pattern once per row; this many characters of patterns are kept. */
const CACHE_CAPACITY = 50_000;
const cache = { java: new Map<string, Matcher>(), ecmascript: new Map<string, Matcher>() };
let cached = 0;

/** The matcher for `source`. Throws a {@linkcode RegexError} when it does not parse. */
export function compileRegex(source: string, dialect: Dialect = "java"): Matcher {
  let matcher = cache[dialect].get(source);
  if (matcher) return matcher;
  matcher = new Matcher(parsePattern(source, dialect));
  if (cached > CACHE_CAPACITY) {
    for (const matchers of Object.values(cache)) matchers.clear();
    cached = 0;
  }
  cached += source.length + 50;
  cache[dialect].set(source, matcher);
  return matcher;
}

/**
 * Whether the ECMAScript `pattern` matches anywhere in `text`, as JSON Schema asks. Throws a
 * {@linkcode RegexError} when the pattern does not parse or the search needs too many steps.
 */
export function matchesPattern(pattern: string, text: string): boolean {
  const budget = { spend: limitSteps(5e7), risk: limitSteps(1e9) };
  return compileRegex(pattern, "ecmascript").find(text, budget) !== null;
}
