/** The structure of what an envelope says that a run used. */

import * as z from "zod/mini";
import { doc, name } from "./parts.ts";

export const count = () => z.int().check(z.gte(0));
const counts = () => z.record(z.string(), count());
const money = () => z.strictObject({ currency: z.literal("USD"), microunits: count() });

function row() {
  return {
    calls: count(),
    successful_calls: count(),
    usage_calls: count(),
    missing_usage_calls: doc("Calls that may have cost something that was not seen.", count()),
    usage_overflow: z.boolean(),
    usage: z.partial(z.strictObject({
      input: count(),
      output: count(),
      cache_creation: count(),
      cache_read: count(),
      total_cost: doc("Absent unless every call was priced.", money()),
    })),
  };
}

/** Model calls, by installation. */
export function usageRows() {
  return z.array(z.strictObject({ alias: name(), installation_revision: name(), ...row() }));
}

function budget(suffix: string) {
  const amounts = ["limit", "reserved", "charged", "remaining"].map((
    key,
  ) => [key + suffix, count()]);
  return {
    state: z.enum(["available", "incomplete", "overrun"]),
    refused: count(),
    ...Object.fromEntries(amounts),
  };
}

export function runUsage() {
  const tokens = { input: count(), output: count() };
  return z.strictObject({
    remaining_ms: count(),
    capability_calls: doc("By environment/name.", counts()),
    capability_refusals: doc("Calls that gave an error, by environment/kind/reason.", counts()),
    subordinate_evaluations: count(),
    evaluations_by_mission: counts(),
    protocol_errors: count(),
    agent_protocol_errors: count(),
    evaluation_memory_bytes: count(),
    evaluation_history_bytes: count(),
    evaluation_continuation_bytes: count(),
    events_dropped: doc("Events that the trace had no room for, by type.", counts()),
    llm_usage_state: z.literal("available"),
    llm_usage: usageRows(),
    llm_usage_by_model: z.array(z.strictObject({ resolved_model: z.string(), ...row() })),
    unattributed_model_calls: doc("Calls to models whose selector is private.", count()),
    llm_budget: z.strictObject({
      total_tokens: z.nullable(z.strictObject(budget(""))),
      cost: z.nullable(z.strictObject({ currency: z.literal("USD"), ...budget("_microusd") })),
    }),
    llm_spend: z.union([
      z.strictObject({ state: z.enum(["empty", "incomplete", "overflow"]) }),
      z.strictObject({ state: z.literal("unpriced"), ...tokens }),
      z.strictObject({ state: z.literal("available"), ...tokens, total_cost: money() }),
    ]),
  });
}
