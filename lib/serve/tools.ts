/** Applications as MCP tools. */

import type { CallToolResult } from "@modelcontextprotocol/server";
import { PtcError } from "../config/diagnostic.ts";
import type { Application } from "../host/application.ts";
import type { RunResult } from "../host/run_result.ts";
import { stringifyJson } from "../json/mod.ts";
import { parseVerbatim } from "../json/plain.ts";
import { schemasOf } from "./schemas.ts";
import { Refusal } from "./service.ts";

export const MISSION_TOOL = "run_ptc_lisp";

export interface Tool {
  /** Also the name of its application. */
  readonly name: string;
  /** Its entry in `tools/list`. */
  readonly definition: unknown;
  /** Whether a run that succeeded reports a failure of the caller's program. */
  failed(result: RunResult): boolean;
}

const GUIDE = `Runs a PTC-Lisp program that can call the API below, and gives its value. Call, \
filter and combine in one program, and return only what you need.

PTC-Lisp is Clojure without macros, atoms, try/catch or I/O. It has clojure.core, str/, set/, \
regexes, json/parse-string, json/generate-string, pmap and (sum-by key coll).
- The answer is the last form's value, or that of (return value). (fail reason) gives up.
- Nothing is kept between calls: define what you need in each program.
- (:id m) also reads the key "id". (describe x) shows a value's shape, and (doc name) and \
(apropos "word") explain functions.

Available API
`;

export function applicationTool(name: string, application: Application): Tool {
  const { description = `Runs the ${name} application.` } = schemasOf(application);
  return { name, definition: define(name, description, application), failed: () => false };
}

/** The tool of an application that was opened with `mission`. */
export async function missionTool(application: Application): Promise<Tool> {
  if (application.private) {
    throw new PtcError("invalid_arguments", {
      message: "the application is private, so no program's value could be served",
      remedy: "Serve a mission of an application whose events and providers are not private.",
    });
  }
  const api = await application.run({ program: "" });
  if (!api.ok) throw PtcError.from(api.error);
  const evaluation = (result: RunResult) => result.value as { outcome: string; value: string };
  return {
    name: MISSION_TOOL,
    definition: define(MISSION_TOOL, GUIDE + evaluation(api).value, application),
    failed: (result) => !["returned", "continued"].includes(evaluation(result).outcome),
  };
}

function define(name: string, description: string, application: Application): unknown {
  const { input: inputSchema, result } = schemasOf(application);
  const definition = { name, description, inputSchema, ...result && { outputSchema: result } };
  return parseVerbatim(stringifyJson(definition));
}

/** A failure is a result with `isError`, which a model gets to read. It says what an envelope would. */
export function toolResult(tool: Tool, outcome: RunResult | Refusal): CallToolResult {
  const text = (text: string) => [{ type: "text" as const, text }];
  if (outcome instanceof Refusal) return { content: text(outcome.message), isError: true };
  const { json, error, runRef } = outcome;
  const _meta = { "ptc/run_ref": runRef };
  if (error) {
    const lines = [`${error.phase}/${error.code}: ${error.message}`, ...error.notes];
    if (error.path) lines.push(`at ${error.path}`);
    return { content: text(lines.join("\n")), isError: true, _meta };
  }
  if (json === null) return { content: text("The run succeeded. Its value is private."), _meta };
  // The SDK copies an object member by member, which would lose one named `__proto__`.
  const structured = json.startsWith("{") && { toJSON: () => parseVerbatim(json) };
  return {
    content: text(json),
    ...structured && { structuredContent: structured },
    ...tool.failed(outcome) && { isError: true },
    _meta,
  };
}
