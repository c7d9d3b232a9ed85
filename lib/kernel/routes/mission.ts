/** The routes by which a workflow evaluates, checks and describes programs in its missions. */

import { diagnostic, type DiagnosticParts } from "../../config/diagnostic.ts";
import type { LimitName } from "../../config/limits.ts";
import { clip, fitsUtf8, sha256Digest, utf8Length } from "../../json/mod.ts";
import {
  keyword,
  keywordMap,
  type LispError,
  preview,
  Program,
  toJson,
  type ToolCall,
  type Value,
} from "../../lisp/mod.ts";
import { type Answer, malformed, ok } from "../answer.ts";
import { placeOf } from "../bundles.ts";
import type { MissionEnvironment } from "../environment.ts";
import { encodeArguments, timeLeft } from "../exchange.ts";
import { failureOf } from "../failure.ts";
import { type Evaluated, evaluateInMission, valueLimit } from "../mission.ts";
import { boundedPrints } from "../prints.ts";
import { missionTexts } from "../prompt/mission_texts.ts";
import { previewValue } from "../prompt/preview.ts";
import type { Scope } from "../scope.ts";
import type { Route, RouteArguments } from "./route.ts";

const MAX_PREVIEW_CHARS = 65_536;
/** Keeps a message under 4,096 bytes in any script. */
const MAX_MESSAGE_CHARS = 1_360;

type Handler = (
  mission: MissionEnvironment,
  args: RouteArguments,
  scope: Scope,
  call: ToolCall,
) => Answer | Promise<Answer>;

export const MISSION_ROUTES: Readonly<Record<string, Route>> = {
  "kernel-eval": inMission(evaluate),
  "kernel-check-source": inMission(check),
  "kernel-mission-inventory": inMission((mission, _, { run }) =>
    ok(missionTexts(mission, run.application).inventory)
  ),
  "kernel-mission-model-context": inMission((mission, _, { run }) =>
    ok(missionTexts(mission, run.application).modelContext)
  ),
};

function inMission(handle: Handler): Route {
  return {
    reach: "workflow",
    call(args, scope, call) {
      const { missions } = scope.run.grants;
      const mission = typeof args.mission === "string" && missions.get(args.mission);
      if (mission) return handle(mission, args, scope, call);
      const declared = [...missions.keys()].join(", ") || "none is declared";
      const message = `mission must name one of the manifest's missions: ${declared}`;
      return malformed(message, typeof args.mission === "string" ? "unknown_mission" : undefined);
    },
  };
}

async function evaluate(...[mission, args, scope, call]: Parameters<Handler>): Promise<Answer> {
  const source = args.program instanceof Program ? args.program.source : args.source;
  if (typeof source !== "string") {
    return malformed("give a (program …) form as program, or a string as source");
  }
  const chars = args.preview_chars ?? undefined;
  if (chars !== undefined && (typeof chars !== "number" || !Number.isInteger(chars) || chars < 1)) {
    return malformed("preview_chars must be a positive integer");
  }
  const encoded = args.params === undefined
    ? undefined
    : encodeArguments(scope, call.name, { params: args.params });
  if (encoded?.ok === false) return encoded;
  const evaluated = await evaluateInMission(scope.run, {
    mission,
    source,
    params: encoded?.json.params,
    readOnly: args.read_only === true,
    wantsValue: chars === undefined,
    waits: scope.waits,
    signal: call.signal,
    deadline: Date.now() + timeLeft(call),
    parentId: scope.id,
  });
  if (typeof evaluated === "string") return notAdmitted(scope, evaluated);
  const observed = observe(evaluated, chars && Math.min(chars, MAX_PREVIEW_CHARS));
  scope.run.inspection?.produced(evaluated.scope.id, [observed, evaluated.json]);
  return ok(observed);
}

function notAdmitted(scope: Scope, limit: LimitName): Answer {
  const { run, waits } = scope;
  const cause = run.breach(limit);
  if (!waits.closed) scope.reached(limit, run.limits[limit]!);
  const result = keywordMap({
    outcome: keyword(limit === "evaluation_admission_timeout_ms" ? "busy" : "limit_exceeded"),
    reason: keyword(limit),
    details: keywordMap({ message: cause.message, limit, limit_value: run.limits[limit] }),
  });
  return ok(run.explain(result, cause));
}

/** What the workflow learns of an evaluation: data only, never a function of the mission's. */
function observe(evaluated: Evaluated, previewChars: number | undefined): Value {
  const { scope, outcome, fault, durationMs } = evaluated;
  const prints = boundedPrints(outcome.prints);
  const common = {
    prints,
    "prints_truncated?": prints.length < outcome.prints.length || undefined,
    duration_ms: durationMs,
    evaluation_id: scope.id,
    "wrote?": scope.wrote || undefined,
    "terminal?": scope.terminal && true,
    terminal_reason: scope.terminal && keyword(scope.terminal),
  };
  const failed = (fields: Record<string, Value>, cause: DiagnosticParts) =>
    scope.run.explain(
      keywordMap({ ...common, "retryable?": !scope.wrote && !scope.terminal, ...fields }),
      diagnostic("explicit_failure", { ...cause, detail: `In the mission: ${cause.detail}` }),
    );
  if (fault || outcome.status === "error") {
    const { kind, error, limit } = fault!;
    const breach = limit && scope.run.breach(limit);
    const remedy = breach?.terminal.remedy ?? "Correct the form shown.";
    return failed(
      { outcome: keyword("evaluation_error"), kind: keyword(kind), details: details(error, limit) },
      { ...placeOf(error, scope.environment.units), message: breach?.message, remedy },
    );
  }
  const { status, value } = outcome;
  if (status === "failed") {
    const { message, terminal } = failureOf(scope.run, value);
    return failed({
      outcome: keyword(status),
      value: failValue(scope, value),
      "capability_failure?": value === scope.lastRefusal,
    }, { ...terminal, message, detail: terminal.detail ?? message });
  }
  return keywordMap({
    ...common,
    outcome: keyword(status),
    value: evaluated.json,
    preview: previewChars === undefined ? undefined : previewValue(value, previewChars),
  });
}

/** The JSON form of a `fail` value, or a preview of one that is too large or too deep. */
function failValue({ run }: Scope, value: Value): Value {
  const projected = toJson(value, run.limits[valueLimit(run)], true);
  return projected.ok ? projected.json : preview(value, MAX_MESSAGE_CHARS).text;
}

/** The error's message, and its place in the submitted program rather than in a component. */
function details(error: LispError, limit?: LimitName): Value {
  const at = [error.location, ...error.calls.map((call) => call.location)]
    .find((location) => location?.source === "program");
  const message = clip(error.message, MAX_MESSAGE_CHARS);
  return keywordMap({ message, line: at?.line, column: at?.column, limit });
}

async function check(...[mission, args, scope]: Parameters<Handler>): Promise<Answer> {
  const { run } = scope;
  const { source } = args;
  if (typeof source !== "string") return malformed("source must be a string");
  if (!fitsUtf8(source, run.limits.subordinate_source_bytes)) {
    return notAdmitted(scope, "subordinate_source_bytes");
  }
  if (run.sourceChecks >= run.limits.subordinate_source_checks) {
    return notAdmitted(scope, "subordinate_source_checks");
  }
  run.sourceChecks++;
  const source_hash = await run.timeline.inOrder(sha256Digest(source));
  const { definitions } = run.continuations.of(mission);
  const checked = mission.bundle.check(source, { tools: mission.tools, definitions });
  const result = (problem?: Record<string, Value>) =>
    ok(keywordMap({
      outcome: keyword(problem ? "invalid" : "valid"),
      source_bytes: utf8Length(source),
      source_hash,
      diagnostic: problem && keywordMap(problem),
    }));
  if (!checked.ok) {
    const { error } = checked;
    const message = clip(error.message, MAX_MESSAGE_CHARS);
    return result({ kind: keyword(error.kind), message, details: details(error) });
  }
  if (args.terminal !== true || checked.terminal) return result();
  const message = "the program must be a single (return …) or (fail …) form";
  return result({ kind: keyword("terminal_source_required"), message, details: {} });
}
