/** Every `tool/…` call of every evaluation passes through here. */

import { diagnostic } from "../config/diagnostic.ts";
import { WORD_BYTES } from "../config/limits.ts";
import { isJsonObject } from "../json/mod.ts";
import {
  Allowance,
  type EvaluateOptions,
  Keyword,
  LispError,
  type LispMap,
  mapEntries,
  preview,
  type ToolCall,
  type Value,
} from "../lisp/mod.ts";
import { type Admitted, type Answer, envelope, malformed, type Refusal } from "./answer.ts";
import { admitToolCall } from "./capability.ts";
import { LLM_REQUEST } from "./environment.ts";
import { admitModelCall } from "./model/call.ts";
import type { EventData } from "./outcome.ts";
import { routes } from "./routes/mod.ts";
import type { Route, RouteArguments } from "./routes/route.ts";
import type { Scope } from "./scope.ts";

/** What any evaluation in `scope` is given: its tools, limits and clock. */
export function evaluationOptions(
  scope: Scope,
  timeoutMs: number,
  signal: AbortSignal,
): EvaluateOptions {
  const { run: { limits, options }, environment } = scope;
  const { timeline } = options;
  const prefix = environment.kind === "workflow" ? "workflow" : "evaluation";
  return {
    limits: {
      timeoutMs,
      heapBytes: limits[`${prefix}_heap_words`] * WORD_BYTES,
      loopIterations: limits[`${prefix}_loop_iterations`] ?? undefined,
      parallelWorkers: limits.live_provider_tasks,
      parallelTimeoutMs: limits.parallel_timeout_ms,
    },
    tools: environment.tools,
    strictData: environment.kind === "mission",
    signal,
    now: timeline && (() => timeline.now()),
    pace: timeline && {
      timer: (limit, deadline, expire) => timeline.timer(`${scope.id}/${limit}`, deadline)(expire),
      pause(resume) {
        timeline.onPause?.();
        timeline.inOrder(Promise.resolve()).then(resume);
      },
    },
    onHeap: options.onHeap && ((bytes) => options.onHeap!(bytes, environment.kind)),
    callTool: (call) => dispatch(scope, call),
  };
}

function dispatch(scope: Scope, call: ToolCall): Value | Promise<Value> {
  const { run, environment } = scope;
  throwIfStopped(scope);
  const id = run.nextId();
  const route = routes().get(call.name);
  const admit = call.name === LLM_REQUEST ? admitModelCall : admitToolCall;
  const admitted = route ? admitRouteCall(route, scope, call) : admit(scope, call, id);
  const stopped = run.events && announce(scope, {
    ...environment.facts,
    ...admitted.facts,
    capability_id: `capability-${id}`,
    name: call.name,
  });
  const answered = run.inspection?.call(scope, id, call.name, call.args, route !== undefined);
  const conclude = (answer: Answer | void): Value => {
    answered?.(answer);
    stopped?.(answer);
    if (answer?.ok === false) count(scope, answer, !route || route.reach === "everywhere");
    throwIfStopped(scope);
    return deliver(scope, answer!, call.name);
  };
  const answer = "perform" in admitted ? admitted.perform() : admitted;
  return answer instanceof Promise ? scope.waits.track(answer.then(conclude)) : conclude(answer);
}

function admitRouteCall(route: Route, scope: Scope, call: ToolCall): Admitted | Refusal {
  if (route.reach === "agent" && !isFromAgentLoop(call, scope)) {
    throw new LispError("unknown_tool", `only the shipped agent loop may call tool/${call.name}`);
  }
  const args = routeArguments(call.args as LispMap);
  if (!args) return malformed("the keys of its argument map are too large to put in order");
  return { perform: () => route.call(args, scope, call) };
}

function isFromAgentLoop({ origin }: ToolCall, { environment }: Scope): boolean {
  const id = /^agent\.(core|main)(?=\/)/.exec(origin ?? "")?.[0];
  return environment.units.some((unit) => unit.shipped && unit.id === id);
}

function routeArguments(map: LispMap): RouteArguments | undefined {
  if (isJsonObject(map)) return map;
  const entries = new Allowance().run(() => mapEntries(map));
  return entries && Object.fromEntries(
    entries.map(([key, value]) => [
      key instanceof Keyword ? key.underscored ?? key.name : key,
      value,
    ]).filter(([key]) => typeof key === "string"),
  );
}

/** Emits `capability-started`, and returns how to emit its `capability-stopped`. */
function announce({ run }: Scope, facts: EventData): (answer: Answer | void) => void {
  const started = performance.now();
  run.events!.emit("capability-started", facts);
  return (answer) =>
    run.events!.emit("capability-stopped", {
      ...facts,
      ...answer?.facts,
      ...answer?.ok === false && { kind: answer.kind, reason: answer.reason },
      status: answer?.ok === false ? "error" : "ok",
      duration_ms: Math.floor(performance.now() - started),
    });
}

function count({ run, environment, waits }: Scope, refusal: Refusal, isCapability: boolean): void {
  // A call cut short by the end of its evaluation was refused to nobody.
  if (waits.closed) return;
  if (isCapability) run.countRefusal(`${environment.kind}/${refusal.kind}/${refusal.reason}`);
  if (refusal.kind === "protocol_error") run.countProtocolError();
}

function deliver(scope: Scope, answer: Answer, name: string): Value {
  const value = envelope(answer);
  scope.lastRefusal = answer.ok ? undefined : value;
  if (answer.ok) return value;
  const { kind, reason, details = null } = answer;
  const cause = answer.cause ?? diagnostic("explicit_failure", {
    detail: `tool/${name} answered ${kind}/${reason}: ${preview(details, 600).text}`,
  });
  return scope.run.explain(value, cause);
}

function throwIfStopped({ run }: Scope): void {
  if (run.failure) throw new LispError("cancelled", "the run was stopped");
}
