/**
 * The AI SDK model behind each route. A package is loaded when a route first needs it, and is given
 * its address, key and `fetch`, so that it falls back on no ambient setting.
 */

import type { LanguageModelV4, SharedV4ProviderOptions } from "@ai-sdk/provider";
import type { LlmParams } from "../../lib/config/installation.ts";
import type { Route } from "./routes.ts";
import { type Wire, WIRES } from "./wire.ts";

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** An address and the authority to use it. */
export interface Access {
  readonly baseURL: string;
  readonly apiKey?: string;
  /** For Bedrock. The keys are for SigV4. */
  readonly region?: string;
  readonly accessKeyId?: string;
  readonly secretAccessKey?: string;
  readonly sessionToken?: string;
  /** For a Google service account; it replaces the key. */
  readonly token?: (signal?: AbortSignal | null) => Promise<string>;
}

export interface Setup {
  readonly model: string;
  readonly params: LlmParams;
  readonly settings: Access & { readonly fetch: Fetch };
  /** Whether the response schema suits OpenAI's strict mode. */
  readonly strict: boolean;
  readonly structured: boolean;
  readonly maxPrice?: MaxPrice;
}

/** The dearest upstream that OpenRouter may choose, in dollars per million tokens. */
export type MaxPrice = { readonly prompt: number; readonly completion: number };

export interface Adapter {
  readonly model: LanguageModelV4;
  readonly wire: Wire;
  readonly options?: SharedV4ProviderOptions;
}

/** The minimum of `max_output_tokens` in OpenAI's description of its Responses API. */
export const MIN_RESPONSES_TOKENS = 16;

async function compatible({ model, settings, strict }: Setup): Promise<Adapter> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const provider = createOpenAICompatible({
    ...settings,
    name: "compatible",
    supportsStructuredOutputs: true,
  });
  const options = { openaiCompatible: { strictJsonSchema: strict } };
  return { model: provider.chatModel(model), wire: WIRES.chat, options };
}

/** The Responses API serves every model and keeps reasoning, but has no seed or penalties. */
function openAi(
  provider: Record<"chat" | "responses", (model: string) => LanguageModelV4>,
  { model, params, strict }: Setup,
  options: SharedV4ProviderOptions[string] = {},
): Adapter {
  const chat = (params.seed ?? params.presence_penalty ?? params.frequency_penalty) !== undefined;
  const openai = { ...options, strictJsonSchema: strict, store: false };
  return chat ? { model: provider.chat(model), wire: WIRES.chat, options: { openai } } : {
    model: provider.responses(model),
    wire: WIRES.responses,
    options: { openai, azure: openai },
  };
}

const beneath = (setup: Setup, path: string) => ({
  ...setup.settings,
  baseURL: setup.settings.baseURL + path,
});

export const ADAPTERS: Readonly<Record<Route["adapter"], (setup: Setup) => Promise<Adapter>>> = {
  compatible,

  async anthropic({ model, settings }) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return { model: createAnthropic(settings)(model), wire: WIRES.messages };
  },

  async azure(setup) {
    const { createAzure } = await import("@ai-sdk/azure");
    // A deployment's name need not say that its model reasons.
    const reasons = setup.params.reasoning_effort !== undefined;
    return openAi(createAzure(setup.settings), setup, reasons ? { forceReasoning: true } : {});
  },

  async bedrock({ model, settings }) {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    // An empty key selects SigV4; an absent one would be looked up in the environment.
    const provider = createAmazonBedrock({ ...settings, apiKey: settings.apiKey ?? "" });
    return { model: provider(model), wire: WIRES.converse };
  },

  async fireworks({ model, settings, strict }) {
    const { createFireworks } = await import("@ai-sdk/fireworks");
    const options = { openaiCompatible: { strictJsonSchema: strict } };
    return { model: createFireworks(settings)(model), wire: WIRES.chat, options };
  },

  async google({ model, settings }) {
    const { createGoogle } = await import("@ai-sdk/google");
    return { model: createGoogle(settings)(model), wire: WIRES.gemini };
  },

  async groq({ model, settings, strict }) {
    const { createGroq } = await import("@ai-sdk/groq");
    const options = { groq: { strictJsonSchema: strict } };
    return { model: createGroq(settings)(model), wire: WIRES.chat, options };
  },

  async openai(setup) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return openAi(createOpenAI(setup.settings), setup);
  },

  async openrouter({ model, params, settings, strict, structured, maxPrice }) {
    const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");
    const { max_tokens: _, ...controls } = params;
    // Without this, OpenRouter may pick an upstream that ignores them.
    const particular = structured || Object.keys(controls).length > 0;
    const chat = createOpenRouter(settings).chat(model, {
      usage: { include: true },
      structuredOutputs: { strict },
      provider: particular || maxPrice
        ? { require_parameters: particular, max_price: maxPrice }
        : undefined,
      reasoning: params.reasoning_effort && { effort: params.reasoning_effort },
    });
    return { model: chat as LanguageModelV4, wire: WIRES.chat };
  },

  async vertex_claude(setup) {
    const { createVertexAnthropic } = await import("@ai-sdk/google-vertex/anthropic/edge");
    const provider = createVertexAnthropic({
      ...beneath(setup, "/publishers/anthropic/models"),
      generateAuthToken: () => Promise.resolve(setup.settings.apiKey!),
      supportsNativeStructuredOutput: true,
    });
    return { model: provider(setup.model), wire: WIRES.messages };
  },

  async vertex_gemini(setup) {
    const { createVertex } = await import("@ai-sdk/google-vertex/edge");
    const provider = createVertex(beneath(setup, "/publishers/google"));
    return { model: provider(setup.model), wire: WIRES.gemini };
  },

  vertex_open: (setup) => compatible({ ...setup, settings: beneath(setup, "/endpoints/openapi") }),

  async xai({ model, settings }) {
    const { createXai } = await import("@ai-sdk/xai");
    const options = { xai: { store: false } };
    return { model: createXai(settings)(model), wire: WIRES.responses, options };
  },
};
