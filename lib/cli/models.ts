import { resolveTarget } from "../../providers/llm/address.ts";
import { destinationOf, loadHost, loadTargetHost, openTarget, PtcError } from "../config/mod.ts";
import type { Host, Installation } from "../config/plan.ts";
import { badArguments } from "./arguments.ts";
import { answer, type Invocation } from "./invocation.ts";

export function execute(invocation: Invocation): void {
  const installations = [...hostToList(invocation).install].map(([alias, installation]) => ({
    alias,
    source: installation.source,
    installation_revision: installation.installation_revision,
    destinations: [destinationOf(installation.source)],
    data_class: installation.data_class,
    accepts_data: installation.accepts_data,
    model_selector: modelSelector(installation),
  }));
  answer(invocation, { installations });
}

/** A live model's selector, unless it would disclose an endpoint. */
export function modelSelector(installation: Installation): string | undefined {
  if (installation.source !== "llm") return undefined;
  try {
    return resolveTarget(installation).isPublic ? installation.model : undefined;
  } catch (error) {
    // Preflight reports a selector that no route takes. It may hold anything, so it is not shown.
    if (error instanceof PtcError) return undefined;
    throw error;
  }
}

function hostToList({ args }: Invocation): Host {
  const [[project], hostConfig] = [args.operands, args.get("host-config")];
  if (project === undefined) {
    if (hostConfig !== undefined) return loadHost(hostConfig);
    throw new PtcError("invalid_arguments", { remedy: "Name a project, or pass --host-config." });
  }
  const target = openTarget(project);
  const host = loadTargetHost(target, hostConfig);
  if (host) return host;
  if (target.project) throw new PtcError("project_host_undeclared", { file: target.project.file });
  throw badArguments(
    `${project} is not a project file`,
    "Name a host document with --host-config FILE.",
  );
}
