/** The main thread's hold on an application's providers: preflight, acquisition and cleanup. */

import { PtcError, type Warning } from "../config/diagnostic.ts";
import { authorizationMode } from "../config/installation.ts";
import { limitBreach } from "../config/limits.ts";
import type { Plan, Selection } from "../config/plan.ts";
import type { RecordedData } from "../evidence/recording_mask.ts";
import type { ModelUsage, ProviderDescription } from "../kernel/provider_port.ts";
import { setNetworkDefaults } from "./authority.ts";
import { providerGrant } from "./grants.ts";
import type { ProviderWorker } from "./provider_worker.ts";
import { Servers } from "./servers.ts";
import { within } from "./timeout.ts";
import { startWorker, type Thread } from "./worker.ts";

export type MainForProviders = ReturnType<Servers["methods"]> & { warn(warning: Warning): void };

export class Providers {
  readonly #servers = new Servers();
  readonly #worker: Thread<ProviderWorker>;
  #opened = false;

  /** Starts the provider worker, with a grant for `selections` alone. */
  constructor(
    private readonly plan: Plan,
    private readonly selections: readonly Selection[],
    warn: (warning: Warning) => void,
  ) {
    const methods: MainForProviders = { ...this.#servers.methods(() => this.#worker), warn };
    const grant = providerGrant(selections, plan.hostDir);
    if (grant.net.length) setNetworkDefaults();
    this.#worker = startWorker("provider_worker", grant, methods);
  }

  /** Resolves once the provider worker has crashed or been stopped. */
  get ended(): Promise<void> {
    return this.#worker.ended;
  }

  /** Local preflight: reads no credential, starts nothing and contacts nothing. */
  async check(): Promise<void> {
    const { selections, plan: { hostDir, application: { limits } } } = this;
    await within(
      limits.local_preflight_timeout_ms,
      this.#worker.call("check", { selections, hostDir, limits }),
      "local_check_timeout",
      limitBreach("local_preflight_timeout_ms", limits.local_preflight_timeout_ms),
    );
    for (const selection of selections) this.#servers.prepare(selection, this.plan);
  }

  async acquire(deadline: number): Promise<ProviderDescription[]> {
    const { envFile } = this.plan;
    const envValues = envFile
      ? (await import("../config/env_file.ts")).readEnvFile(envFile, this.selections)
      : {};
    this.#opened = true;
    return await this.#worker.call("acquire", envValues, deadline);
  }

  abandon(runId: string): void {
    this.#worker.send("abandon", runId);
  }

  probe(alias: string): Promise<ModelUsage | null> {
    return this.#worker.call("probe", alias);
  }

  /** A run's inspection records without any credential, or null if the worker has ended. */
  async maskInspection(lines: string): Promise<string | null> {
    const secret = this.selections.some(({ credentials, installation }) =>
      Object.keys(credentials).length > 0 || authorizationMode(installation) !== "none"
    );
    return secret ? await this.#worker.call("maskInspection", lines).catch(() => null) : lines;
  }

  /** Likewise for a recording. */
  maskRecording(data: RecordedData): Promise<RecordedData | null> {
    return this.#worker.call("maskRecording", data).catch(() => null);
  }

  /** A new line from a kernel worker straight to the providers. */
  openPort(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.#worker.send("serve", port1);
    return port2;
  }

  /** Throws if a provider did not close in time. Its server is gone in either case. */
  async close(): Promise<void> {
    const timeout = this.plan.application.limits.provider_cleanup_timeout_ms;
    try {
      if (this.#opened) {
        await within(timeout, this.#worker.call("close"), "provider_cleanup_timeout");
      }
    } catch (error) {
      const { code, terminal } = (error as PtcError).diagnostic;
      const parts = { detail: terminal.detail, provider_activity: true };
      if (code !== "provider_cleanup_timeout") throw new PtcError("provider_cleanup_failed", parts);
      throw new PtcError(code, {
        ...parts,
        ...limitBreach("provider_cleanup_timeout_ms", timeout),
      });
    } finally {
      await this.#servers.close();
      this.#worker.stop();
    }
  }
}
