import { resolve } from "node:path";
import { PtcError } from "../config/diagnostic.ts";
import { folderOf, joinPath } from "../config/files.ts";
import {
  captureInspection,
  captureTraces,
  type Conversation,
  Evidence,
  EvidenceError,
  listFolder,
  skimTrace,
  traceName,
} from "../evidence/mod.ts";
import { systemReason } from "../host/disk.ts";
import { artifactCodes } from "../host/publish/artifacts.ts";
import { Destination } from "../host/publish/destination.ts";
import { type Folder, requireSeparate } from "../host/publish/separation.ts";
import { stringifyJson } from "../json/mod.ts";
import { type Arguments, badArguments } from "./arguments.ts";
import type { Invocation } from "./invocation.ts";

const REQUIRED = ["traces", "inspection", "private-unattended", "private-output"];

export async function execute({ args }: Invocation): Promise<void> {
  const kept = await projectFolders(args);
  const missing = REQUIRED.filter((option) => !args.has(option) && !kept[option])
    .map((option) => `--${option}`);
  if (missing.length > 0) {
    const detail = `It also needs ${missing.join(", ")}.`;
    throw badArguments(detail, "Run `ptc help transcript`.");
  }
  const [traces, inspection] = ["traces", "inspection"].map((role) =>
    folder(role, args.get(role) ?? kept[role])
  );
  const output = new Destination(args.get("private-output")!, artifactCodes("result", true));
  if (output.path !== resolve(output.written)) {
    throw new PtcError("invalid_result_destination", {
      message: "a symbolic link leads to the folder of --private-output",
      remedy: "Name the folder by its real path.",
    });
  }
  const parent = { role: "output", label: "--private-output", path: folderOf(output.path) };
  requireSeparate([traces, inspection, parent]);
  const conversation = await read(args.operands[0], traces.path, inspection.path);
  requireComplete(conversation);
  await output.publish(`${stringifyJson({ schema_version: 1, ...conversation })}\n`);
}

/** The artifact folders of `--project`, by the options that they stand for. */
async function projectFolders(args: Arguments): Promise<Record<string, string>> {
  const path = args.get("project");
  if (path === undefined) return {};
  const artifacts = (await import("../config/mod.ts")).openTarget(path).project?.artifacts;
  if (!artifacts?.inspection) {
    throw badArguments(
      "--project names no project that keeps inspection files.",
      "Set artifacts.trace and artifacts.inspection in the project file, and run again.",
    );
  }
  return { traces: `${artifacts.root}/traces`, inspection: `${artifacts.root}/inspection` };
}

function folder(role: string, written: string): Folder {
  try {
    return { role, label: `--${role}`, path: Deno.realPathSync(written) };
  } catch (error) {
    throw new PtcError("invalid_arguments", {
      file: written,
      detail: `${systemReason(error)}.`,
      remedy: `Give --${role} an existing folder.`,
    });
  }
}

/** The run that started last. A damaged trace is an error, since it could be that one. */
function lastRun(dir: string): string {
  const runs = listFolder(dir).filter(traceName).map((file) => {
    try {
      return skimTrace(joinPath(dir, file)).brief;
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      throw new PtcError("evidence_unavailable", {
        detail: `The last run cannot be told, because of ${file}: ${error.message}.`,
        remedy: "Name the run by its id, or remove that file.",
      });
    }
  });
  if (runs.length === 0) throw new EvidenceError("source_unavailable", "the folder holds no trace");
  return runs.reduce((a, b) => a.start_timestamp > b.start_timestamp ? a : b).run_id;
}

async function read(run: string, tracesDir: string, inspectionDir: string) {
  try {
    const runId = run === "last" ? lastRun(tracesDir) : run;
    const traces = await captureTraces(tracesDir, { private: true, runId });
    const inspection = await captureInspection(inspectionDir, traces, { runId });
    return new Evidence(traces, inspection).conversation(runId);
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    throw new PtcError("evidence_unavailable", { detail: `${error.reason}: ${error.message}` });
  }
}

function requireComplete(conversation: Conversation): void {
  const { missing_exchange_count: missing, ambiguity_count: ambiguous } = conversation;
  if (!conversation["canonical_complete?"]) {
    const detail = "The trace has no run-stopped, or events were dropped from it.";
    throw new PtcError("incomplete_evidence", { detail });
  }
  if (missing > 0) {
    const detail = `Model calls that the inspection file lacks, or holds no answer to: ${missing}.`;
    throw new PtcError("incomplete_evidence", { detail });
  }
  if (ambiguous > 0) {
    const detail = `Turns and programs that could follow more than one turn: ${ambiguous}.`;
    throw new PtcError("ambiguous_evidence", { detail });
  }
}
