/** An application held open: the pipeline's steps up to acquisition once, and the rest per run. */

import type { Warning } from "../config/diagnostic.ts";
import { diagnosticOf, loadPlan, openTarget, PtcError, withDigests } from "../config/mod.ts";
import type { Input, Plan } from "../config/plan.ts";
import type { EntryDescription } from "../kernel/entry.ts";
import type { RunOutcome, TraceEvent } from "../kernel/outcome.ts";
import { Waits } from "../kernel/waiting.ts";
import { missionPlan } from "./mission_plan.ts";
import type { OAuthOptions } from "./oauth/options.ts";
import { Delivery, projectEnvelopes } from "./publish/delivery.ts";
import type { Destination } from "./publish/destination.ts";
import { envelopeText, type Report } from "./publish/envelope.ts";
import { ensureLayout } from "./publish/layout.ts";
import { newRunRef } from "./run_ref.ts";
import { type RunInput, runInput, type RunResult, toRunResult } from "./run_result.ts";
import { Session } from "./session.ts";
import { KernelPool } from "./workers/kernel_pool.ts";

/** How to open an application. Each path wins over the one that a project file names. */
export interface OpenOptions {
  /** The host document. */
  readonly hostConfig?: string;
  /** A file of `NAME=value` lines for the host's `env` credentials. None is read by default. */
  readonly envFile?: string;
  /** Evaluates the input's `program` in this mission, in place of the manifest's workflow. */
  readonly mission?: string;
  /** Hands a private run's value and events to the caller. The envelope never has the value. */
  readonly revealPrivate?: boolean;
  /** Where OAuth grants are kept and how they are got. By default, those of `ptc auth login` serve. */
  readonly oauth?: OAuthOptions;
}

/** What a caller may add to one run. */
export interface RunOptions {
  /** Ends the run with `run_interrupted`. It still reports its usage and leaves its trace. */
  readonly signal?: AbortSignal;
  /** Sees each trace event as it happens. If it throws, the run ends and `run` rejects. */
  readonly onEvent?: (event: TraceEvent) => void;
}

/** Providers start outside any run, so a short `run_duration_ms` must not cut them off. */
const MIN_ACQUISITION_MS = 120_000;

/** A compiled application with its providers, ready for any number of runs at once. */
export class Application implements AsyncDisposable {
  /** Whether its runs are private. */
  readonly private: boolean;
  readonly #plan: Plan;
  readonly #options: OpenOptions;
  readonly #pool: KernelPool;
  readonly #work = new Waits();
  #session?: Promise<Session>;
  #warnings: readonly Warning[] = [];
  #entry!: EntryDescription;
  #closed?: Promise<void>;
  #opening = true;

  private constructor(plan: Plan, options: OpenOptions, pool: KernelPool) {
    this.private = plan.application.events.policy === "private";
    this.#plan = plan;
    this.#options = options;
    this.#pool = pool;
  }

  /** Loads, compiles and acquires. Throws a `PtcError`, leaving nothing open. */
  static async open(path: string, options: OpenOptions = {}): Promise<Application> {
    const pool = KernelPool.acquire();
    try {
      const { hostConfig, envFile, mission } = options;
      const target = openTarget(path);
      if (target.project?.artifacts) await ensureLayout(target.project.artifacts.root);
      const loaded = await loadPlan(target, { hostConfig, envFile, namesRun: true });
      const plan = await withDigests(mission === undefined ? loaded : missionPlan(loaded, mission));
      const application = new Application(plan, options, pool);
      await application.#acquired();
      application.#opening = false;
      return application;
    } catch (error) {
      pool.release();
      throw error;
    }
  }

  /** The JSON Schemas of the input and the result, as the manifest's files have them, or null. */
  get contracts(): { readonly input: string | null; readonly result: string | null } {
    const { input, result } = this.#plan.application.contracts;
    return { input: input?.schema ?? null, result: result?.schema ?? null };
  }

  /** The docstring of the workflow's entry, and the input that its `:signature` declares. */
  get entry(): EntryDescription {
    return this.#entry;
  }

  /** Whether each run's value is written to the project's artifacts. */
  get keepsResults(): boolean {
    return this.#plan.project?.artifacts?.result === true;
  }

  /** What preflight found, such as a model that the catalog lacks. */
  get warnings(): readonly Warning[] {
    return this.#warnings;
  }

  /** Whether a run could start. If the providers were lost, this tries to acquire them again. */
  async ready(): Promise<boolean> {
    return !this.#closed && await this.#acquired().then(() => true, () => false);
  }

  /**
   * Runs the workflow on `input`, by default the manifest's. A run that fails resolves too, with
   * `ok: false`, since it may have used tokens and had effects.
   */
  run(input?: RunInput, options: RunOptions = {}): Promise<RunResult> {
    if (this.#closed) return Promise.reject(new TypeError("The application has been closed."));
    const { signal, onEvent } = options;
    const running = onEvent && !this.#withholds
      ? withListener(signal, onEvent, (...watching) => this.#run(input, ...watching))
      : this.#run(input, signal);
    return this.#work.track(running);
  }

  /** Waits for the runs under way, then stops the providers. */
  close(): Promise<void> {
    return this.#closed ??= this.#close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  get #withholds(): boolean {
    return this.private && !this.#options.revealPrivate;
  }

  async #run(
    given: RunInput | undefined,
    signal?: AbortSignal,
    onEvent?: RunOptions["onEvent"],
  ): Promise<RunResult> {
    const plan = this.#plan;
    const runRef = newRunRef();
    const report: Report = { command: "run", runRef, failures: [], warnings: this.#warnings };
    const delivery = new Delivery(report, plan, { resultOptional: true });
    let envelopes: Destination[] = [];
    let outcome: RunOutcome | undefined;
    try {
      envelopes = projectEnvelopes(plan.project, runRef);
      const input: Input = given === undefined ? plan.input : runInput(given);
      delivery.artifacts.reserve([]);
      const session = await this.#acquired();
      if (signal?.aborted) throw new PtcError("run_interrupted");
      const request = { ...delivery.begin(Date.now()), input };
      outcome = await this.#pool.run(session, request, signal, onEvent);
      delivery.record(outcome);
    } catch (error) {
      const failure = diagnosticOf(error);
      // The kernel checks the input before the run begins.
      if (failure.phase === "application") report.members!.execution = { state: "not_started" };
      const started = (report.members!.execution as { state: string }).state !== "not_started";
      const provider_activity = failure.provider_activity || started && plan.selections.length > 0;
      report.failures.push({ ...failure, provider_activity });
    }
    await delivery.publish();
    try {
      for (const entry of envelopes) await entry.publish(`${envelopeText(report)}\n`);
    } catch (error) {
      report.failures.push(diagnosticOf(error));
      // The envelope of a failed run has no result.
      delete report.result;
    }
    return toRunResult(report, outcome, this.#withholds);
  }

  /** The session, acquired anew if its provider worker was lost. Callers share one attempt. */
  #acquired(): Promise<Session> {
    return this.#session ??= this.#acquire().catch((error) => {
      this.#session = undefined;
      throw error;
    });
  }

  async #acquire(): Promise<Session> {
    const { kernel } = this.#pool;
    const session = new Session(kernel, this.#plan);
    try {
      await session.compile(null);
      this.#entry = await session.describeEntry();
      await session.preflight();
      const { oauth } = this.#options;
      const authorize = this.#opening ? oauth?.authorize : undefined;
      if (oauth) await session.authorize(() => ({ ...oauth, authorize }));
      const allowed = Math.max(this.#plan.application.limits.run_duration_ms, MIN_ACQUISITION_MS);
      await session.acquire(Date.now() + allowed);
      await session.checkGrants();
      await this.#pool.add(session, kernel);
    } catch (error) {
      await this.#dispose(session).catch(() => {});
      throw error;
    }
    this.#warnings = session.warnings;
    session.providersEnded?.then(() => {
      if (this.#closed) return this.#pool.remove(session);
      // A dead worker cannot close its providers, which is reported; its servers are still stopped.
      this.#work.track(this.#dispose(session).catch(() => {}));
      this.#session = undefined;
    });
    return session;
  }

  async #dispose(session: Session): Promise<void> {
    await this.#pool.remove(session);
    await session.close();
  }

  async #close(): Promise<void> {
    await this.#work.close();
    try {
      const session = await this.#session?.catch(() => undefined);
      if (session) await this.#dispose(session);
    } finally {
      this.#pool.release();
    }
  }
}

/** Runs `work` so that an exception in the caller's listener ends the run and reaches the caller. */
async function withListener(
  signal: AbortSignal | undefined,
  listener: (event: TraceEvent) => void,
  work: (signal: AbortSignal, onEvent: typeof listener) => Promise<RunResult>,
): Promise<RunResult> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const thrown: unknown[] = [];
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  const result = await work(controller.signal, (event) => {
    try {
      if (thrown.length === 0) listener(event);
    } catch (error) {
      thrown.push(error);
      abort();
    }
  });
  signal?.removeEventListener("abort", abort);
  if (thrown.length > 0) throw thrown[0];
  return result;
}
