/** An interactive session on the one pipeline: compile, preflight, acquire, forms, close. */

import { type Diagnostic, diagnosticOf, type Warning } from "../../config/diagnostic.ts";
import type { Plan } from "../../config/plan.ts";
import type { Usage } from "../../kernel/outcome.ts";
import type { ProviderDescription } from "../../kernel/provider_port.ts";
import type { FormResult, ReplSetup } from "../../kernel/repl/session.ts";
import { atDeadline } from "../../lisp/runtime/deadline.ts";
import { type Kernel, Session } from "../session.ts";

export type { FormResult };

/** How many characters of a value are shown, unless the user asks otherwise. */
export const PREVIEW_CHARS = 2_048;

export type ReplOptions = Omit<ReplSetup, "startedAt" | "warnings" | "interrupted">;

export interface FormOptions {
  /** What errors call the source; by default `form-1`, `form-2` and so on. */
  readonly name?: string;
  /** Stops this form, and nothing else. */
  readonly signal?: AbortSignal;
  /** Whether {@linkcode FormResult.json} is wanted. */
  readonly json?: boolean;
}

export interface Closed {
  /** The session's events as JSON Lines; null unless asked for. */
  readonly trace: string | null;
  /** Null if the kernel was lost. */
  readonly usage: Usage | null;
  /** What went wrong while closing. */
  readonly failures: readonly Diagnostic[];
}

/** It owns its kernel worker, and stops it when it closes or fails to open. */
export class Repl {
  /** What its providers offer. */
  descriptions: readonly ProviderDescription[] = [];
  readonly #session: Session;
  readonly #interrupted = new Int32Array(new SharedArrayBuffer(4));
  #forms = 0;
  #latest: Promise<unknown> = Promise.resolve();
  #released?: Promise<Diagnostic[]>;
  #disarm?: () => void;

  private constructor(private readonly kernel: Kernel, plan: Plan) {
    this.#session = new Session(kernel, plan);
  }

  /** Throws a `PtcError`. */
  static async open(kernel: Kernel, plan: Plan, options: ReplOptions): Promise<Repl> {
    const repl = new Repl(kernel, plan);
    const session = repl.#session;
    try {
      await session.compile();
      await session.preflight();
      const startedAt = Date.now();
      const deadline = startedAt + plan.application.limits.run_duration_ms;
      repl.descriptions = await session.acquire(deadline);
      const interrupted = repl.#interrupted;
      await session.openRepl({ ...options, startedAt, interrupted, warnings: session.warnings });
      // Servers do not outlive the deadline, even if no other form ever comes.
      repl.#disarm = atDeadline(deadline, () => repl.#inTurn(() => repl.#release()));
      return repl;
    } catch (error) {
      await repl.#release();
      kernel.stop();
      throw error;
    }
  }

  get warnings(): readonly Warning[] {
    return this.#session.warnings;
  }

  /** Evaluates `source` once earlier forms have ended. A form that fails does not reject. */
  evaluate(source: string, { name, signal, json }: FormOptions = {}): Promise<FormResult> {
    const request = { source, name: name ?? `form-${++this.#forms}`, json };
    const interrupt = () => this.#interrupt();
    return this.#inTurn(() => {
      Atomics.store(this.#interrupted, 0, 0);
      const result = this.kernel.call("evaluateForm", request);
      if (signal?.aborted) interrupt();
      signal?.addEventListener("abort", interrupt);
      return result.finally(() => signal?.removeEventListener("abort", interrupt));
    });
  }

  /** Every name that a form can use now, sorted. */
  names(): Promise<string[]> {
    return this.kernel.call("replNames");
  }

  /** What a model is told of the session's mission. */
  context(): Promise<{ text: string; hash: string }> {
    return this.kernel.call("replContext");
  }

  /** Stops any form and every provider. With a `cause`, the trace records a failure. */
  async close(cause?: Diagnostic): Promise<Closed> {
    this.#disarm?.();
    this.#interrupt();
    const failures: Diagnostic[] = [];
    const ending = await this.#inTurn(() => this.kernel.call("closeRepl", cause)).catch((error) => {
      failures.push(diagnosticOf(error));
      return { trace: null, usage: null };
    });
    failures.push(...await this.#release());
    this.kernel.stop();
    return { ...ending, failures };
  }

  #interrupt(): void {
    Atomics.store(this.#interrupted, 0, 1);
    this.kernel.send("interruptForm");
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.#latest.then(step);
    this.#latest = result.catch(() => {});
    return result;
  }

  #release(): Promise<Diagnostic[]> {
    return this.#released ??= this.#session.close().then(() => [], (e) => [diagnosticOf(e)]);
  }
}
