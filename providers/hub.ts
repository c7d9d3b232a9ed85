/** The selected providers of one application, from preflight to close. */

import { providerSubject, PtcError, type Warning } from "../lib/config/diagnostic.ts";
import { oauthOf } from "../lib/config/installation.ts";
import { limitBreach, type Limits } from "../lib/config/limits.ts";
import type { McpSelection, Selection, Source } from "../lib/config/plan.ts";
import { Masker } from "../lib/evidence/masker.ts";
import type { ModelUsage, ProviderDescription } from "../lib/kernel/provider_port.ts";
import { atDeadline } from "../lib/lisp/runtime/deadline.ts";
import { resolveCredential, resolveCredentials } from "./credentials.ts";
import { LocalPort } from "./local_port.ts";
import type { OAuthClient } from "./mcp/oauth/client.ts";
import type { GrantAccess } from "./mcp/oauth/types.ts";
import type { SurveyedTool } from "./mcp/survey.ts";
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
  /** Whether the environment names a proxy for https. */
  readonly proxied?: boolean;
}

/** What only the main thread can do for providers. */
export interface HubServices {
  warn(warning: Warning): void;
  launch(alias: string): AcquireContext["launch"];
  grant(alias: string): GrantAccess;
}

type EnvValues = Readonly<Record<string, string>>;

export class Hub {
  readonly #context: CheckContext;
  readonly #checked = new Map<Selection, Checked>();
  readonly #providers = new Map<string, Provider>();
  readonly #stopped = new AbortController();
  readonly #resolved = new Map<string, string>();
  readonly #masker = new Masker();
  readonly port: LocalPort;
  /** Takes every credential and access token so far out of a text. */
  readonly mask = this.#masker.mask;

  constructor(private readonly setup: HubSetup, private readonly services: HubServices) {
    this.#context = { hostDir: setup.hostDir, limits: setup.limits, warn: services.warn };
    this.port = new LocalPort(this.#providers, setup.limits);
  }

  /** Local preflight of every selection, so that each can warn; the first failure is thrown. */
  async check(): Promise<void> {
    const allowedMs = this.setup.limits.local_preflight_timeout_ms;
    // On the main thread, no timer can fire while one fixture file after another is parsed.
    let busyMs = 0;
    const results = await Promise.allSettled(this.setup.selections.map(async (selection) => {
      const source = await SOURCES[selection.source]();
      if (busyMs > allowedMs) {
        const breach = limitBreach("local_preflight_timeout_ms", allowedMs);
        throw new PtcError("local_check_timeout", breach);
      }
      const began = performance.now();
      const checked = source.check(selection as never, this.#context);
      busyMs += performance.now() - began;
      return await checked;
    }));
    results.forEach((result, i) => {
      if (result.status === "rejected") throw result.reason;
      this.#checked.set(this.setup.selections[i], result.value);
    });
  }

  /** Reads every credential that providers need in order to start, unless it has been read. */
  resolve(envValues: EnvValues): void {
    const sources = { hostDir: this.setup.hostDir, envValues, resolved: this.#resolved };
    for (const selection of this.setup.selections) resolveCredentials(selection, sources);
    for (const secret of this.#resolved.values()) this.#masker.addCredential(secret);
  }

  /** Resolves every credential before any provider opens, then opens them all at once. */
  async acquire(
    envValues: EnvValues,
    deadline: number,
  ): Promise<ProviderDescription[]> {
    this.resolve(envValues);
    const { signal } = this.#stopped;
    const disarm = atDeadline(deadline, () => this.#stopped.abort());
    let failure: unknown;
    await Promise.all([...this.#checked].map(async ([selection, checked]) => {
      try {
        this.#providers.set(
          selection.alias,
          await checked.acquire(this.#acquireContext(selection)),
        );
      } catch (error) {
        failure ??= signal.aborted ? outOfTime(selection, this.setup.limits) : error;
        this.#stopped.abort();
      }
    }));
    disarm();
    if (failure) throw failure;
    return this.setup.selections.map(({ alias }) => this.#providers.get(alias)!.description);
  }

  /** In place of acquisition: every tool that an MCP server lists, mapped or not. */
  async survey(alias: string, envValues: EnvValues): Promise<SurveyedTool[]> {
    this.resolve(envValues);
    const selection = this.#server(alias);
    return (await import("./mcp/survey.ts")).survey(selection, this.#acquireContext(selection));
  }

  /** Its client secret, if it has one, is read anew for each request that carries it. */
  async oauthClient(alias: string, envValues: EnvValues): Promise<OAuthClient> {
    const selection = this.#server(alias);
    const { OAuthClient } = await import("./mcp/oauth/client.ts");
    return new OAuthClient({ ...oauthOf(selection.installation)!, alias }, (name) => {
      const secret = resolveCredential(selection, name, { hostDir: this.setup.hostDir, envValues });
      this.#masker.addCredential(secret);
      return secret;
    });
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
    // The kernel's own cancellations come on another channel, and may not have arrived yet.
    this.port.closeAll();
    this.#stopped.abort();
    await Promise.all([...this.#providers.values()].map((provider) => provider.close?.()));
  }

  #server(alias: string): McpSelection {
    return this.setup.selections.find((one) => one.alias === alias) as McpSelection;
  }

  #acquireContext({ alias }: Selection): AcquireContext {
    const grant = this.services.grant(alias);
    const bearer = async () => {
      const current = await grant.bearer();
      this.#masker.addToken(current.token);
      return current;
    };
    return {
      ...this.#context,
      signal: this.#stopped.signal,
      credential: (name) => this.#resolved.get(name)!,
      mask: this.mask,
      proxied: this.setup.proxied,
      launch: this.services.launch(alias),
      grant: { ...grant, bearer },
    };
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
