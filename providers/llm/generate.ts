/**
 * An adapter's two jobs, writing a request and reading its answer, as calls of their own. One
 * `doGenerate` around the exchange would hold all its copies of the prompt for the whole wait.
 */

import type {
  JSONSchema7,
  LanguageModelV4CallOptions,
  LanguageModelV4GenerateResult,
} from "@ai-sdk/provider";
import type { LlmInstallation } from "../../lib/config/installation.ts";
import type { LlmRequest } from "../../lib/kernel/model/request.ts";
import {
  type Access,
  type Adapter,
  ADAPTERS,
  type Fetch,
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
}

/** What an adapter would send. */
export interface VendorRequest {
  readonly url: string;
  readonly headers: HeadersInit | undefined;
  readonly body: string;
  readonly wire: Wire;
}

type Respond = (request: VendorRequest) => Response | Promise<Response>;

/** These vendors check a strict schema against OpenAI's subset; other adapters reduce their own. */
const STRICT_ADAPTERS = ["azure", "groq", "openai", "openrouter"];

/** An adapter takes 80 KB, so the calls of one connection share it. */
const adapters = new WeakMap<Access, Map<string, Promise<Adapter>>>();
/** Each call's `fetch`, by its signal: the one value that an adapter hands on to it. */
const fetches = new WeakMap<AbortSignal, Fetch>();

const fetchForCall: Fetch = (url, init) => fetches.get(init!.signal!)!(url, init);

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

/** The vendor's request. The adapter is left unanswered, and so is collected. */
export function writeRequest(generation: Generation): Promise<VendorRequest> {
  return new Promise((resolve, reject) => {
    generate(generation, (request) => new Promise(() => resolve(request))).catch(reject);
  });
}

/** The adapter's reading of `text`, a successful answer to that request. */
export function readAnswer(
  generation: Generation,
  text: string,
): Promise<LanguageModelV4GenerateResult> {
  return generate(generation, () => new Response(text));
}

async function generate(
  generation: Generation,
  respond: Respond,
): Promise<LanguageModelV4GenerateResult> {
  const { target, installation: { params, cache, structured_output_mode }, request } = generation;
  const { route } = target;
  const schema = structured_output_mode === "json_schema" ? request.schema : null;
  const reduced = schema && strictSchema(schema);
  const adapter = await adapterFor(generation, Boolean(reduced));
  const { signal: ticket } = new AbortController();
  fetches.set(ticket, async (url, { headers, body } = {}) => {
    return await respond({ url: String(url), headers, body: body as string, wire: adapter.wire });
  });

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
