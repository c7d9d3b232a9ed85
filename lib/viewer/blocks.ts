/** Private evidence as titled pieces of text. */

import type { Evidence } from "../evidence/mod.ts";
import { type Json, type JsonObject, stringifyJson } from "../json/mod.ts";
import { at, listAt, numberAt, textAt } from "./fields.ts";
import type { Block, Entry } from "./page/wire.ts";

/** A run whose inspection file was read. */
export interface Inspected {
  readonly id: string;
  readonly evidence: Evidence;
}

export const LINE_CHARS = 80;
/** Deeper values stay on one line, so that indenting cannot multiply their size. */
const MAX_INDENT = 24;

/** JSON laid out for reading. Numbers keep every digit. */
function pretty(value: Json, indent = ""): string {
  const compact = stringifyJson(value);
  const isList = Array.isArray(value);
  const nests = isList || compact.startsWith("{");
  if (!nests || compact.length + indent.length <= LINE_CHARS || indent.length > MAX_INDENT) {
    return compact;
  }
  const inner = `${indent}  `;
  const lines = Object.entries(value as JsonObject).map(([key, item]) =>
    `${inner}${isList ? "" : `${JSON.stringify(key)}: `}${pretty(item, inner)}`
  );
  return `${compact[0]}\n${lines.join(",\n")}\n${indent}${compact.at(-1)}`;
}

/** No block for what is absent or empty. */
export function block(title: string, value: unknown, more: Partial<Block> = {}): Block[] {
  if (value === undefined || value === "") return [];
  const isText = typeof value === "string";
  const text = isText ? value : pretty(value as Json);
  return [{ title, language: isText ? "text" : "json", text, ...more }];
}

/** A program, and what came of it. */
function programBlocks(program: JsonObject): Block[] {
  const { source, params, result } = program;
  const outcome = textAt(result, "outcome");
  const failed = outcome === "failed" || outcome === "evaluation_error";
  return [
    ...block("", source, { language: "program", line: numberAt(result, "details", "line") }),
    ...block("Parameters", params),
    ...block("Printed", listAt(result, "prints").join("\n")),
    ...block("Error", textAt(result, "details", "message"), { failed }),
    ...block(
      failed ? "Failed with" : "Value",
      at(result, "value") ?? at(result, "preview", "text"),
      { failed },
    ),
  ];
}

/** What was recorded of one evaluation or call. */
export function spanBlocks({ id, evidence }: Inspected, spanId: string): Block[] {
  const about = (collection: Parameters<Evidence["items"]>[1], key: string) =>
    evidence.items(id, collection).filter((item) => item[key] === spanId);
  const calls = [
    ...about("model_exchanges", "capability_id"),
    ...about("capability_calls", "capability_id"),
  ];
  const failed = at(calls[0], "result", "status") !== "ok";
  return [
    ...calls.flatMap(({ arguments: given, result, exception }) => [
      ...block("Arguments", given),
      ...block(failed ? "Error" : "Result", failed ? result : at(result, "value"), { failed }),
      ...block("Exception", exception, { failed }),
    ]),
    // A program is told little of an error, so the server's own words are the ones that help.
    ...about("provider_exchanges", "capability_id").flatMap(({ response, stderr }) => [
      ...failed ? block("The server's answer", response) : [],
      ...block("The server's stderr", textAt(stderr, "text")),
    ]),
    ...about("generated_sources", "evaluation_id").flatMap(programBlocks),
    ...about("execution_prints", "evaluation_id")
      .flatMap((item) => block("Printed", listAt(item, "prints").join("\n"))),
    ...about("execution_errors", "evaluation_id")
      .flatMap(({ details }) => block("Error", details, { failed: true })),
  ];
}

export function resultBlocks({ id, evidence }: Inspected): Block[] {
  const value = at(evidence.open(id), "result", "value");
  return value === undefined ? [] : [{ title: "", language: "json", text: pretty(value as Json) }];
}

export function programEntries({ id, evidence }: Inspected): Entry[] {
  return evidence.items(id, "generated_sources").map((program, i) => ({
    title: `program ${i + 1}`,
    tone: "program",
    note: [program.mission_name, at(program.result, "outcome")].filter(Boolean).join(" · "),
    blocks: programBlocks(program),
  }));
}

export function componentEntries({ id, evidence }: Inspected): Entry[] {
  return evidence.items(id, "prelude_sources").map(({ component_id, mission_name, source }) => ({
    title: String(component_id),
    tone: "component",
    note: mission_name ? `mission ${mission_name}` : "workflow",
    blocks: block("", source, { language: "program" }),
  }));
}
