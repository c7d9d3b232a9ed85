/** The contents of a run's first and last events. */

import type { Application, SelectedProvider } from "../config/plan.ts";
import {
  canonicalJson,
  type Json,
  parseJson,
  sha256Digest,
  sha256Hex,
  utf8Length,
} from "../json/mod.ts";
import { preludeOf } from "./bundles.ts";
import type { Grants, MissionEnvironment } from "./environment.ts";
import type { EventData } from "./outcome.ts";
import { missionTexts } from "./prompt/mission_texts.ts";
import type { ProviderDescription } from "./provider_port.ts";
import type { Run } from "./run.ts";

const described = new WeakMap<Grants, Promise<EventData>>();

/** The data of `run-started`. Its hashes are computed once for all runs of an application. */
export async function startedData(run: Run): Promise<EventData> {
  if (!described.has(run.grants)) described.set(run.grants, describe(run));
  const warnings = (run.options.warnings ?? []).map((warning) => ({ ...warning }));
  const { replayOf } = run.options;
  return { ...await described.get(run.grants), warnings, ...replayOf && { replay_of: replayOf } };
}

/** The data of `run-stopped`. */
export function stoppedData(run: Run, resultHash: string | undefined): EventData {
  const { failure, calls, evaluations } = run;
  const usage = {
    ...run.usage(),
    capability_calls: { mission: calls.mission.report(), workflow: calls.workflow.report() },
    subordinate_source_checks: run.sourceChecks,
    evaluation_missions: [...evaluations.byName.keys()].sort(),
    "closed?": true,
    "evaluation_busy?": false,
  };
  const result = resultHash && { result_hash: resultHash };
  if (!failure) return { outcome: "ok", reason: null, ...result, usage };
  const reason = failure.diagnostic.code;
  return { outcome: "error", reason, ...failure.facts, ...locationOf(run), usage };
}

/** The place in a component at which a normal run failed. The trace already names every component. */
function locationOf({ failure, grants, private: isPrivate }: Run): EventData | undefined {
  const { source, terminal: { line, column = 1 } } = failure!.diagnostic;
  if (isPrivate || !line) return undefined;
  for (const { units, facts: { mission_name } } of [grants.workflow, ...grants.missions.values()]) {
    const unit = units.find(({ sourceName }) => sourceName === source?.name);
    if (!unit) continue;
    const mission = mission_name && { mission: mission_name };
    return { location: { component_id: unit.id, line, column, ...mission } };
  }
}

async function describe({ application, grants, options }: Run): Promise<EventData> {
  const { providers, digests, override } = application;
  const snapshots = providers.flatMap((provider) =>
    (options.providers?.descriptions ?? [])
      .filter(({ alias }) => alias === provider.alias)
      .map((description) => snapshot(provider, description, application))
  );
  const missions = [...grants.missions].map(async (
    [name, mission],
  ) => [name, await describeMission(mission, application)]);
  return {
    workflow_prelude: await preludeOf(grants.workflow),
    missions: Object.fromEntries(await Promise.all(missions)),
    connector_snapshots: await Promise.all(snapshots),
    labels: await fingerprinted(application),
    ...digests && {
      application_content_digest: digests.content,
      effective_application_digest: digests.effective,
      installation_config_digests: digests.installations,
    },
    ...override && {
      component_overrides: [{
        environment: override.mission === null ? "workflow" : "mission",
        ...override.mission !== null && { mission: override.mission },
        component_id: override.componentId,
        base_source_hash: override.baseSourceHash,
        source_hash: override.sourceHash,
        ...override.provenance && { provenance: override.provenance },
      }],
    },
    limits: application.limits,
  };
}

async function describeMission(mission: MissionEnvironment, application: Application) {
  const { inventory, modelContext } = missionTexts(mission, application);
  return {
    prelude: await preludeOf(mission),
    inventory_bytes: utf8Length(inventory),
    inventory_hash: await sha256Hex(inventory),
    model_context_bytes: utf8Length(modelContext),
    model_context_hash: await sha256Hex(modelContext),
  };
}

async function snapshot(
  provider: SelectedProvider,
  description: ProviderDescription,
  { digests }: Application,
): Promise<EventData> {
  const hash = (value: EventData) => sha256Hex(canonicalJson(value as Json));
  const { contentSnapshotHash } = description;
  const acquisition = parseJson(description.acquisition) as EventData;
  const identity = {
    declaration: {
      name: provider.alias,
      source: provider.source,
      installation_revision: provider.revision,
      data_class: provider.dataClass,
      accepts_data: provider.acceptsData,
      authorization_mode: provider.authorizationMode,
      config: parseJson(provider.config) as EventData,
    },
    acquisition,
    acquisition_identity_hash: await hash(acquisition),
    ...contentSnapshotHash && { content_snapshot_hash: contentSnapshotHash },
  };
  return {
    ...identity,
    snapshot_hash: await hash(identity),
    provider: provider.alias,
    ...digests && { installation_config_digest: digests.installations[provider.alias] },
  };
}

/** Labels are the application's own words, so a trace holds only their hashes. */
async function fingerprinted({ labels: { tags, ...texts } }: Application): Promise<EventData> {
  const hashed = Object.entries(texts).map(async (
    [key, text],
  ) => [key, /^sha256:[0-9a-f]{64}$/.test(text) ? text : await sha256Digest(text)]);
  return { ...Object.fromEntries(await Promise.all(hashed)), ...tags && { tags } };
}
