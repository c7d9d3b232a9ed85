export type EvidenceReason =
  | "not_found"
  | "invalid_query"
  | "evidence_unavailable"
  | "result_limit_exceeded"
  | "source_unavailable"
  | "source_changed"
  | "source_limit_exceeded"
  | "malformed_source"
  | "unsupported_version";

/** Why evidence could not be captured or queried. The message names no path and quotes no payload. */
export class EvidenceError extends Error {
  override readonly name = "EvidenceError";

  constructor(readonly reason: EvidenceReason, message: string, cause?: unknown) {
    super(message, { cause });
  }
}

/** Refuses a file unless `condition` holds. */
export function demand(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new EvidenceError("malformed_source", problem);
}
