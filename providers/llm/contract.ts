/**
 * Whether a route honours an installation exactly. Adapters drop or alter what a model does not
 * take with only a warning, so a request is rehearsed against a blank answer, and then read.
 */

import { PtcError } from "../../lib/config/diagnostic.ts";
import type { LlmParams, LlmSelection } from "../../lib/config/plan.ts";
import type { OutputLimit } from "../../lib/kernel/model/request.ts";
import type { Target } from "./address.ts";
import { type Generation, readAnswer, writeRequest } from "./generate.ts";
import { enforcesSchema } from "./wire.ts";

const PARAM_BY_FEATURE: Readonly<Record<string, keyof LlmParams>> = {
  temperature: "temperature",
  topP: "top_p",
  seed: "seed",
  presencePenalty: "presence_penalty",
  frequencyPenalty: "frequency_penalty",
  reasoning: "reasoning_effort",
  reasoningEffort: "reasoning_effort",
};

const SAMPLE_SCHEMA = {
  type: "object",
  properties: { ok: { type: "boolean" } },
  required: ["ok"],
  additionalProperties: false,
};

function unsupported(what: string, remedy: string): PtcError {
  const message = `the model's route cannot honour ${what}`;
  return new PtcError("model_contract_unsupported", { message, remedy });
}

async function rehearse({ installation, config }: LlmSelection, target: Target) {
  const structured = installation.structured_output_mode !== "unsupported";
  const generation: Generation = {
    target,
    installation,
    access: { baseURL: target.baseUrl, apiKey: "rehearsal", region: "us-east-1" },
    request: {
      messages: [{ role: "user", content: "." }],
      schema: structured ? SAMPLE_SCHEMA : null,
    },
    maxTokens: config.max_tokens,
  };
  const { body, wire } = await writeRequest(generation);
  const { warnings } = await readAnswer(generation, JSON.stringify(wire.blank));
  const altered = warnings.map((warning) =>
    "feature" in warning && PARAM_BY_FEATURE[warning.feature]
  );
  return { body, altered, enforced: enforcesSchema(wire, body) };
}

/** An effort must travel by name: a token budget in its place would also raise the output cap. */
function carriesEffort(body: string, effort: LlmParams["reasoning_effort"]): boolean {
  if (effort === undefined || body.toLowerCase().includes(`:"${effort}"`)) return true;
  return effort === "none" && /"type":"disabled"|"thinkingBudget":0/.test(body);
}

/** Claude caches only what a request marks, and so does Bedrock; other servers need no mark. */
export function cachingOf({ route, model, isClaude }: Target): "marked" | "automatic" | "none" {
  if (isClaude) return "marked";
  return route.adapter === "bedrock" || /claude/i.test(model) ? "none" : "automatic";
}

/** Gives the output cap that requests will carry. Throws a `PtcError` that names no value. */
export async function checkContract(
  selection: LlmSelection,
  target: Target,
  runLimit: number,
): Promise<OutputLimit> {
  const { params, cache, structured_output_mode: mode } = selection.installation;
  const { route } = target;
  if (mode === "json_object" && !route.jsonObject) {
    throw unsupported("structured_output_mode", "Use json_schema or unsupported with this model.");
  }
  if (cache && cachingOf(target) === "none") {
    throw unsupported("cache", "This route would cache nothing for this model. Remove cache.");
  }
  const bothSamplers = params.temperature !== undefined && params.top_p !== undefined;
  if (bothSamplers && target.isClaude && route.name !== "openrouter") {
    throw unsupported("params.temperature with params.top_p", "Remove one of the two.");
  }
  const { body, altered, enforced } = await rehearse(selection, target);
  const refused = [...route.refuses ?? [], ...altered].find((name) => name && name in params) ||
    !carriesEffort(body, params.reasoning_effort) && "reasoning_effort";
  if (refused) {
    throw unsupported(
      `params.${refused}`,
      "This model would ignore or alter it. Remove or change it.",
    );
  }
  if (mode === "json_schema" && !enforced) {
    throw unsupported(
      "structured_output_mode",
      "This model cannot enforce a schema. Use unsupported.",
    );
  }
  const value = Number(/"max_?(?:completion_|output_?)?tokens":(\d+)/i.exec(body)?.[1]);
  if (!(value <= selection.config.max_tokens)) {
    throw unsupported("the output limit", "Raise params.max_tokens, or remove reasoning_effort.");
  }
  const bindings: OutputLimit["bindings"] = [];
  if (value === params.max_tokens) bindings.push("configured");
  if (value === runLimit) bindings.push("adapter_default");
  return {
    name: "max_tokens",
    value,
    bindings: bindings.length ? bindings : ["model_output_limit"],
  };
}
