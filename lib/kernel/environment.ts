/** Authority: which tools the workflow and each mission may call, given the acquired providers. */

import { providerSubject, PtcError } from "../config/diagnostic.ts";
import type { SelectedProvider } from "../config/plan.ts";
import { type JsonObject, nearest } from "../json/mod.ts";
import type { Validator } from "../json/schema/mod.ts";
import type { Code } from "./bundles.ts";
import type { Compiled } from "./compile.ts";
import { LLM_CAPABILITY } from "./model/request.ts";
import type { Providers } from "./outcome.ts";
import type { CapabilityDescription } from "./provider_port.ts";
import { routes } from "./routes/mod.ts";

/** The one public name of all models. */
export const LLM_REQUEST: string = LLM_CAPABILITY.name;

export interface Capability {
  readonly provider: SelectedProvider;
  readonly description: CapabilityDescription;
  /** Compiled at the first call, since a catalog can hold thousands of tools that go unused. */
  validators?: { readonly input: Validator | null; readonly output: Validator | null };
}

export interface Model {
  readonly provider: SelectedProvider;
  readonly resolvedModel: string | undefined;
}

/** Code together with what it may reach. */
export interface Environment extends Code {
  readonly kind: "workflow" | "mission";
  /** How events name it. */
  readonly facts: { readonly environment: string; readonly mission_name?: string };
  readonly data: JsonObject;
  readonly dataBytes: number;
  readonly capabilities: ReadonlyMap<string, Capability>;
  /** Every name that may follow `tool/`: its capabilities and the routes that reach it. */
  readonly tools: ReadonlySet<string>;
}

export interface MissionEnvironment extends Environment {
  readonly name: string;
}

export interface Grants {
  readonly workflow: Environment;
  readonly missions: ReadonlyMap<string, MissionEnvironment>;
  readonly models: ReadonlyMap<string, Model>;
}

const assembled = new WeakMap<Providers | Compiled, { compiled: Compiled; grants: Grants }>();

/**
 * The environments of `compiled`, assembled once for each set of providers. Throws a `PtcError` if
 * a component calls a tool that its environment is not granted.
 */
export function grantsOf(compiled: Compiled, providers?: Providers): Grants {
  const known = assembled.get(providers ?? compiled);
  if (known?.compiled === compiled) return known.grants;
  const grants = assemble(compiled, providers);
  assembled.set(providers ?? compiled, { compiled, grants });
  return grants;
}

function assemble(compiled: Compiled, providers?: Providers): Grants {
  const selected = compiled.application.providers;
  const described = ({ alias }: SelectedProvider) =>
    providers?.descriptions.find((description) => description.alias === alias);
  const capabilitiesOf = (granted: readonly SelectedProvider[]) =>
    byName(
      granted.flatMap((provider) =>
        (described(provider)?.capabilities ?? []).map((description) => ({ provider, description }))
      ),
    );
  const models = selected.filter((provider) => provider.model && described(provider));
  const grants: Grants = {
    workflow: withTools({
      ...compiled.workflow,
      kind: "workflow",
      facts: { environment: "workflow" },
      data: {},
      dataBytes: 0,
      capabilities: capabilitiesOf(models.slice(0, 1)),
    }),
    missions: new Map(compiled.missions.map((mission) => [
      mission.name,
      withTools({
        ...mission,
        kind: "mission",
        facts: { environment: "mission", mission_name: mission.name },
        capabilities: capabilitiesOf(
          selected.filter(({ alias }) => mission.providers.includes(alias)),
        ),
      }),
    ])),
    models: new Map(models.map((provider) => [
      provider.alias,
      { provider, resolvedModel: described(provider)!.resolvedModel },
    ])),
  };
  for (const environment of [grants.workflow, ...grants.missions.values()]) {
    requireTools(environment, selected.length > 0);
  }
  return grants;
}

function byName(capabilities: readonly Capability[]): Map<string, Capability> {
  const named = new Map<string, Capability>();
  for (const capability of capabilities) {
    const { provider, description: { name } } = capability;
    if (named.has(name) || routes().has(name) || (name === LLM_REQUEST && !provider.model)) {
      throw new PtcError("selection_invalid", {
        subject: providerSubject(provider, "selection"),
        provider_activity: true,
        detail: `The name ${name} is already taken by another provider or by the kernel.`,
        remedy: "Map the tool to another name in the host document.",
      });
    }
    named.set(name, capability);
  }
  return named;
}

function withTools<T extends Omit<Environment, "tools">>(environment: T): T & Environment {
  const { kind, units, capabilities } = environment;
  const reached = {
    everywhere: true,
    workflow: kind === "workflow",
    agent: kind === "workflow" && units.some((unit) => unit.shipped && unit.id === "agent.core"),
  };
  const tools = new Set(capabilities.keys());
  for (const [name, { reach }] of routes()) if (reached[reach]) tools.add(name);
  return { ...environment, tools };
}

function requireTools(environment: Environment, provider_activity: boolean): void {
  const { bundle, tools, facts } = environment;
  const missing = bundle.tools.filter((name) => !tools.has(name));
  if (missing.length === 0) return;
  const caller = bundle.exports.find((found) => found.tools.includes(missing[0]))!.ref;
  const place = facts.mission_name ? `the mission ${facts.mission_name}` : "the workflow";
  throw new PtcError("capability_requirement_missing", {
    message: `components call capabilities that are not granted: ${missing.slice(0, 8).join(", ")}`,
    provider_activity,
    detail: `In ${place}, ${caller} calls tool/${missing[0]}.`,
    remedy: remedyFor(missing[0], environment),
  });
}

function remedyFor(name: string, { kind, tools }: Environment): string {
  const reach = routes().get(name)?.reach;
  if (reach === "agent") return "Only the shipped agent loop may call it, in the workflow.";
  if (kind === "mission" && (reach || name === LLM_REQUEST)) return "Call it from the workflow.";
  if (name === LLM_REQUEST) return "Select a model under providers.workflow in the manifest.";
  const meant = nearest(name, tools);
  if (meant) return `Did you mean tool/${meant}?`;
  return kind === "workflow"
    ? "A server's tools are granted only to missions: call it there, through kernel/eval."
    : "List its provider under the mission's providers, and the tool under the provider's allow.";
}
