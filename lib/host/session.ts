/**
 * The one pipeline, after loading and planning: compile, preflight, acquire, run, close.
 * Each command takes these steps in this order, and stops where its job ends.
 */

import type { Warning } from "../config/diagnostic.ts";
import type { Plan, Selection } from "../config/plan.ts";
import type { RunOutcome, Summary } from "../kernel/outcome.ts";
import type { ModelUsage, ProviderDescription } from "../kernel/provider_port.ts";
import type { KernelWorker, RunRequest } from "./kernel_worker.ts";
import type { Providers } from "./providers.ts";
import { within } from "./timeout.ts";
import { startWorker, type Thread } from "./worker.ts";

export type Kernel = Thread<KernelWorker>;

/** How long past a run's deadline the kernel may take to report it. */
const REPORT_GRACE_MS = 10_000;

let lastId = 0;

/** Call this before reading any document: the worker loads while the documents do. */
export function startKernel(): Kernel {
  return startWorker("kernel_worker", null, {});
}

export class Session {
  readonly warnings: Warning[] = [];
  /** Whether any provider may have been started or contacted. */
  providerActivity = false;
  readonly #id = ++lastId;
  #providers?: Providers;

  /** `selections` are those whose providers will be checked; only a run needs them all. */
  constructor(
    private readonly kernel: Kernel,
    readonly plan: Plan,
    private readonly selections: readonly Selection[] = plan.selections,
  ) {}

  /** Compiles the components and checks the input, while the provider worker loads. */
  async compile(): Promise<void> {
    const { application, applicationDir, input } = this.plan;
    const [compiled, started] = await Promise.allSettled([
      this.kernel.call("open", this.#id, application, applicationDir, input),
      this.selections.length && import("./providers.ts").then(({ Providers }) => {
        this.#providers = new Providers(this.plan, this.selections, (w) => this.warnings.push(w));
      }),
    ]);
    if (compiled.status === "rejected") throw compiled.reason;
    if (started.status === "rejected") throw started.reason;
  }

  summarize(): Promise<Summary> {
    return this.kernel.call("summarize", this.#id);
  }

  async preflight(): Promise<void> {
    await this.#providers?.check();
  }

  /** Opens every provider by `deadline`, and hands them to the kernel. */
  async acquire(deadline: number): Promise<readonly ProviderDescription[]> {
    if (!this.#providers) return [];
    const descriptions = await this.#providers.acquire(deadline);
    this.providerActivity = true;
    this.kernel.send("attach", this.#id, this.#providers.openPort(), descriptions);
    return descriptions;
  }

  probe(alias: string): Promise<ModelUsage | null> {
    return this.#providers!.probe(alias);
  }

  run(request: RunRequest): Promise<RunOutcome> {
    const outcome = this.kernel.call("run", this.#id, { ...request, warnings: this.warnings });
    const longest = this.plan.application.limits.run_duration_ms + REPORT_GRACE_MS;
    return within(longest, outcome, "run_timeout");
  }

  /** Ends a run early. It still reports its usage and trace. */
  interrupt(runId: string): void {
    this.kernel.send("interrupt", runId);
  }

  async close(): Promise<void> {
    this.kernel.send("close", this.#id);
    await this.#providers?.close();
  }
}
