/** Finds the host document for a command that needs no application. */

import { lookAt } from "../config/file_info.ts";
import { loadHost, loadTargetHost, openTarget, PtcError } from "../config/mod.ts";
import type { FileReference, Host } from "../config/plan.ts";
import { type Arguments, badArguments } from "./arguments.ts";

const USUAL_FILES = ["ptc-project.json", "ptc-host.json", "ptc-host.jsonc"];

export interface NamedHost {
  readonly host: Host;
  readonly envFile: FileReference | null;
}

/** `--host-config`, or `path` as a project or host document, or else the working folder's. */
export function namedHost(args: Arguments, path: string | undefined): NamedHost {
  const [hostConfig, given] = [args.get("host-config"), args.get("env-file")];
  const envFile = given === undefined ? null : { path: given, within: null };
  if (path === undefined && hostConfig !== undefined) {
    return { host: loadHost(hostConfig), envFile };
  }
  const file = path ?? USUAL_FILES.find(mayExist);
  if (file === undefined) {
    throw badArguments(
      "The working folder has no ptc-project.json or ptc-host.json.",
      "Name a project, or pass --host-config.",
    );
  }
  const target = openTarget(file);
  if (!target.project) return { host: loadHost(hostConfig ?? file), envFile };
  const host = loadTargetHost(target, hostConfig);
  if (!host) throw new PtcError("project_host_undeclared", { file: target.project.file });
  return { host, envFile: envFile ?? target.envFile };
}

/** A file that cannot be looked at is not passed over: loading it will say what is wrong. */
function mayExist(path: string): boolean {
  try {
    return lookAt(path) !== null;
  } catch {
    return true;
  }
}
