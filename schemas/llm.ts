/** The keys of `llm` and `llm_replay` installations. */

import * as z from "zod/mini";
import {
  doc,
  integer,
  matching,
  name,
  optional,
  preset,
  section,
  settings,
  text,
} from "./parts.ts";

const between = (min: number, max: number) => z.number().check(z.gte(min), z.lte(max));
const maxCalls = () => preset("Calls to this model in one run.", integer(1, 2048), 2048);

function params() {
  return z.strictObject({
    temperature: section("Randomness of sampling.", () => between(0, 2)),
    seed: section("Seed for sampling.", () => integer(0, 2_147_483_647)),
    max_tokens: section("Output tokens of one call.", () => integer(1, 1_000_000)),
    top_p: section("Probability mass to sample from.", () => z.number().check(z.gt(0), z.lte(1))),
    presence_penalty: section("Penalty for a token that has appeared.", () => between(-2, 2)),
    frequency_penalty: section("Penalty for each repeat of a token.", () => between(-2, 2)),
    reasoning_effort: optional(
      "How much the model thinks.",
      z.enum(["none", "minimal", "low", "medium", "high"]),
    ),
  });
}

function pricing() {
  const rate = () => matching(/^(0|[1-9][0-9]{0,8})(\.[0-9]{1,12})?$/);
  return z.strictObject({
    input: doc('Input tokens, as a decimal string such as "0.25".', rate()),
    output: doc('Output tokens, as a decimal string such as "1.25".', rate()),
    cache_read: optional("Input tokens read from the cache.", rate()),
    cache_write: optional("Input tokens written to the cache.", rate()),
  });
}

export function llmKeys() {
  const guarantees = () =>
    z.strictObject({
      tokens: doc("Every answer reports input and output tokens.", z.boolean()),
      cost_currency: doc("With USD, every answer has a cost.", z.literal(["USD", null])),
    });
  return {
    model: doc("The selector, as ROUTE:MODEL.", text(256)),
    credential: optional(
      "The credential that holds the key. Only ollama: and openai-compat: need none.",
      name(),
    ),
    base_url: section(
      "An address to use in place of the route's own.",
      () => text(4096).check(z.regex(/^https?:\/\/\S+$/)),
    ),
    cache: preset("Ask the provider to cache prompts.", z.boolean(), false),
    params: settings("Sent with every call. A program cannot change them.", params),
    pricing: section("Rates in USD per million tokens, which win over the bundled ones.", pricing),
    structured_output_mode: preset(
      "How a request's schema is enforced.",
      z.enum(["json_schema", "json_object", "unsupported"]),
      "unsupported",
    ),
    usage_guarantees: preset("The usage that every answer must report.", z.lazy(guarantees), {
      tokens: false,
      cost_currency: null,
    }),
    reservation_tariff: section(
      "Names the rates that a cost budget relies on.",
      () => z.strictObject({ currency: z.literal("USD"), id: text(256) }),
    ),
    ceilings: settings("The most that a manifest may ask for.", () =>
      z.strictObject({
        max_calls: maxCalls(),
        max_request_bytes: preset("One request.", integer(1, 1_048_576), 1_000_000),
        max_response_bytes: preset("One response.", integer(1, 1_048_576), 1_000_000),
        request_timeout_ms: optional(
          "One call: at most limits.llm_request_timeout_ms, and by default at most 120000.",
          integer(100, 1_800_000),
        ),
      })),
  };
}

export function replayKeys() {
  return {
    fixtures: doc(
      "A JSON Lines file of recorded answers, relative to the host document.",
      text(4096),
    ),
    ceilings: settings("The most that a manifest may ask for.", () =>
      z.strictObject({
        max_calls: maxCalls(),
        max_entries: preset("Lines in the file.", integer(1, 10_000), 10_000),
        max_result_bytes: preset("One response.", integer(1, 1_048_576), 1_048_576),
      })),
  };
}
