/** The answer to a `tool/…` call, and the `{:status …}` map in which a program receives it. */

import type { Diagnostic } from "../config/diagnostic.ts";
import { keyword, keywordMap, type LispMap, type Value } from "../lisp/mod.ts";
import type { EventData } from "./outcome.ts";

export interface Success {
  readonly ok: true;
  readonly value: Value;
  /** What `capability-stopped` adds. */
  readonly facts?: EventData;
}

export interface Refusal {
  readonly ok: false;
  /** Both are snake_case words from closed sets, and so safe in a trace. */
  readonly kind: string;
  readonly reason: string;
  readonly retryable?: boolean;
  readonly details?: Value;
  /** The alias that a model request resolved to. */
  readonly model?: string;
  /** A write may have taken effect. */
  readonly indeterminate?: boolean;
  /** How the run ends if the workflow fails with this very envelope. */
  readonly cause?: Diagnostic;
  readonly facts?: EventData;
}

export type Answer = Success | Refusal;

/** A call whose arguments were accepted and whose quota is taken. */
export interface Admitted {
  /** What `capability-started` and `capability-stopped` add. */
  readonly facts?: EventData;
  perform(): Answer | Promise<Answer> | void;
}

export function ok(value: Value): Success {
  return { ok: true, value };
}

export function refusal(kind: string, reason: string, details?: Value): Refusal {
  return { ok: false, kind, reason, details };
}

/** A call that its author must correct. `message` never quotes what was submitted. */
export function malformed(message: string, reason = "invalid_arguments"): Refusal {
  return refusal("protocol_error", reason, { message });
}

/** The map that the program sees. */
export function envelope(answer: Answer): LispMap {
  if (answer.ok) return keywordMap({ status: keyword("ok"), value: answer.value });
  return keywordMap({
    status: keyword("error"),
    kind: keyword(answer.kind),
    reason: keyword(answer.reason),
    "retryable?": answer.retryable ?? false,
    details: answer.details,
    model: answer.model,
    mutation_state: answer.indeterminate ? keyword("indeterminate") : undefined,
  });
}
