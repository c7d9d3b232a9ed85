/** The JSON forms of values that no limit bounds, or that need not have one, for inspection records. */

import type { Diagnostic } from "../../config/diagnostic.ts";
import { clip, fitsUtf8, type Json, type JsonObject, stringifyJson } from "../../json/mod.ts";
import {
  Allowance,
  isMap,
  Keyword,
  mapEntries,
  type Outcome,
  preview,
  toJson,
  type Value,
} from "../../lisp/mod.ts";
import type { Unit } from "../bundles.ts";

const MAX_VALUE_BYTES = 65_536;
const MAX_MEMBERS = 16;
const TEXT_CHARS = 4096;

/** The JSON form of `value`, or `{"abridged": preview}` if that is too large. */
export function abridge(value: Value): Json {
  const projected = toJson(value, MAX_VALUE_BYTES, true);
  if (projected.ok && fitsUtf8(stringifyJson(projected.json), MAX_VALUE_BYTES)) {
    return projected.json;
  }
  return { abridged: preview(value, TEXT_CHARS).text };
}

/** A map with each member abridged by itself, so that a large one does not hide the others. */
export function abridgeMembers(map: Value): JsonObject {
  const entries = isMap(map) ? new Allowance().run(() => mapEntries(map)) : undefined;
  if (!entries || entries.length > MAX_MEMBERS) return { abridged: preview(map, TEXT_CHARS).text };
  const name = (key: Value) =>
    key instanceof Keyword ? key.name : typeof key === "string" ? key : preview(key, 64).text;
  return Object.fromEntries(entries.map(([key, value]) => [name(key), abridge(value)]));
}

/** All that is known of why a workflow failed, and where. */
export function errorDetails(
  { message, source, path, terminal }: Diagnostic,
  outcome: Outcome,
  units: readonly Unit[],
): JsonObject {
  const { line, column, excerpt, detail } = terminal;
  const known = {
    message,
    detail: detail && clip(detail, TEXT_CHARS),
    path,
    file: source?.name,
    component_id: units.find(({ sourceName }) => sourceName === source?.name)?.id,
    line,
    column,
    excerpt: excerpt && clip(excerpt, TEXT_CHARS),
  };
  return {
    ...Object.fromEntries(Object.entries(known).filter(([, fact]) => fact)) as JsonObject,
    ...outcome.status === "error"
      ? { error_kind: outcome.error.kind }
      : { value: abridge(outcome.value) },
  };
}
