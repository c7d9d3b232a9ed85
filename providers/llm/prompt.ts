/** From the neutral request to an adapter's prompt and tools. */

import type {
  JSONSchema7,
  LanguageModelV4FunctionTool,
  LanguageModelV4Message,
} from "@ai-sdk/provider";
import type { AssistantMessage, LlmRequest } from "../../lib/kernel/model/request.ts";
import { type KeptPart, unpackReasoning } from "./reasoning.ts";

type AssistantTurn = Extract<LanguageModelV4Message, { role: "assistant" }>;

/** Each adapter reads its own key. */
const CACHE_POINT = {
  anthropic: { cacheControl: { type: "ephemeral" } },
  bedrock: { cachePoint: { type: "default" } },
};

function assistantTurn(message: AssistantMessage, kept: readonly KeptPart[]): AssistantTurn {
  const optionsOf = (found: (part: KeptPart) => boolean) =>
    kept.find((part) => found(part) && part.providerOptions)?.providerOptions;
  const content: AssistantTurn["content"] = kept.filter((part) => part.type === "reasoning")
    .map(({ text = "", providerOptions }) => ({ type: "reasoning", text, providerOptions }));
  if (message.content) {
    const providerOptions = optionsOf((part) => part.type === "text");
    content.push({ type: "text", text: message.content, providerOptions });
  }
  for (const { id, name, args } of message.tool_calls ?? []) {
    const providerOptions = optionsOf((part) => part.toolCallId === id);
    content.push({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: args,
      providerOptions,
    });
  }
  return {
    role: "assistant",
    content,
    providerOptions: optionsOf((part) => part.type === "message"),
  };
}

/** With `cache`, the system text and the last message each end a cached prefix. */
export function toPrompt(
  { system, messages }: LlmRequest,
  route: string,
  cache: boolean,
): LanguageModelV4Message[] {
  const prompt: LanguageModelV4Message[] = system ? [{ role: "system", content: system }] : [];
  const toolNames = new Map<string, string>();
  for (const message of messages) {
    if (message.role === "assistant") {
      for (const call of message.tool_calls ?? []) toolNames.set(call.id, call.name);
      prompt.push(assistantTurn(message, unpackReasoning(route, message.reasoning)));
    } else if (message.role === "tool") {
      const result = {
        type: "tool-result",
        toolCallId: message.tool_call_id,
        toolName: toolNames.get(message.tool_call_id) ?? "unknown",
        output: { type: "text", value: message.content },
      } as const;
      // Gemini wants the results of parallel calls in one turn.
      const last = prompt.at(-1);
      if (last?.role === "tool") last.content.push(result);
      else prompt.push({ role: "tool", content: [result] });
    } else if (message.role === "system") prompt.push({ role: "system", content: message.content });
    else prompt.push({ role: "user", content: [{ type: "text", text: message.content }] });
  }
  for (
    const turn of cache ? [prompt.findLast(({ role }) => role === "system"), prompt.at(-1)] : []
  ) {
    if (turn) turn.providerOptions = CACHE_POINT;
  }
  return prompt;
}

/** The request's tools; undefined for none, as some servers refuse an empty list. */
export function toTools({ tools }: LlmRequest): LanguageModelV4FunctionTool[] | undefined {
  if (!tools?.length) return undefined;
  return tools.map(({ function: { name, description, parameters } }) => ({
    type: "function",
    name,
    description: description ?? undefined,
    inputSchema: (parameters ?? { type: "object", properties: {} }) as JSONSchema7,
  }));
}
