/** One `doGenerate` call, as live calls, probes and rehearsals all make it. */

import type {
  JSONSchema7,
  LanguageModelV4CallOptions,
  LanguageModelV4GenerateResult,
} from "@ai-sdk/provider";
import type { LlmInstallation } from "../../lib/config/installation.ts";
import type { LlmRequest } from "../../lib/kernel/llm_request.ts";
import {
  type Access,
  type Adapter,
  ADAPTERS,
  type MaxPrice,
  MIN_RESPONSES_TOKENS,
} from "./adapters.ts";
import type { Target } from "./address.ts";
import { toPrompt, toTools } from "./prompt.ts";
import { strictSchema } from "./strict_schema.ts";
import { type Wire, WIRES } from "./wire.ts";

export interface Generation {
  readonly target: Target;
  readonly installation: LlmInstallation;
  readonly access: Access;
  readonly request: LlmRequest;
  readonly maxTokens: number;
  readonly maxPrice?: MaxPrice;
  readonly signal?: AbortSignal;
  /** Carries the adapter's one request, and gives the text of a successful answer. */
  readonly exchange: (url: string, init: RequestInit, wire: Wire) => Promise<string>;
}

/** These vendors check a strict schema against OpenAI's subset; other adapters reduce their own. */
const STRICT_ADAPTERS = ["azure", "groq", "openai", "openrouter"];

/** An adapter takes 80 KB, so the calls of one connection share it. */
const adapters = new WeakMap<Access, Map<string, Promise<Adapter>>>();
/** Each call's exchange, by its signal: the one value that an adapter hands on to its `fetch`. */
const exchanges = new WeakMap<AbortSignal, (url: string, init: RequestInit) => Promise<string>>();

async function fetchForCall(
  url: string | URL | Request,
  init: RequestInit = {},
): Promise<Response> {
  return new Response(await exchanges.get(init.signal!)!(String(url), init));
}

function adapterFor(generation: Generation, strict: boolean): Promise<Adapter> {
  const { target: { route, model }, installation: { params }, access, request, maxPrice } =
    generation;
  const structured = Boolean(request.schema);
  const variants = adapters.get(access) ?? new Map<string, Promise<Adapter>>();
  const key = JSON.stringify([strict, structured, maxPrice]);
  if (!variants.has(key)) {
    const settings = { ...access, fetch: fetchForCall };
    variants.set(
      key,
      ADAPTERS[route.adapter]({ model, params, strict, structured, maxPrice, settings }),
    );
    adapters.set(access, variants);
  }
  return variants.get(key)!;
}

/** Builds the vendor's request, passes it to `exchange`, and reads the answer. */
export async function generate(generation: Generation): Promise<LanguageModelV4GenerateResult> {
  const { target, installation: { params, cache, structured_output_mode }, request } = generation;
  const { route } = target;
  const schema = structured_output_mode === "json_schema" ? request.schema : null;
  const reduced = schema && strictSchema(schema);
  const adapter = await adapterFor(generation, Boolean(reduced));
  const { signal: ticket } = new AbortController();
  exchanges.set(
    ticket,
    (url, init) => generation.exchange(url, { ...init, signal: generation.signal }, adapter.wire),
  );

  let { system } = request;
  let responseFormat: LanguageModelV4CallOptions["responseFormat"];
  if (schema) {
    const sent = STRICT_ADAPTERS.includes(route.adapter) && reduced || schema;
    responseFormat = { type: "json", schema: sent as JSONSchema7 };
  } else if (request.schema) {
    responseFormat = { type: "json" };
    // This mode carries no schema, and OpenAI refuses it unless the prompt says "JSON".
    const wish = `Answer with one JSON object that fits this schema: ${
      JSON.stringify(request.schema)
    }`;
    system = system ? `${system}\n\n${wish}` : wish;
  }
  const leastTokens = adapter.wire === WIRES.responses ? MIN_RESPONSES_TOKENS : 1;
  return await adapter.model.doGenerate({
    prompt: toPrompt({ ...request, system }, route.name, cache && target.isClaude),
    tools: toTools(request),
    responseFormat,
    maxOutputTokens: Math.max(generation.maxTokens, leastTokens),
    temperature: params.temperature,
    topP: params.top_p,
    seed: params.seed,
    presencePenalty: params.presence_penalty,
    frequencyPenalty: params.frequency_penalty,
    reasoning: params.reasoning_effort,
    providerOptions: adapter.options,
    abortSignal: ticket,
  });
}
