/** The routes by which a program asks about its own run, and annotates it. */

import { type Json, type JsonObject, parseJson } from "../../json/mod.ts";
import { Keyword, keyword, keywordMap, toJson, toolArguments, type Value } from "../../lisp/mod.ts";
import { type Answer, malformed, ok, refusal } from "../answer.ts";
import { violationRows } from "../contracts.ts";
import type { Capability } from "../environment.ts";
import { valueLimit } from "../mission.ts";
import type { EventData, Usage } from "../outcome.ts";
import type { Run } from "../run.ts";
import type { Scope } from "../scope.ts";
import type { Route, RouteArguments } from "./route.ts";

export const RUNTIME_ROUTES: Readonly<Record<string, Route>> = {
  "runtime-usage": { reach: "everywhere", call: (_, { run }) => ok(usage(run)) },
  "runtime-remaining": { reach: "everywhere", call: (_, scope) => ok(remaining(scope)) },
  "cap-list": { reach: "everywhere", call: (_, scope) => ok(list(scope)) },
  "cap-describe": { reach: "everywhere", call: describe },
  "workflow-annotate": { reach: "workflow", call: annotate },
  "kernel-result-contract": { reach: "workflow", call: checkResult },
};

/** What the trace drops depends on whether one is kept, which may differ in a replay. */
function usage(run: Run): Usage {
  return { ...run.usage(), ...run.options.timeline && { events_dropped: {} } };
}

function remaining({ run, environment: { kind } }: Scope): Value {
  const { limits } = run;
  const { remaining_ms, llm_budget } = run.usage();
  return keywordMap({
    remaining_ms,
    capability_calls: limits[`${kind}_capability_calls`] - run.calls[kind].total,
    subordinate_evaluations: limits.subordinate_evaluations - run.evaluations.total,
    subordinate_source_checks: limits.subordinate_source_checks - run.sourceChecks,
    llm_total_tokens: llm_budget.total_tokens?.remaining ?? null,
    llm_cost_microusd: llm_budget.cost?.remaining_microusd ?? null,
  });
}

function summary({ description }: Capability): Record<string, Value> {
  const { name, effect, modelVisible: model_visible } = description;
  return { name, description: description.description, effect: keyword(effect), model_visible };
}

function list({ environment: { capabilities } }: Scope): Value {
  return [...capabilities.keys()].sort().map((name) =>
    keywordMap(summary(capabilities.get(name)!))
  );
}

function describe({ name }: RouteArguments, { environment }: Scope): Answer {
  if (typeof name !== "string") return malformed("name must be a string");
  const capability = environment.capabilities.get(name);
  if (!capability) return refusal("not_found", "unknown_capability");
  const { inputSchema, outputSchema } = capability.description;
  return ok(keywordMap({
    ...summary(capability),
    input_schema: inputSchema && parseJson(inputSchema),
    output_schema: outputSchema && parseJson(outputSchema),
  }));
}

function checkResult({ value = null }: RouteArguments, { run }: Scope): Answer {
  const projected = toJson(value, run.limits[valueLimit(run)]);
  const violations = projected.ok
    ? violationRows(run.compiled.resultContract?.validate(projected.json) ?? [])
    : [{ path: "", rule: projected.reason, message: projected.message }];
  return ok(keywordMap({ "valid?": violations.length === 0, violations }));
}

type Check = (value: Json) => boolean;
const oneOf = (words: string): Check => (value) => words.split(" ").includes(value as string);
const below = (end: number): Check => (n) =>
  typeof n === "number" && Number.isInteger(n) && n >= 0 && n < end;
const ACTION = {
  turn: below(128),
  kind: oneOf("tool-call protocol-error provider-error max-calls model-output-truncated"),
};
const isName: Check = (name) => typeof name === "string" && /^[a-z][\w.-]{0,127}$/.test(name);

/** Every annotation, with exactly its keys. The vocabulary is closed so that no prose gets in. */
const ANNOTATIONS: readonly (readonly [string, Readonly<Record<string, Check>>])[] = [
  ["progress", { stage: oneOf("started planning executing validating completed failed") }],
  ["agent-action", ACTION],
  ["agent-action", { ...ACTION, phase: below(8), phase_turn: below(128), mission: isName }],
];

function annotate(args: RouteArguments, { run }: Scope): Answer {
  const type = args.type instanceof Keyword ? args.type.name : args.type;
  if (typeof type !== "string") return malformed("type must be a string");
  const projected = toolArguments({ data: args.data ?? null }, 1024);
  const data = (projected.ok && projected.json.data || {}) as JsonObject;
  const keys = Object.keys(data);
  const known = ANNOTATIONS.some(([name, checks]) =>
    name === type && keys.length === Object.keys(checks).length &&
    keys.every((key) => Object.hasOwn(checks, key) && checks[key](data[key]))
  );
  if (!known) return refusal("invalid_annotation", "invalid_workflow_annotation");
  run.events?.emit("workflow-annotation", {
    annotation_type: type,
    data: data as EventData,
    provenance: "workflow",
  });
  return ok(null);
}
