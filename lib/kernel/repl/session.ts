/** An interactive session: one run that stays open while forms are evaluated in it, one by one. */

import type { Diagnostic } from "../../config/diagnostic.ts";
import type { LimitName } from "../../config/limits.ts";
import { canonicalJson, fitsUtf8, sha256Digest } from "../../json/mod.ts";
import { builtinNames } from "../../lisp/builtins/mod.ts";
import { specialFormNames } from "../../lisp/compiler/forms/mod.ts";
import { type LispError, toJson, type Value } from "../../lisp/mod.ts";
import type { Compiled } from "../compile.ts";
import type { Environment } from "../environment.ts";
import { published } from "../failure.ts";
import type { RunInput } from "../input.ts";
import { type Evaluated, evaluateWithEvents } from "../mission.ts";
import type { EventData, RunOptions, Usage } from "../outcome.ts";
import { missionTexts } from "../prompt/mission_texts.ts";
import { previewText } from "../prompt/preview.ts";
import { Run } from "../run.ts";
import { startedData, stoppedData } from "../run_events.ts";
import { Scope } from "../scope.ts";
import { formFailure, type Reporting, withoutManifestAdvice } from "./failure.ts";

export interface ReplSetup
  extends Reporting, Pick<RunOptions, "runId" | "startedAt" | "trace" | "warnings"> {
  /** Null for the workflow. */
  readonly mission: string | null;
  readonly previewChars: number;
  /** Shared memory, not zero once the form is to stop. Some loops never pause to read a message. */
  readonly interrupted: Int32Array;
  /** Added to `run-started`. */
  readonly facts?: EventData;
}

export interface FormRequest {
  readonly source: string;
  /** What errors call it. */
  readonly name: string;
  /** Whether {@linkcode FormResult.json} is wanted. */
  readonly json?: boolean;
}

export interface FormResult {
  readonly outcome: "continued" | "returned" | "failed" | "evaluation_error" | "session_ended";
  /** The bounded preview of the value. */
  readonly text: string | null;
  readonly truncated: boolean;
  /** The value as JSON text, if it has such a form within `terminal_result_bytes`. */
  readonly json: string | null;
  readonly prints: readonly string[];
  /** Null if the form succeeded. Otherwise nothing that it defined was kept. */
  readonly failure: Diagnostic | null;
  /** The class of an evaluation error, such as `type_error`. */
  readonly kind: string | null;
  /** Whether the session is over, for the reason in `failure`. */
  readonly ended: boolean;
  readonly evaluationId: string | null;
  readonly durationMs: number;
  readonly usage: Usage;
}

const NO_VALUE = { text: null, truncated: false, json: null };

/** A run in which an agent that gives up ends its form, and no more. */
class ReplRun extends Run {
  abandoned = false;

  override abandon(diagnostic: Diagnostic): void {
    this.abandoned ||= !this.failure;
    this.failure ??= { diagnostic };
  }

  /** Why the form was abandoned, if it was. The run can then go on. */
  recover(): Diagnostic | undefined {
    if (!this.abandoned) return undefined;
    const { diagnostic } = this.failure!;
    [this.abandoned, this.failure] = [false, undefined];
    return published(this, diagnostic);
  }
}

/** A form has the same time in the workflow as in a mission. */
class FormScope extends Scope {
  override limitOf(error: LispError): LimitName | undefined {
    const limit = super.limitOf(error);
    return limit === "workflow_timeout_ms" ? "evaluation_timeout_ms" : limit;
  }
}

export class ReplSession {
  readonly #run: ReplRun;
  readonly #environment: Environment;
  #form?: AbortSignal;
  /** They count against `subordinate_evaluations`, though usage reports only those of missions. */
  #workflowForms = 0;

  private constructor(run: ReplRun, input: RunInput, private readonly setup: ReplSetup) {
    const { workflow, missions } = run.grants;
    this.#run = run;
    this.#environment = setup.mission === null
      ? { ...workflow, data: { input: input.value }, dataBytes: input.bytes }
      : missions.get(setup.mission)!;
    run.signal.addEventListener("abort", () => this.interrupt());
  }

  /** Throws a `PtcError` if the providers lack a capability that the components require. */
  static async open(
    compiled: Compiled,
    input: RunInput,
    { providers, ...setup }: ReplSetup & Pick<RunOptions, "providers">,
  ): Promise<ReplSession> {
    const { runId, startedAt, trace, warnings } = setup;
    const run = new ReplRun(compiled, { runId, startedAt, trace, warnings, providers });
    run.events?.emit("run-started", { ...await startedData(run), ...setup.facts });
    return new ReplSession(run, input, setup);
  }

  /** Evaluates one source. The caller waits for each before it sends the next. */
  async evaluate({ source, name, json }: FormRequest): Promise<FormResult> {
    const run = this.#run;
    const environment = this.#environment;
    this.#checkDeadline();
    if (run.evaluations.total + this.#workflowForms >= run.limits.subordinate_evaluations) {
      run.stopAt("subordinate_evaluations");
    }
    if (run.failure) return this.#ended();
    if (this.setup.mission === null) this.#workflowForms++;
    else run.evaluations.add(this.setup.mission);
    const signal = this.#form = Object.defineProperty(new AbortController().signal, "aborted", {
      get: () => run.signal.aborted || Atomics.load(this.setup.interrupted, 0) !== 0,
    });
    const calls = this.#calls();
    const evaluated = await evaluateWithEvents(new FormScope(run, environment), {
      mission: environment,
      source,
      sourceName: name,
      wantsValue: false,
      signal,
      deadline: run.deadline,
    });
    const abandoned = run.recover();
    // The deadline's own timer may fire a moment before the clock shows it.
    if (evaluated.fault?.kind === "timeout") this.#checkDeadline(5);
    if (run.failure) return this.#ended(evaluated.outcome.prints);
    const failure = abandoned ??
      formFailure(evaluated, { source, name }, this.#calls() > calls, this.setup);
    return this.#result(evaluated, failure, json === true);
  }

  /** Wakes the running form, so that it sees that it is to stop. */
  interrupt(): void {
    this.#form?.dispatchEvent(new Event("abort"));
  }

  /** Every name that a form can use now, sorted. */
  names(): string[] {
    const { bundle, tools, data } = this.#environment;
    return [
      ...new Set([
        ...this.#run.continuations.of(this.#environment).definitions.keys(),
        ...bundle.exports.map(({ ref }) => ref),
        ...[...tools].map((name) => `tool/${name}`),
        ...Object.keys(data).map((name) => `data/${name}`),
        ...builtinNames().flatMap((name) => [name, name.replace("clojure.string/", "str/")]),
        ...specialFormNames(),
      ]),
    ].sort();
  }

  /** What a model is told of the mission. */
  async context(): Promise<{ text: string; hash: string }> {
    const { grants, application } = this.#run;
    const text = missionTexts(grants.missions.get(this.setup.mission!)!, application).modelContext;
    return { text, hash: await sha256Digest(text) };
  }

  /** Ends the session, as a failure if there is a `cause` or a limit has ended it already. */
  close(cause?: Diagnostic): { trace: string | null; usage: Usage } {
    const run = this.#run;
    this.#checkDeadline();
    if (cause) run.stop(cause);
    if (run.dispatched) run.options.providers!.port.close(run.options.runId);
    const lines = run.events?.finish(() => stoppedData(run, undefined));
    return { trace: run.options.trace ? lines! : null, usage: run.usage() };
  }

  #calls(): number {
    const { workflow, mission } = this.#run.calls;
    return workflow.total + mission.total;
  }

  #checkDeadline(marginMs = 0): void {
    if (Date.now() + marginMs < this.#run.deadline) return;
    const detail = "Time at the prompt counts too.";
    this.#run.stopAt("run_duration_ms", "run_timeout", { detail });
  }

  #ended(prints: readonly string[] = []): FormResult {
    return {
      ...NO_VALUE,
      outcome: "session_ended",
      prints,
      failure: withoutManifestAdvice(this.#run.failure!.diagnostic, this.setup),
      kind: null,
      ended: true,
      evaluationId: null,
      durationMs: 0,
      usage: this.#run.usage(),
    };
  }

  #result(evaluated: Evaluated, failure: Diagnostic | null, json: boolean): FormResult {
    const { outcome, fault, scope, durationMs } = evaluated;
    const faulty = fault !== undefined || outcome.status === "error";
    // A private `fail` value is kept out of the diagnostic, so it is shown as any value is.
    const shown = !faulty && (!failure || this.setup.redact);
    return {
      ...shown ? this.#show(outcome.value, json && !failure) : NO_VALUE,
      outcome: faulty ? "evaluation_error" : outcome.status,
      prints: outcome.prints,
      failure,
      kind: fault?.kind ?? null,
      ended: false,
      evaluationId: scope.id,
      durationMs,
      usage: this.#run.usage(),
    };
  }

  #show(value: Value, wantsJson: boolean): Pick<FormResult, "text" | "truncated" | "json"> {
    const max = this.#run.limits.terminal_result_bytes;
    const projected = wantsJson ? toJson(value, max) : undefined;
    const json = projected?.ok ? canonicalJson(projected.json, projected.isPlain) : null;
    return {
      ...previewText(value, this.setup.previewChars),
      json: json !== null && fitsUtf8(json, max) ? json : null,
    };
  }
}
