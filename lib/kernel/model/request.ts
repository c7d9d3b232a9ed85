/** The provider-neutral model request and response. */

import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { TokenUsage } from "../outcome.ts";
import type { CapabilityDescription } from "../provider_port.ts";

/** What every model offers. {@linkcode requestProblem} stands in for an input schema. */
export const LLM_CAPABILITY: CapabilityDescription = {
  name: "llm-request",
  description: "Ask a language model for one response.",
  effect: "read",
  modelVisible: false,
  inputSchema: null,
  outputSchema: null,
};

export type ToolCall = {
  id: string;
  name: string;
  /** Empty when `args_error` is set. */
  args: JsonObject;
  args_error?: "invalid_json" | "not_an_object";
};

export type AssistantMessage = {
  role: "assistant";
  content?: string | null;
  tool_calls?: ToolCall[] | null;
  /** The `reasoning` of the response that this message repeats. */
  reasoning?: Json;
};

export type Message =
  | { role: "system" | "user"; content: string }
  | AssistantMessage
  | { role: "tool"; tool_call_id: string; content: string };

export type ToolDefinition = {
  type: "function";
  function: { name: string; description?: string; parameters?: JsonObject };
};

export type LlmRequest = {
  system?: string | null;
  messages: Message[];
  tools?: ToolDefinition[] | null;
  /** Asks for `structured_output` that satisfies this JSON Schema. */
  schema?: JsonObject | null;
  /** A preference only: the installation's cache policy decides. */
  cache?: boolean | null;
  /** The alias of a selected installation. */
  model?: string | null;
};

/**
 * The cap that was sent, and what set it: `params.max_tokens`, `llm_request_output_tokens`, the
 * model.
 */
export type OutputLimit = {
  name: "max_tokens";
  value: number;
  bindings: ("configured" | "adapter_default" | "model_output_limit")[];
};

export type LlmResponse = {
  /** Absent from the answer to a `schema` request, which has `structured_output` instead. */
  content?: string;
  structured_output?: JsonObject;
  tool_calls?: ToolCall[];
  /** Opaque. The vendor needs it back on the next turn; the replay hash leaves it out. */
  reasoning?: Json;
  finish_reason?: "stop" | "length" | "tool_calls" | "content_filter" | "other";
  /** Present when `finish_reason` is `length`. */
  output_limit?: OutputLimit;
  tokens?: TokenUsage;
};

/** Gives what is wrong with the value at `place`, in words that repeat nothing of it. */
type Rule = (value: Json | undefined, place: string) => string | null;

const is = (what: string, test: (value: Json | undefined) => boolean): Rule => (value, place) =>
  test(value) ? null : `${place} must be ${what}`;

const optional = (rule: Rule): Rule => (value, place) =>
  value === undefined || value === null ? null : rule(value, place);

const listOf = (rule: Rule): Rule => (value, place) => {
  if (!Array.isArray(value)) return `${place} must be a list`;
  return value.reduce<string | null>(
    (found, item, i) => found ?? rule(item, `${place}[${i}]`),
    null,
  );
};

const record = (rules: Readonly<Record<string, Rule>>): Rule => (value, place) => {
  if (!isJsonObject(value)) return `${place} must be a map`;
  const keys = Object.keys(rules);
  if (Object.keys(value).some((key) => !Object.hasOwn(rules, key))) {
    return `${place} takes only the keys ${keys.join(", ")}`;
  }
  return keys.reduce<string | null>(
    (found, key) => found ?? rules[key](value[key], `${place}.${key}`),
    null,
  );
};

const anything: Rule = () => null;
const text = is("a string", (value) => typeof value === "string");
const name = is("a non-empty string", (value) => typeof value === "string" && value !== "");
const map = is("a map", isJsonObject);
const plainMessage = record({ role: anything, content: text });
const toolMessage = record({ role: anything, tool_call_id: name, content: text });
const assistantMessage = record({
  role: anything,
  content: optional(text),
  tool_calls: optional(listOf(record({ id: name, name, args: map, args_error: optional(text) }))),
  reasoning: anything,
});

const message: Rule = (value, place) => {
  if (!isJsonObject(value)) return `${place} must be a map`;
  if (value.role === "user" || value.role === "system") return plainMessage(value, place);
  if (value.role === "assistant") return assistantMessage(value, place);
  if (value.role === "tool") return toolMessage(value, place);
  return `${place}.role must be "system", "user", "assistant" or "tool"`;
};

const request = record({
  system: optional(text),
  messages: listOf(message),
  tools: optional(listOf(record({
    type: is('"function"', (value) => value === "function"),
    function: record({ name, description: optional(text), parameters: optional(map) }),
  }))),
  schema: optional(map),
  cache: optional(is("a boolean", (value) => typeof value === "boolean")),
  model: optional(name),
});

/**
 * Why `value` is not an {@linkcode LlmRequest}, or null when it is one. A model may be shown this.
 */
export function requestProblem(value: Json): string | null {
  const problem = request(value, "request");
  if (problem) return problem;
  const { schema, tools } = value as LlmRequest;
  return schema && tools?.length ? "a request cannot have both a schema and tools" : null;
}
