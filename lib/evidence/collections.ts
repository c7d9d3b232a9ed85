/** The collections of a run, declared once for `open`, for `read` and for the manual. */

import { isJsonObject, type Json, type JsonObject, member } from "../json/mod.ts";
import type { PrivateCollection } from "./private_run.ts";

export type CollectionName = "activity" | PrivateCollection;

/** Each filter, and the dotted path of what it compares. `[]` steps into a list. */
type Filters = Readonly<Record<string, string>>;

const CALL: Filters = {
  capability_id: "capability_id",
  evaluation_id: "evaluation_id",
  status: "result.status",
};
const PLACE: Filters = { environment: "environment", mission_name: "mission_name" };

export const COLLECTIONS: Readonly<Record<CollectionName, { order: string; filters: Filters }>> = {
  activity: {
    order: "sequence",
    filters: {
      type: "type",
      status: "data.status",
      environment: "data.environment",
      mission_name: "data.mission_name",
      evaluation_id: "data.evaluation_id",
      parent_evaluation_id: "data.parent_evaluation_id",
      capability_id: "data.capability_id",
      name: "data.name",
    },
  },
  turns: {
    order: "request_sequence",
    filters: {
      stream_id: "stream_id",
      capability_id: "capability_id",
      mission_name: "generated[].mission_name",
      evaluation_id: "generated[].evaluation_id",
      parent_evaluation_id: "generated[].parent_evaluation_id",
      prelude_call: "generated[].prelude_calls[].ref",
      prelude_component: "generated[].prelude_calls[].component_id",
    },
  },
  model_exchanges: { order: "input_sequence", filters: CALL },
  capability_calls: { order: "input_sequence", filters: { ...CALL, ...PLACE, name: "name" } },
  provider_exchanges: {
    order: "sequence",
    filters: {
      capability_id: "capability_id",
      request_id: "request_id",
      mission_name: "mission_name",
    },
  },
  generated_sources: {
    order: "sequence",
    filters: {
      mission_name: "mission_name",
      evaluation_id: "evaluation_id",
      parent_evaluation_id: "parent_evaluation_id",
      prelude_call: "prelude_calls[].ref",
      prelude_component: "prelude_calls[].component_id",
    },
  },
  prelude_sources: { order: "sequence", filters: { ...PLACE, component_id: "component_id" } },
  execution_prints: { order: "sequence", filters: { evaluation_id: "evaluation_id" } },
  execution_errors: { order: "sequence", filters: { evaluation_id: "evaluation_id" } },
};

/** What `open` tells of a collection. `count` is undefined when the caller cannot read it. */
export function describeCollection(name: CollectionName, count: number | undefined): JsonObject {
  const { order, filters } = COLLECTIONS[name];
  const domain = name === "activity" ? "canonical_trace" : "private_inspection";
  return {
    name,
    authority: name === "activity" ? "public" : "private",
    "available?": count !== undefined,
    count: count ?? null,
    filters: Object.keys(filters),
    order: `${order}_asc`,
    snapshot_domain: domain,
    sequence_domain: name === "turns" ? "reconstructed_stream" : domain,
    identifier_locations: filters,
    ...order === "input_sequence" && { item_completeness_field: "complete?" },
  };
}

/** A test of whether an item holds `wanted` at a filter's `path`. */
export function holds(path: string, wanted: Json): (item: Json) => boolean {
  const steps = path.replaceAll("[]", "").split(".");
  const test = (value: Json | undefined, depth: number): boolean => {
    if (Array.isArray(value)) return value.some((item) => test(item, depth));
    if (depth === steps.length) return value === wanted;
    return isJsonObject(value) && test(member(value, steps[depth]), depth + 1);
  };
  return (item) => test(item, 0);
}
