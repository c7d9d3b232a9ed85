/** The digests that identify an installation and an application. */

import { domainDigest, float, type Json, parseJson } from "../json/mod.ts";
import type { Installation } from "./installation.ts";
import type { Component, Plan } from "./plan.ts";

const FLOAT_PARAMS = ["temperature", "top_p", "presence_penalty", "frequency_penalty"];

/** `installation_config_digest`: the declaration with its defaults, without alias or revision. */
export function installationDigest(installation: Installation): Promise<string> {
  const { installation_revision: _, ...declared } = installation;
  // A temperature is a float however it is written.
  const params = "params" in declared && Object.fromEntries(
    Object.entries(declared.params)
      .map(([key, value]) => [key, FLOAT_PARAMS.includes(key) ? float(value) : value]),
  );
  return digest("ptc.installation-config.v1", params ? { ...declared, params } : declared);
}

/** The plan with `application.digests` filled in. Neither input nor labels are part of them. */
export async function withDigests(plan: Plan): Promise<Plan> {
  const { application, selections } = plan;
  const { entry, contracts, override, events } = application;
  const content = await digest("ptc.application-content.v1", {
    entry,
    components: application.components.map(withoutFile),
    missions: application.missions.map((mission) => ({
      ...mission,
      components: mission.components.map(withoutFile),
      data: parseJson(mission.data),
    })),
    contracts: [contracts.input, contracts.result].map((one) => one && parseJson(one.schema)),
    override: override && [override.mission, override.componentId, override.sourceHash],
    requests: parseJson(plan.requests),
  });
  const effective = await digest("ptc.effective-application.v1", {
    content,
    limits: { ...application.limits, doctor_connectivity_timeout_ms: undefined },
    policy: events.policy,
    dataClass: plan.dataClass,
    providers: selections.map(({ alias, source, installation, config }) => ({
      alias,
      source,
      revision: installation.installation_revision,
      // `max_tokens` follows a model's params, which belong to the installation's digest.
      config: { ...config, max_tokens: undefined },
    })),
  });
  const installations = Object.fromEntries(
    await Promise.all(
      selections.map(async (one) => [one.alias, await installationDigest(one.installation)]),
    ),
  );
  return {
    ...plan,
    application: { ...application, digests: { content, effective, installations } },
  };
}

function withoutFile(component: Component): object {
  return { ...component, file: undefined, saved: undefined };
}

/** Members that are undefined do not count. */
function digest(domain: string, value: object): Promise<string> {
  return domainDigest(domain, value as Json);
}
