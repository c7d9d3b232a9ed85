/** The served applications, and the admission that HTTP and MCP share. */

import type { Diagnostic } from "../config/diagnostic.ts";
import type { Application, RunOptions } from "../host/application.ts";
import type { RunInput, RunResult } from "../host/run_result.ts";
import { Metrics } from "./metrics.ts";
import { statusOf } from "./status.ts";

/** The most that one request or stdio message may hold. */
export const MAX_BODY_BYTES = 16_000_000;
/** Room for messages that start no run, however small `--max-runs` is. */
const MIN_UPLOADS = 100;
/** An outage fails every run alike, and must not also flood the log. */
const MAX_LOGS_PER_SECOND = 10;

/** Why a request started no run. */
export class Refusal {
  constructor(readonly status: number, readonly code: string, readonly message: string) {}
}

export class Service {
  readonly metrics: Metrics;
  readonly #noticed = new Set<string>();
  #running = 0;
  #receiving = 0;
  #idle?: PromiseWithResolvers<void>;
  #logged = { second: 0, count: 0 };

  /** @param log Told why a run failed, in more words than its caller is, and each notice once. */
  constructor(
    readonly applications: ReadonlyMap<string, Application>,
    readonly maxRuns: number,
    private readonly log: (name: string, runRef: string, said: Diagnostic | string) => void,
  ) {
    this.metrics = new Metrics([...applications.keys()], maxRuns);
  }

  /** Why a run could not start now, if it could not. The refusal is counted. */
  refusal(): Refusal | undefined {
    if (!this.#idle && this.#running < this.maxRuns) return undefined;
    const full = `All ${this.maxRuns} places for runs are taken. Try again, or raise --max-runs.`;
    const refusal = this.#idle
      ? new Refusal(503, "draining", "The server is shutting down. Try again.")
      : new Refusal(429, "too_many_runs", full);
    this.metrics.refused(refusal.code);
    return refusal;
  }

  /** The body that `read` gives, unless too many others are still arriving. */
  async receive(read: () => Promise<Uint8Array | Refusal>): Promise<Uint8Array | Refusal> {
    const most = Math.max(this.maxRuns, MIN_UPLOADS);
    if (this.#receiving >= most) {
      this.metrics.refused("too_many_uploads");
      return new Refusal(429, "too_many_uploads", `${most} bodies are still arriving. Try again.`);
    }
    this.#receiving++;
    return await read().finally(() => this.#receiving--);
  }

  /** Runs the application `name`, which must exist. */
  async run(name: string, input: RunInput, options: RunOptions): Promise<RunResult | Refusal> {
    const refusal = this.refusal();
    if (refusal) return refusal;
    this.#running++;
    const finished = this.metrics.started(name);
    try {
      const result = await this.applications.get(name)!.run(input, options);
      finished(result);
      if (!result.ok) this.#report(name, result.runRef, result.error, statusOf(result));
      if (result.notice && !this.#noticed.has(name + result.notice)) {
        this.#noticed.add(name + result.notice);
        this.log(name, result.runRef, result.notice);
      }
      return result;
    } finally {
      if (--this.#running === 0) this.#idle?.resolve();
    }
  }

  async ready(): Promise<boolean> {
    if (this.#idle) return false;
    const each = await Promise.all([...this.applications.values()].map((one) => one.ready()));
    return each.every(Boolean);
  }

  /** Admits no more runs, and resolves when the last has ended. */
  drain(): Promise<void> {
    this.#idle ??= Promise.withResolvers();
    if (this.#running === 0) this.#idle.resolve();
    return this.#idle.promise;
  }

  #report(name: string, runRef: string, failure: Diagnostic, status: number): void {
    if (status === 400 || failure.code === "run_interrupted") return;
    const second = Math.floor(Date.now() / 1000);
    if (second !== this.#logged.second) this.#logged = { second, count: 0 };
    if (++this.#logged.count <= MAX_LOGS_PER_SECOND) this.log(name, runRef, failure);
  }
}
