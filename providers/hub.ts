/** The selected providers of one application, from preflight to close. Runs in the provider worker. */

import { providerSubject, PtcError, type Warning } from "../lib/config/diagnostic.ts";
import { limitBreach, type Limits } from "../lib/config/limits.ts";
import type { Selection, Source } from "../lib/config/plan.ts";
import type { ModelUsage, ProviderDescription } from "../lib/kernel/provider_port.ts";
import { atDeadline } from "../lib/lisp/runtime/deadline.ts";
import { resolveCredentials } from "./credentials.ts";
import { LocalPort } from "./local_port.ts";
import type { AcquireContext, Check, CheckContext, Checked, Provider } from "./provider.ts";

/** Each is loaded only when selected. */
const SOURCES: Record<Source, () => Promise<{ check: Check<never> }>> = {
  llm: () => import("./llm/mod.ts"),
  llm_replay: () => import("./replay/mod.ts"),
  mcp: () => import("./mcp/mod.ts"),
  ptc_trace_snapshot: () => import("./snapshot/mod.ts"),
  ptc_private_trace_snapshot: () => import("./snapshot/mod.ts"),
  ptc_inspection_snapshot: () => import("./snapshot/mod.ts"),
};

export interface HubSetup {
  readonly selections: readonly Selection[];
  readonly hostDir: string;
  readonly limits: Limits;
}

/** What only the main thread can do for providers. */
export interface HubServices {
  warn(warning: Warning): void;
  launch(alias: string): AcquireContext["launch"];
}

export class Hub {
  readonly #context: CheckContext;
  readonly #checked = new Map<Selection, Checked>();
  readonly #providers = new Map<string, Provider>();
  readonly #stopped = new AbortController();
  readonly port: LocalPort;
  /** Takes every credential that has been resolved out of a text. */
  mask: (text: string) => string = (text) => text;

  constructor(private readonly setup: HubSetup, private readonly services: HubServices) {
    this.#context = { hostDir: setup.hostDir, limits: setup.limits, warn: services.warn };
    this.port = new LocalPort(this.#providers, setup.limits);
  }

  /** Local preflight of every selection, so that each can warn; the first failure is thrown. */
  async check(): Promise<void> {
    const results = await Promise.allSettled(this.setup.selections.map(async (selection) => {
      const source = await SOURCES[selection.source]();
      return await source.check(selection as never, this.#context);
    }));
    results.forEach((result, i) => {
      if (result.status === "rejected") throw result.reason;
      this.#checked.set(this.setup.selections[i], result.value);
    });
  }

  /** Resolves every credential before any provider opens, then opens them all at once. */
  async acquire(
    envValues: Readonly<Record<string, string>>,
    deadline: number,
  ): Promise<ProviderDescription[]> {
    const resolved = new Map<string, string>();
    const sources = { hostDir: this.setup.hostDir, envValues, resolved };
    const selected = [...this.#checked].map(([selection, checked]) => (
      { selection, checked, credentials: resolveCredentials(selection, sources) }
    ));
    const mask = this.mask = masker([...resolved.values()]);
    const { signal } = this.#stopped;
    const disarm = atDeadline(deadline, () => this.#stopped.abort());
    let failure: unknown;
    await Promise.all(selected.map(async ({ selection, checked, credentials }) => {
      const credential = (name: string) => credentials.get(name)!;
      const launch = this.services.launch(selection.alias);
      try {
        const context = { ...this.#context, signal, credential, mask, launch };
        this.#providers.set(selection.alias, await checked.acquire(context));
      } catch (error) {
        failure ??= signal.aborted ? outOfTime(selection, this.setup.limits) : error;
        this.#stopped.abort();
      }
    }));
    disarm();
    if (failure) throw failure;
    return selected.map(({ selection }) => this.#providers.get(selection.alias)!.description);
  }

  /** Null when acquisition has already proved that the provider answers. */
  async probe(alias: string): Promise<ModelUsage | null> {
    const ms = this.setup.limits.doctor_connectivity_timeout_ms;
    const timeout = AbortSignal.timeout(ms);
    const signal = AbortSignal.any([timeout, this.#stopped.signal]);
    try {
      return await this.#providers.get(alias)!.probe?.(signal) ?? null;
    } catch (error) {
      if (!timeout.aborted || !(error instanceof PtcError)) throw error;
      const breach = limitBreach("doctor_connectivity_timeout_ms", ms);
      throw PtcError.from(error.diagnostic, { ...breach, detail: undefined });
    }
  }

  async close(): Promise<void> {
    this.#stopped.abort();
    await Promise.all([...this.#providers.values()].map((provider) => provider.close?.()));
  }
}

function outOfTime(selection: Selection, limits: Limits): PtcError {
  return new PtcError("provider_acquisition_timeout", {
    subject: providerSubject(selection, "acquisition"),
    provider_activity: true,
    detail: "The time allowed for the whole command ran out while the provider was starting.",
    remedy: `Raise limits.run_duration_ms (${limits.run_duration_ms}) in the manifest, or for ` +
      `doctor limits.doctor_connectivity_timeout_ms (${limits.doctor_connectivity_timeout_ms}) ` +
      "in the host document.",
  });
}

/** Longest first, so that a secret that contains another is not left half visible. */
function masker(secrets: string[]): (text: string) => string {
  const forms = secrets.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
    new TextEncoder().encode(secret).toBase64(),
    // A log may repeat one line of a PEM block, or one member of a JSON key.
    ...secret.split(/\\n|[\r\n"]/).filter((part) => part.length >= 16),
  ]);
  forms.sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((masked, form) => masked.replaceAll(form, "[masked]"), text);
}
