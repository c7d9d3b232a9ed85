/** Reading event data. Another program may have written the trace, so no field is taken on trust. */

import { isJsonObject, type Json, member, stringifyJson } from "../json/mod.ts";
import type { TraceEvent } from "../kernel/outcome.ts";

/** What lies at `path` beneath `value`, if anything. */
export function at(value: unknown, ...path: string[]): unknown {
  for (const key of path) value = isJsonObject(value) ? member(value, key) : undefined;
  return value;
}

export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function numberAt(value: unknown, ...path: string[]): number | undefined {
  const found = at(value, ...path);
  return typeof found === "number" ? found : undefined;
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function entriesAt(value: unknown, ...path: string[]): [string, unknown][] {
  const found = at(value, ...path);
  return isJsonObject(found) ? Object.entries(found) : [];
}

/** Milliseconds since the epoch, with the microseconds that `Date` drops. */
export function timeOf({ timestamp }: TraceEvent): number {
  return Date.parse(timestamp) + Number(`0.${/\.\d{3}(\d+)/.exec(timestamp)?.[1] ?? 0}`);
}

/** Each scalar or list beneath `value`, named by its dotted path. */
export function flatten(value: unknown, name = ""): [string, string][] {
  if (value === undefined || value === null) return [];
  if (!isJsonObject(value)) return [[name, [value].flat().map(plain).join(", ")]];
  return Object.entries(value).flatMap(([key, it]) => flatten(it, name ? `${name}.${key}` : key));
}

function plain(value: unknown): string {
  return typeof value === "object" ? stringifyJson(value as Json) : String(value);
}
