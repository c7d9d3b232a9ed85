/** Opens the scratchpad, or a manifest's workflow or one of its missions. */

import { lookAt } from "../../config/file_info.ts";
import { joinPath } from "../../config/files.ts";
import type { Component, Plan } from "../../config/plan.ts";
import { artifactCodes } from "../../host/publish/artifacts.ts";
import { Destination } from "../../host/publish/destination.ts";
import { Repl } from "../../host/repl/mod.ts";
import { atPrompt, missionSessionPlan, scratchPlan } from "../../host/repl/plan.ts";
import type { Arguments } from "../arguments.ts";
import { endAfterRefresh } from "../interruption.ts";
import { forbid, type Opened, refuse, type Request, requirePrivateTerminal } from "./opening.ts";
import { entersLoop, namedSources } from "./sources.ts";

const PROFILE_OPTIONS = ["resource", "session-trace-dir", "output", "private-output"];
const MANIFEST_OPTIONS = ["mission", "host-config", "env-file", "private-terminal"];
const PRIVATE_REMEDY =
  "Run it in a terminal with --private-terminal, and type the forms at the prompt.";

export async function open({ args, kernel, runId, previewChars }: Request): Promise<Opened> {
  const target = args.get("manifest") ?? args.get("project");
  const mission = args.get("mission") ?? null;
  forbid(args, PROFILE_OPTIONS, "--profile");
  forbid(args, ["private-unattended"], "--profile private-run-analysis-v1");
  if (!target) forbid(args, MANIFEST_OPTIONS, "--manifest or --project");
  const plan = target ? await manifestPlan(target, args) : forInput(scratchPlan(), args);
  const { application: { events, limits, components, missions }, selections } = plan;
  const isPrivate = events.policy === "private";
  if (isPrivate) {
    if (args.has("load")) throw refuse("a private manifest takes no --load", PRIVATE_REMEDY);
    requirePrivateTerminal(args, PRIVATE_REMEDY);
  }
  const maxSourceBytes = limits.subordinate_source_bytes;
  const sources = await namedSources(args, maxSourceBytes);
  const trace = args.has("trace") ? reserveTrace(args.get("trace")!, runId, isPrivate) : undefined;
  using _ = endAfterRefresh();
  const repl = await Repl.open(kernel, plan, {
    runId,
    previewChars,
    mission,
    trace: trace !== undefined,
    redact: isPrivate,
    fixedLimits: !target,
  });
  const mode = mission ? "mission" : target ? "workflow" : "scratch";
  const code = (mission ? missions[0].components : components).map(idOf);
  const providers = mission ? [...missions[0].providers] : selections.map(({ alias }) => alias);
  const summary = !target ? "scratchpad" : [
    `${isPrivate ? "private " : ""}${mission ? `mission ${mission}` : "workflow"}`,
    `components: ${code.join(", ") || "none"}`,
    `providers: ${providers.join(", ") || "none"}`,
  ].join("; ");
  return {
    repl,
    mode,
    identity: { session_id: runId, mode, mission, components: code, providers },
    prompt: `${mission ?? (target ? "workflow" : "ptc")}> `,
    summary,
    sources,
    maxSourceBytes,
    trace,
  };
}

function idOf(component: Component): string {
  return "library" in component ? component.library : component.id;
}

function forInput(plan: Plan, args: Arguments): Plan {
  return entersLoop(args) ? atPrompt(plan) : plan;
}

async function manifestPlan(target: string, args: Arguments): Promise<Plan> {
  const { loadPlan, openTarget, withDigests } = await import("../../config/mod.ts");
  const options = {
    hostConfig: args.get("host-config"),
    envFile: args.get("env-file"),
    namesRun: true,
  };
  const loaded = forInput(await loadPlan(openTarget(target), options), args);
  const plan = args.has("trace") ? await withDigests(loaded) : loaded;
  return args.has("mission") ? missionSessionPlan(plan, args.get("mission")!) : plan;
}

/** In a folder, the trace gets the name by which snapshots and the viewer find a run. */
function reserveTrace(given: string, runId: string, isPrivate: boolean): Destination {
  const suffix = isPrivate ? ".private.jsonl" : ".jsonl";
  const inFolder = given.endsWith("/") || lookAt(given)?.isDirectory;
  const path = inFolder ? joinPath(given, runId + suffix) : given;
  if (!path.endsWith(suffix) || (!isPrivate && /\.(private|inspection)\.jsonl$/.test(path))) {
    throw refuse(
      `the name of a ${isPrivate ? "private" : "normal"} trace ends in ${suffix}`,
      "Rename the file of --trace, or name a folder. Only a private trace ends in .private.jsonl.",
    );
  }
  return new Destination(path, artifactCodes("trace", true));
}
