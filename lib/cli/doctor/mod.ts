import {
  type Diagnostic,
  diagnosticOf,
  loadHost,
  loadPlan,
  openTarget,
  PtcError,
} from "../../config/mod.ts";
import type { Host, Plan } from "../../config/plan.ts";
import { type Session, startKernel } from "../../host/session.ts";
import { giveUpPermissions } from "../../host/workers/authority.ts";
import { ModelAccounts } from "../../kernel/model/usage.ts";
import { endAfterRefresh } from "../interruption.ts";
import { answer, type Invocation } from "../invocation.ts";
import { modelSelector } from "../models.ts";
import { withSession } from "../with_session.ts";
import { type Check, providerChecks, readiness } from "./checks.ts";

/** The phases whose failures have a row in the report. */
const APPLICATION_PHASES = ["application", "bundle", "provider_declaration"];

export async function execute(invocation: Invocation): Promise<void> {
  const { args, report } = invocation;
  const [[path], hostConfig, connect] = [
    args.operands,
    args.get("host-config"),
    args.has("connect"),
  ];
  if (path === undefined && connect) {
    const remedy = "Name a manifest or project: --connect checks the providers that it selects.";
    throw new PtcError("invalid_arguments", { remedy });
  }
  if (args.has("env-file") && !connect) {
    const remedy = "Add --connect, or drop --env-file: without --connect no credential is read.";
    throw new PtcError("invalid_arguments", { remedy });
  }
  const accounts = new ModelAccounts();
  let plan: Plan | undefined;
  let active = false;
  if (path !== undefined) {
    const kernel = startKernel();
    try {
      plan = await loadPlan(openTarget(path), { hostConfig, envFile: args.get("env-file") });
    } catch (error) {
      if (!APPLICATION_PHASES.includes(diagnosticOf(error).phase)) throw error;
      report.failures.push(diagnosticOf(error));
    }
    if (plan) {
      using _ = endAfterRefresh();
      await withSession(invocation, { kernel, plan }, async (session) => {
        await session.compile();
        await session.preflight();
        if (connect) await probeAll(session, accounts, invocation);
        active = session.providerActivity;
      });
    }
  }

  const failure: Diagnostic | undefined = report.failures[0];
  const host = plan?.host ?? (hostConfig === undefined ? null : loadHost(hostConfig));
  const providers = failure && !plan ? [] : providerChecks(host, plan, connect, failure);
  const activity = active || (failure?.provider_activity ?? false);
  answer(invocation, {
    checks: [
      { name: "runtime", status: "pass", code: "supported" },
      applicationCheck(path, failure),
      { name: "viewer", status: "pass", code: "available" },
      ...providers,
    ],
    model_aliases: modelAliases(host, plan, args.has("show-model-selectors")),
    provider_activity: activity,
    readiness: failure ? "failed" : readiness(providers),
    // A probe that failed may still have been billed.
    usage: failure && activity
      ? { llm_usage_state: "unavailable", llm_usage: null }
      : { llm_usage_state: "available", llm_usage: accounts.report().llm_usage },
  });
}

async function probeAll(
  session: Session,
  accounts: ModelAccounts,
  { envelopes }: Invocation,
): Promise<void> {
  const { selections, application } = session.plan;
  await session.acquire(Date.now() + application.limits.doctor_connectivity_timeout_ms);
  giveUpPermissions(selections, envelopes.map(({ path }) => path));
  for (const { alias, installation } of selections) {
    const usage = await session.probe(alias);
    const model = { alias, revision: installation.installation_revision };
    if (usage) accounts.record(model, { ok: true, payload: "", usage });
  }
}

function applicationCheck(path: string | undefined, failure: Diagnostic | undefined): Check {
  const name = "application";
  if (path === undefined) return { name, status: "skipped", code: "not_requested" };
  return failure && APPLICATION_PHASES.includes(failure.phase)
    ? { name, status: "fail", code: failure.code }
    : { name, status: "pass", code: "valid" };
}

function modelAliases(host: Host | null, plan: Plan | undefined, selectors: boolean): unknown[] {
  return [...host?.install ?? []].flatMap(([alias, installation]) => {
    const { source, installation_revision } = installation;
    if (source !== "llm" && source !== "llm_replay") return [];
    const model = plan?.application.providers.find((one) => one.alias === alias)?.model;
    const model_selector = selectors ? modelSelector(installation) : undefined;
    const chosen = { selected: !!model, default: model?.default ?? null };
    return [{ alias, source, installation_revision, ...chosen, model_selector }];
  });
}
