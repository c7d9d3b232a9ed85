/**
 * Each vendor's wire format, written from its API types. Every answer is for a prompt of 100 tokens,
 * 60 of them cached, and 30 output tokens, 20 of them reasoning, in that vendor's own convention.
 */

// deno-lint-ignore-file no-explicit-any
export const SIGNATURE = "c2lnbmF0dXJl+/==";

export interface Dialect {
  /** A text answer, or without `text` a signed call of `lookup`. */
  answer(text?: string, cutOff?: boolean): object;
  error(message: string): object;
  /** The parts of a request body. */
  read(body: any): { system: string; cap: number; tool?: string; result?: any; schema?: any };
}

const openAiError = (message: string) => ({ error: { message, type: "error", code: null } });
const ARGS = '{"id":9007199254740993}';
const args = (JSON as any).rawJSON(ARGS.slice(6, -1));

const chat = (signed: object, call: object = {}): Dialect => ({
  answer: (text, cutOff) => ({
    id: "chatcmpl-1",
    object: "chat.completion",
    choices: [{
      index: 0,
      finish_reason: cutOff ? "length" : text ? "stop" : "tool_calls",
      message: text ? { role: "assistant", content: text } : {
        role: "assistant",
        content: null,
        ...signed,
        tool_calls: [{
          id: "c1",
          type: "function",
          function: { name: "lookup", arguments: ARGS },
          ...call,
        }],
      },
    }],
    usage: {
      prompt_tokens: 100,
      completion_tokens: 30,
      total_tokens: 130,
      prompt_tokens_details: { cached_tokens: 60 },
      completion_tokens_details: { reasoning_tokens: 20 },
    },
  }),
  error: openAiError,
  read: (body) => ({
    system: body.messages[0].content[0]?.text ?? body.messages[0].content,
    cap: body.max_tokens ?? body.max_completion_tokens,
    tool: body.tools?.[0].function.name,
    result: body.messages.find((m: any) => m.role === "tool" && m.tool_call_id === "c1")?.content,
    schema: body.response_format?.json_schema?.schema,
  }),
});

const responses: Dialect = {
  answer: (text, cutOff) => ({
    id: "resp_1",
    object: "response",
    status: cutOff ? "incomplete" : "completed",
    error: null,
    incomplete_details: cutOff ? { reason: "max_output_tokens" } : null,
    output: text
      ? [{
        type: "message",
        id: "msg_1",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text, annotations: [] }],
      }]
      : [
        {
          type: "reasoning",
          id: "rs_1",
          status: "completed",
          summary: [],
          encrypted_content: SIGNATURE,
        },
        { type: "function_call", id: "fc_1", call_id: "c1", name: "lookup", arguments: ARGS },
      ],
    usage: {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60 },
      output_tokens: 30,
      output_tokens_details: { reasoning_tokens: 20 },
      total_tokens: 130,
    },
  }),
  error: openAiError,
  read: (body) => ({
    system: body.instructions ?? body.input[0].content,
    cap: body.max_output_tokens,
    tool: body.tools?.[0].name,
    result: body.input.find((i: any) => i.type === "function_call_output" && i.call_id === "c1")
      ?.output,
    schema: body.text?.format?.schema,
  }),
};

const messages: Dialect = {
  answer: (text, cutOff) => ({
    id: "msg_1",
    type: "message",
    role: "assistant",
    content: text ? [{ type: "text", text }] : [
      { type: "thinking", thinking: "Look it up.", signature: SIGNATURE },
      { type: "tool_use", id: "c1", name: "lookup", input: { id: args } },
    ],
    stop_reason: cutOff ? "max_tokens" : text ? "end_turn" : "tool_use",
    usage: { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 30 },
  }),
  error: (message) => ({ type: "error", error: { type: "api_error", message } }),
  read: (body) => ({
    system: body.system?.[0].text,
    cap: body.max_tokens,
    tool: body.tools?.[0].name,
    result: body.messages[2]?.content.find((part: any) => part.tool_use_id === "c1").content,
    schema: body.output_config?.format.schema,
  }),
};

const converse: Dialect = {
  answer: (text, cutOff) => ({
    output: {
      message: {
        role: "assistant",
        content: text ? [{ text }] : [
          { reasoningContent: { reasoningText: { text: "Look it up.", signature: SIGNATURE } } },
          { toolUse: { toolUseId: "c1", name: "lookup", input: { id: args } } },
        ],
      },
    },
    stopReason: cutOff ? "max_tokens" : text ? "end_turn" : "tool_use",
    usage: { inputTokens: 40, cacheReadInputTokens: 60, outputTokens: 30, totalTokens: 130 },
  }),
  error: (message) => ({ message }),
  read: (body) => ({
    system: body.system?.[0]?.text,
    cap: body.inferenceConfig.maxTokens,
    tool: body.toolConfig?.tools[0].toolSpec.name,
    result: body.messages[2]?.content[0].toolResult.content[0].text,
    schema: body.additionalModelRequestFields?.output_config?.format.schema,
  }),
};

const gemini: Dialect = {
  answer: (text, cutOff) => ({
    candidates: [{
      content: {
        role: "model",
        parts: [
          text
            ? { text }
            : { functionCall: { name: "lookup", args: { id: args } }, thoughtSignature: SIGNATURE },
        ],
      },
      finishReason: cutOff ? "MAX_TOKENS" : "STOP",
    }],
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 10,
      thoughtsTokenCount: 20,
      totalTokenCount: 130,
    },
  }),
  error: (message) => ({ error: { message, status: "UNAVAILABLE" } }),
  read: (body) => ({
    system: body.systemInstruction?.parts[0].text,
    cap: body.generationConfig.maxOutputTokens,
    tool: body.tools?.[0].functionDeclarations[0].name,
    result: body.contents[2]?.parts[0].functionResponse.response.content,
    schema: body.generationConfig.responseJsonSchema,
  }),
};

const thinking = chat({ reasoning_content: SIGNATURE });
const PROJECT = "/v1/projects/p1/locations/global";

/** By route name and example model: the dialect, the path, and the header that authenticates. */
export const VENDORS: Record<string, [Dialect, string, string]> = {
  "amazon_bedrock:anthropic.claude-sonnet-4-5-20250929-v1:0": [
    converse,
    "/model/anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse",
    "authorization",
  ],
  "anthropic:claude-sonnet-4-6": [messages, "/v1/messages", "x-api-key"],
  "azure:claude-sonnet-4-6": [messages, "/anthropic/v1/messages", "x-api-key"],
  "azure:gpt-4.1": [responses, "/openai/v1/responses", "api-key"],
  "fireworks:accounts/fireworks/models/gpt-oss-120b": [
    thinking,
    "/inference/v1/chat/completions",
    "authorization",
  ],
  "google:gemini-2.5-flash": [
    gemini,
    "/v1beta/models/gemini-2.5-flash:generateContent",
    "x-goog-api-key",
  ],
  "google_vertex:claude-sonnet-4-6": [
    messages,
    `${PROJECT}/publishers/anthropic/models/claude-sonnet-4-6:rawPredict`,
    "authorization",
  ],
  "google_vertex:openai/gpt-oss-120b-maas": [
    thinking,
    `${PROJECT}/endpoints/openapi/chat/completions`,
    "authorization",
  ],
  "google_vertex:gemini-2.5-flash": [
    gemini,
    `${PROJECT}/publishers/google/models/gemini-2.5-flash:generateContent`,
    "authorization",
  ],
  "groq:openai/gpt-oss-20b": [
    chat({ reasoning: SIGNATURE }),
    "/openai/v1/chat/completions",
    "authorization",
  ],
  "ollama:llama3.2": [chat({ reasoning: SIGNATURE }), "/v1/chat/completions", "authorization"],
  "openai:gpt-5-mini": [responses, "/v1/responses", "authorization"],
  "openai-compat:MODEL": [
    chat({}, { extra_content: { google: { thought_signature: SIGNATURE } } }),
    "/chat/completions",
    "authorization",
  ],
  "openrouter:deepseek/deepseek-v4-flash": [
    chat({ reasoning_details: [{ type: "reasoning.encrypted", data: SIGNATURE }] }),
    "/api/v1/chat/completions",
    "authorization",
  ],
  "xai:grok-4": [responses, "/v1/responses", "authorization"],
};

/** A Google service account whose tokens come from `tokenUrl`, and its public key. */
export async function serviceAccount(tokenUrl: string) {
  const { privateKey, publicKey } = await (keys ??= crypto.subtle.generateKey(
    {
      name: "RSASSA-PKCS1-v1_5",
      hash: "SHA-256",
      modulusLength: 2048,
      publicExponent: new Uint8Array([1, 0, 1]),
    },
    true,
    ["sign", "verify"],
  ));
  const der = new Uint8Array(await crypto.subtle.exportKey("pkcs8", privateKey)).toBase64();
  const private_key = `-----BEGIN PRIVATE KEY-----\n${der}\n-----END PRIVATE KEY-----\n`;
  const account = { project_id: "p1", client_email: "a@p1.test", private_key, token_uri: tokenUrl };
  return { key: JSON.stringify(account, null, 2), publicKey };
}

let keys: Promise<CryptoKeyPair> | undefined;
