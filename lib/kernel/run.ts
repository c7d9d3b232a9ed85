/** All the state of one run. It outlives any one evaluation, so a session can hold it open. */

import { type Diagnostic, diagnostic, type DiagnosticParts } from "../config/diagnostic.ts";
import type { DiagnosticCode } from "../config/diagnostics.ts";
import { limitBreach, type LimitName, type Limits } from "../config/limits.ts";
import type { Application } from "../config/plan.ts";
import type { LispError, Value } from "../lisp/mod.ts";
import type { Compiled } from "./compile.ts";
import { Continuations } from "./continuation.ts";
import { Counter } from "./counter.ts";
import { type Grants, grantsOf } from "./environment.ts";
import { type EventLimit, EventLog } from "./events.ts";
import { InspectionLog } from "./inspection/log.ts";
import { Budgets } from "./model/budget.ts";
import { ModelAccounts } from "./model/usage.ts";
import type { EventData, RunOptions, Usage } from "./outcome.ts";
import { REAL_TIME, type Timeline } from "./timeline.ts";
import { Slots } from "./waiting.ts";

/** The envelope names this many classes of refusal, and counts the rest together. */
const MAX_REFUSAL_CLASSES = 2;

export class Run {
  readonly application: Application;
  readonly limits: Limits;
  readonly grants: Grants;
  /** A private run shows nothing of its data in a diagnostic, and fails rather than drop an event. */
  readonly private: boolean;
  /** Milliseconds since the epoch. */
  readonly deadline: number;
  readonly timeline: Timeline;
  /** Absent when nobody wants events, so that `events?.emit(…)` builds nothing. */
  readonly events?: EventLog;
  readonly inspection?: InspectionLog;

  readonly calls = { workflow: new Counter(), mission: new Counter() };
  readonly modelCalls = new Counter();
  readonly evaluations = new Counter();
  readonly budgets: Budgets;
  readonly continuations = new Continuations();
  /** Held by the one mission evaluation that may be running. */
  readonly lease = new Slots(1);
  readonly providerSlots: Slots;
  sourceChecks = 0;
  /** Whether providers have heard of this run. */
  dispatched = false;
  /** The error of the latest evaluation, if it ended in one. */
  lastError?: LispError;
  /** The latest write tool whose call may or may not have taken effect. */
  unsettledWrite?: string;
  /** A warning for the terminal. It quotes none of the run's data. */
  notice?: string;
  /** Why the run ended, and what `run-stopped` adds about it. The first cause stands. */
  failure?: { readonly diagnostic: Diagnostic; readonly facts?: EventData };

  readonly #controller = new AbortController();
  readonly #refusals = new Counter();
  // Thousands of runs may be waiting at once, so what they may not need is made on first use.
  #accounts?: ModelAccounts;
  #causes?: WeakMap<object, Diagnostic>;
  #protocolErrors = 0;
  #agentProtocolErrors = 0;
  #lastId = 1;

  /** Throws a `PtcError` if the providers do not supply what the components require. */
  constructor(readonly compiled: Compiled, readonly options: RunOptions) {
    const { limits, events } = this.application = compiled.application;
    this.limits = limits;
    this.grants = grantsOf(compiled, options.providers);
    this.private = events.policy === "private";
    this.timeline = options.timeline ?? REAL_TIME;
    this.deadline = (options.startedAt ?? this.timeline.now()) + limits.run_duration_ms;
    this.budgets = new Budgets(limits.llm_total_tokens, limits.llm_cost_microusd);
    this.providerSlots = new Slots(limits.live_provider_tasks);
    // A private run fails at an event ceiling, whether or not its trace is kept.
    const retain = options.trace === true || this.private;
    if (!retain && !options.onEvent) return;
    this.events = new EventLog({
      runId: options.runId,
      limits,
      retain,
      onEvent: options.onEvent,
      onDrop: (limit) => this.#dropped(limit),
    });
    if (options.inspect) this.inspection = new InspectionLog(this);
  }

  /** Aborts once the run is stopped. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get accounts(): ModelAccounts {
    return this.#accounts ??= new ModelAccounts();
  }

  /** A number that no other evaluation or call of this run has. */
  nextId(): number {
    return ++this.#lastId;
  }

  /** Ends the run, whatever its programs do next. */
  stop(diagnostic: Diagnostic, facts?: EventData): void {
    if (this.failure) return;
    this.failure = { diagnostic, facts };
    // The evaluator may be on the stack, and must not be re-entered.
    queueMicrotask(() => this.#controller.abort(diagnostic.code));
  }

  /** Ends the run because an agent gave up. An interactive session ends only its form. */
  abandon(diagnostic: Diagnostic, facts?: EventData): void {
    this.stop(diagnostic, facts);
  }

  /** The diagnostic that names the limit `name`, its value, and how to raise it. */
  breach(
    name: LimitName,
    code: DiagnosticCode = "runtime_limit_exceeded",
    parts?: DiagnosticParts,
  ): Diagnostic {
    const { installedLimits } = this.application;
    return diagnostic(code, {
      ...limitBreach(name, this.limits[name]!, installedLimits),
      ...parts,
    });
  }

  /** Ends the run for having reached the limit `name`. */
  stopAt(name: LimitName, code?: DiagnosticCode, parts?: DiagnosticParts): void {
    this.stop(this.breach(name, code, parts), { limit: name, limit_value: this.limits[name] });
  }

  /** Remembers what went wrong behind `value`, by identity, so that a program cannot forge it. */
  explain<T extends object>(value: T, cause: Diagnostic): T {
    (this.#causes ??= new WeakMap()).set(value, cause);
    return value;
  }

  /** What went wrong, if `value` is an error map that the kernel itself handed out. */
  causeOf(value: Value | undefined): Diagnostic | undefined {
    return typeof value === "object" && value !== null ? this.#causes?.get(value) : undefined;
  }

  countRefusal(name: string): void {
    const { byName } = this.#refusals;
    this.#refusals.add(byName.has(name) || byName.size < MAX_REFUSAL_CLASSES ? name : "$overflow");
  }

  /** Counts a malformed call by a program. */
  countProtocolError(): void {
    this.#protocolErrors++;
    this.#checkProtocolErrors();
  }

  /** Counts a model's turn that held no usable program. */
  countAgentProtocolError(): void {
    this.#agentProtocolErrors++;
    this.#checkProtocolErrors();
  }

  usage(): Usage {
    const { memory_bytes, history_bytes, bytes } = this.continuations.report();
    const { workflow, mission } = this.calls;
    return {
      remaining_ms: Math.max(0, Math.floor(this.deadline - this.timeline.now())),
      capability_calls: { ...mission.report("mission/"), ...workflow.report("workflow/") },
      capability_refusals: this.#refusals.report(),
      subordinate_evaluations: this.evaluations.total,
      evaluations_by_mission: this.evaluations.report(),
      protocol_errors: this.#protocolErrors,
      agent_protocol_errors: this.#agentProtocolErrors,
      evaluation_memory_bytes: memory_bytes,
      evaluation_history_bytes: history_bytes,
      evaluation_continuation_bytes: bytes,
      events_dropped: { ...this.events?.dropped },
      llm_usage_state: "available",
      llm_budget: this.budgets.report(),
      ...this.accounts.report(),
    };
  }

  #checkProtocolErrors(): void {
    const errors = this.#protocolErrors + this.#agentProtocolErrors;
    if (errors > this.limits.protocol_errors) this.stopAt("protocol_errors");
  }

  #dropped(limit: EventLimit): void {
    if (this.private && !this.failure) this.stopAt(limit, "event_capture_limit_exceeded");
  }
}
