/** What may be said of a failure: to the terminal, in the envelope and in the trace. */

import { type Diagnostic, diagnostic } from "../config/diagnostic.ts";
import { pointer, sha256Digest } from "../json/mod.ts";
import {
  isMap,
  Keyword,
  keyword,
  mapGet,
  preview,
  type Projection,
  type Value,
} from "../lisp/mod.ts";
import type { EventData } from "./outcome.ts";
import type { Run } from "./run.ts";

const PREVIEW_CHARS = 600;

/** The kinds of `fail` value that a trace names. Any other could be data, and is only hashed. */
const KNOWN_KINDS = [
  "assertion-failed",
  "capability-unavailable",
  "evaluation-unavailable",
  "invalid-agent-config",
  "invalid-input",
  "invalid-prompt",
  "limit-exceeded",
  "model-program-failed",
  "non-retryable-evaluation",
  "pagination-error",
  "protocol-error",
  "provider-error",
  "timeout",
  "turn-limit",
];

/** The diagnostic for `(fail value)`: that of its cause, if the kernel itself made `value`. */
export function failureOf(run: Run, value: Value): Diagnostic {
  return run.causeOf(value) ??
    diagnostic("explicit_failure", { detail: `(fail ${preview(value, PREVIEW_CHARS).text})` });
}

/** Says where in a result, and why, `toJson` gave up. */
export function withoutJsonForm({ path, message }: Projection & { ok: false }): string {
  return path.length > 0 ? `at ${pointer(path)} in the result, ${message}` : message;
}

/** What `run-stopped` records of the `:kind` of a `fail` value. */
export async function failureKind(value: Value): Promise<EventData | undefined> {
  const field = isMap(value) ? mapGet(value, keyword("kind")) : undefined;
  const kind = field instanceof Keyword ? field.name : field;
  if (typeof kind !== "string") return undefined;
  const known = KNOWN_KINDS.find((name) => name === kind.replaceAll("_", "-"));
  if (known) return { failure_kind: known };
  return { failure_kind_fingerprint: await sha256Digest(kind) };
}

/** The diagnostic as it leaves the kernel. Of a private run it keeps nothing that data could shape. */
export function published(run: Run, failure: Diagnostic): Diagnostic {
  const provider_activity = run.application.providers.length > 0;
  if (!run.private) {
    const unsettled = run.unsettledWrite &&
      `A call to tool/${run.unsettledWrite} may have written. Check that before running again.`;
    const detail = [failure.terminal.detail, unsettled].filter(Boolean).join("\n") || undefined;
    return { ...failure, provider_activity, terminal: { ...failure.terminal, detail } };
  }
  const { remedy } = failure.terminal;
  const detail = "The run is private, so nothing more is shown here.";
  return { ...failure, provider_activity, span: null, terminal: { detail, remedy } };
}
