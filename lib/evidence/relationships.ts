/** Typed links from one item of evidence to others. A link says how well it is proved. */

import type { JsonObject } from "../json/mod.ts";
import type { InspectionRecord, PreludeCall } from "../kernel/inspection/record.ts";
import { componentKey, type Records } from "./inspection.ts";
import { objectIn, preludeIn, type Trace } from "./trace.ts";
import { listIn } from "./turns.ts";

/** Each relation's semantics, and the collection that it leads to. */
const RELATIONS = {
  boundary_failure: ["causation", "activity"],
  child_evaluations: ["nesting", "activity"],
  direct_boundary_producer: ["causation", "activity"],
  generated_source: ["association", "generated_sources"],
  producing_turn: ["association", "turns"],
  referenced_prelude_source: ["association", "prelude_sources"],
  dependency_prelude_source: ["dependency", "prelude_sources"],
} as const;

type Relation = keyof typeof RELATIONS;
type State = "complete" | "incomplete" | "ambiguous" | "unavailable";

/** A run's two files. */
export interface Files {
  readonly trace: Trace;
  readonly records: Records;
}

function link(rel: Relation, state: State, filters: JsonObject | null = null): JsonObject {
  const [semantics, target_collection] = RELATIONS[rel];
  return { rel, semantics, target_collection, filters, state };
}

/** Whether the trace holds every event of a run that ended. */
export function isWhole({ stopped, dropped }: Trace): boolean {
  return stopped !== undefined && Object.keys(dropped).length === 0;
}

/** From the failure of a workflow to its event, its evaluations, and the one that gave its value. */
export function errorLinks(files: Files, error: InspectionRecord<"execution-error">): JsonObject[] {
  const { trace } = files;
  const id = error.correlation.evaluation_id!;
  const status = trace.spans.get(id)?.stopped?.status;
  const nested = trace.spans.values().some(({ started }) => started.parent_evaluation_id === id);
  const children = !isWhole(trace) ? "incomplete" : nested ? "complete" : "unavailable";
  const unproved = status === undefined ? "incomplete" : "unavailable";
  return [
    status === "error"
      ? link("boundary_failure", "complete", { evaluation_id: id, status })
      : link("boundary_failure", unproved),
    link("child_evaluations", children, { parent_evaluation_id: id }),
    ...status === "error"
      ? producerLinks(files, id, objectIn(error.payload.details.boundary_producer))
      : [link("direct_boundary_producer", unproved)],
  ];
}

function producerLinks({ trace, records }: Files, parent: string, claim: JsonObject): JsonObject[] {
  const claimed = listIn(claim.evaluation_ids) as string[];
  const proved = claimed.flatMap((evaluation_id) => {
    const { status, parent_evaluation_id } = trace.spans.get(evaluation_id)?.stopped ?? {};
    const succeeded = status === "returned" || status === "continued";
    return succeeded && parent_evaluation_id === parent ? [{ evaluation_id, status }] : [];
  });
  if (claim["complete?"] !== true || proved.length < claimed.length) {
    return [link("direct_boundary_producer", "incomplete")];
  }
  if (proved.length === 0) return [link("direct_boundary_producer", "unavailable")];
  const state = proved.length > 1 ? "ambiguous" : "complete";
  return proved.flatMap(({ evaluation_id, status }) => [
    link("direct_boundary_producer", state, { evaluation_id, status }),
    records["evaluation-source"].has(evaluation_id)
      ? link("generated_source", state, { evaluation_id })
      : link("generated_source", "incomplete"),
  ]);
}

/** From a program to the turn that wrote it. `searched` says that no turn can be missing. */
export function authorLink(evaluation_id: string, authors: number, searched: boolean): JsonObject {
  if (authors === 0) return link("producing_turn", searched ? "unavailable" : "incomplete");
  return link("producing_turn", authors > 1 ? "ambiguous" : "complete", { evaluation_id });
}

/** From a program to the components that it calls. `calls` is absent if it did not compile. */
export function referenceLinks(
  files: Files,
  mission?: string,
  calls?: PreludeCall[],
): JsonObject[] {
  const rel = "referenced_prelude_source";
  if (!calls) return [link(rel, "incomplete")];
  const ids = new Set(calls.map(({ component_id }) => component_id));
  return [...ids].map((id) => componentLink(files, rel, id, mission));
}

/** From a component to those that it depends on directly. */
export function dependencyLinks(files: Files, id: string, mission?: string): JsonObject[] {
  const { component_ids: ids, dependency_indices } = preludeIn(files.trace, mission)!;
  return dependency_indices[ids.indexOf(id)]
    .map((index) => componentLink(files, "dependency_prelude_source", ids[index], mission));
}

function componentLink(
  { records }: Files,
  rel: Relation,
  id: string,
  mission?: string,
): JsonObject {
  if (!records["prelude-source"].has(componentKey(id, mission))) return link(rel, "incomplete");
  const place: JsonObject = mission === undefined
    ? { environment: "workflow" }
    : { environment: "mission", mission_name: mission };
  return link(rel, "complete", { component_id: id, ...place });
}
