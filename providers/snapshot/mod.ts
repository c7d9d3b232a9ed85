/** The three snapshot sources: a folder of evidence, read once, behind `runs`, `open` and `read`. */

import { providerSubject, PtcError } from "../../lib/config/diagnostic.ts";
import { FileError, hostReference, orRefuse, resolvePath } from "../../lib/config/files.ts";
import type { SnapshotSelection } from "../../lib/config/plan.ts";
import {
  answerQuery,
  captureInspection,
  captureTraces,
  Evidence,
  EvidenceError,
  type InspectionCapture,
  queryCapabilities,
  type TraceCapture,
} from "../../lib/evidence/mod.ts";
import type { Check, CheckContext, Provider } from "../provider.ts";

/** Each application's trace captures, by alias, so that an inspection source shares the same one. */
const shared = new WeakMap<CheckContext, Map<string, () => Promise<TraceCapture>>>();

/** Local preflight: finds the folder, which is read only at acquisition. */
// deno-lint-ignore require-await
export const check: Check<SnapshotSelection> = async (selection, context) => {
  const { alias, source, config, installation: { ceilings } } = selection;
  const dir = findFolder(selection, context.hostDir);
  const bounds = { maxBytes: ceilings.max_source_bytes, maxFiles: ceilings.max_files };
  const refuse = (error: unknown) => Promise.reject(captureFailure(selection, error));
  const sources = shared.get(context) ?? new Map<string, () => Promise<TraceCapture>>();
  shared.set(context, sources);
  if (config.trace === null) {
    const options = { ...bounds, private: source === "ptc_private_trace_snapshot" };
    let captured: Promise<TraceCapture> | undefined;
    sources.set(alias, () => captured ??= captureTraces(dir, options).catch(refuse));
  }
  return {
    async acquire() {
      const traces = await sources.get(config.trace ?? alias)!();
      if (config.trace === null) return provide(selection, context, traces);
      const inspection = await captureInspection(dir, traces, bounds).catch(refuse);
      return provide(selection, context, traces, inspection);
    },
  };
};

function findFolder(selection: SnapshotSelection, hostDir: string): string {
  const { directory } = selection.installation;
  return orRefuse(() => {
    const dir = resolvePath(hostReference(hostDir, directory));
    if (Deno.statSync(dir).isDirectory) return dir;
    throw new FileError("not_regular", "is not a folder");
  }, (error) =>
    new PtcError("environment_unavailable", {
      subject: providerSubject(selection, "local"),
      detail: `The directory ${directory} ${error.message}.`,
      remedy:
        "Run the application whose evidence it holds, or correct directory in the host document.",
    }));
}

function captureFailure(selection: SnapshotSelection, error: unknown): unknown {
  if (!(error instanceof EvidenceError)) return error;
  return new PtcError("provider_unavailable", {
    message: `the snapshot could not be captured: ${error.reason}`,
    subject: providerSubject(selection, "acquisition"),
    provider_activity: true,
    detail: `In the directory ${selection.installation.directory}, ${error.message}.`,
    remedy: error.reason === "source_limit_exceeded"
      ? "Move older runs out of the folder, or copy those of interest to one of their own."
      : "Check the folder's permissions, and try again when no run is writing to it.",
  });
}

function provide(
  { alias, source, config }: SnapshotSelection,
  { limits }: CheckContext,
  traces: TraceCapture,
  inspection?: InspectionCapture,
): Provider {
  // A page that the kernel would refuse is better cut shorter.
  const maxBytes = Math.min(config.max_result_bytes, limits.capability_result_bytes);
  const evidence = new Evidence(traces, inspection, maxBytes);
  const { runs, isolated } = inspection ?? traces;
  const capabilities = queryCapabilities(`${alias}.`);
  if (alias === "analysis") {
    // The names that the library of that name calls.
    const names = queryCapabilities("analysis-");
    capabilities.push(...names.map((capability) => ({ ...capability, modelVisible: false })));
  }
  return {
    description: {
      alias,
      capabilities: config.expose ? capabilities : [],
      acquisition: JSON.stringify({
        source,
        file_count: runs.size + isolated.length,
        run_count: runs.size,
      }),
      contentSnapshotHash: evidence.hash,
    },
    call: ({ name, payload }) => answerQuery(evidence, name, payload),
  };
}
