/** Where a run's trace, inspection file and result go, and what became of each. */

import { type Diagnostic, diagnostic, diagnosticOf, PtcError } from "../../config/diagnostic.ts";
import { joinPath } from "../../config/files.ts";
import type { Plan } from "../../config/plan.ts";
import { INSPECTION_SUFFIX } from "../../kernel/inspection/record.ts";
import { Destination, type DestinationCodes } from "./destination.ts";

export type ArtifactKind = "trace" | "inspection" | "result";
export type ArtifactState =
  | "not_requested"
  | "not_written"
  | "written"
  | "recovery_written"
  | "failed";

/** Destinations from the command line. Each wins over the project's. */
export interface Requested {
  readonly traceDir?: string;
  readonly inspect?: string;
  readonly output?: string;
  readonly privateOutput?: string;
  /** Set when a private run may go ahead with no file for its result. */
  readonly resultOptional?: boolean;
}

/** The diagnostics of one kind of artifact. Others must not be able to swap a `guarded` one. */
export function artifactCodes(kind: ArtifactKind, guarded: boolean): DestinationCodes {
  return {
    invalid: `invalid_${kind}_destination`,
    exists: "destination_exists",
    missing: `${kind}_directory_missing`,
    unavailable: `${kind}_destination_unavailable`,
    unsafe: guarded ? `${kind}_destination_unsafe` : undefined,
    failed: `${kind}_publication_failed`,
  };
}

export class Artifacts {
  /** Whether the run's events and result are private. */
  readonly private: boolean;
  readonly state: Record<ArtifactKind, ArtifactState> = {
    trace: "not_requested",
    inspection: "not_requested",
    result: "not_requested",
  };
  readonly #paths = new Map<ArtifactKind, string>();
  readonly #destinations = new Map<ArtifactKind, Destination>();

  constructor(plan: Plan, runRef: string, private readonly requested: Requested) {
    this.private = plan.application.events.policy === "private";
    const project = plan.project?.artifacts;
    const name = this.private ? `${runRef}.private` : runRef;
    const traceDir = requested.traceDir ?? (project?.trace ? `${project.root}/traces` : undefined);
    if (traceDir) this.#want("trace", joinPath(traceDir, `${name}.jsonl`));
    const inspection = requested.inspect ??
      (project?.inspection
        ? `${project.root}/inspection/${runRef}${INSPECTION_SUFFIX}`
        : undefined);
    if (inspection) this.#want("inspection", inspection);
    const result = requested.privateOutput ?? requested.output ??
      (project?.result ? `${project.root}/results/${name}.json` : undefined);
    if (result) this.#want("result", result);
  }

  wants(kind: ArtifactKind): boolean {
    return this.#paths.has(kind);
  }

  pathOf(kind: ArtifactKind): string | undefined {
    return this.#paths.get(kind);
  }

  /**
   * Checks every destination before any provider starts. `taken` are other outputs' real paths.
   * Returns them, with its own.
   */
  reserve(taken: readonly string[]): string[] {
    const { output, resultOptional, inspect } = this.requested;
    if (inspect !== undefined && !inspect.endsWith(INSPECTION_SUFFIX)) {
      throw new PtcError("invalid_inspection_destination", { file: inspect });
    }
    if (this.private && (output || !(resultOptional || this.wants("result")))) {
      throw new PtcError("private_destination_required");
    }
    const paths = new Set(taken);
    for (const [kind, path] of this.#paths) {
      const destination = new Destination(
        path,
        artifactCodes(kind, this.private || kind !== "result"),
      );
      if (paths.has(destination.path)) throw new PtcError("invalid_destination", { file: path });
      paths.add(destination.path);
      this.#destinations.set(kind, destination);
    }
    return [...paths];
  }

  /** Returns the failure instead of throwing it, so that the other artifacts are still written. */
  async publish(kind: ArtifactKind, text: string): Promise<Diagnostic[]> {
    const destination = this.#destinations.get(kind);
    if (!destination) return [];
    try {
      const copy = await destination.publish(text, kind === "result");
      this.state[kind] = "written";
      return copy ? [diagnostic("recovery_cleanup_failed", { file: copy })] : [];
    } catch (error) {
      const kept = ((error as Error).cause as { kept?: boolean } | undefined)?.kept;
      this.state[kind] = kept ? "recovery_written" : "failed";
      return [diagnosticOf(error)];
    }
  }

  #want(kind: ArtifactKind, path: string): void {
    this.#paths.set(kind, path);
    this.state[kind] = "not_written";
  }
}
