/**
 * Patterns: an object matches a superset of itself, an array one of the same
 * length, "$absent" a missing key; also {"$regex": R}, {"$not": P},
 * {"$all": [P, ...]} and {"$some": P} (at least one array element).
 */

import { isObject, type Json, text } from "./expand.ts";

export const show = (value: unknown): string => (JSON.stringify(value) ?? "nothing").slice(0, 300);

/** Every way in which `actual` fails to match `pattern`. */
export function mismatches(pattern: Json, actual: Json | undefined, at: string): string[] {
  const unless = (ok: boolean) =>
    ok ? [] : [`${at}: expected ${show(pattern)}, got ${show(actual)}`];
  const matches = (inner: Json, value: Json | undefined) => !mismatches(inner, value, at).length;
  if (pattern === "$absent") return unless(actual === undefined);
  if (Array.isArray(pattern)) {
    if (!Array.isArray(actual) || actual.length !== pattern.length) return unless(false);
    return pattern.flatMap((item, i) => mismatches(item, actual[i], `${at}/${i}`));
  }
  if (!isObject(pattern)) return unless(pattern === actual);
  if ("$regex" in pattern) {
    return unless(typeof actual === "string" && new RegExp(text(pattern.$regex)).test(actual));
  }
  if ("$not" in pattern) return unless(!matches(pattern.$not, actual));
  if ("$all" in pattern) return (pattern.$all as Json[]).flatMap((p) => mismatches(p, actual, at));
  if ("$some" in pattern) {
    return unless(Array.isArray(actual) && actual.some((item) => matches(pattern.$some, item)));
  }
  if (!isObject(actual)) return unless(false);
  return Object.entries(pattern).flatMap(([key, p]) => mismatches(p, actual[key], `${at}/${key}`));
}
