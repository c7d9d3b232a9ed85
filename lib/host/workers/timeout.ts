import { type DiagnosticParts, PtcError } from "../../config/diagnostic.ts";
import type { DiagnosticCode } from "../../config/diagnostics.ts";
import { atDeadline } from "../../lisp/runtime/deadline.ts";

/** `work`, or a failure with `code` once `ms` have passed. For a worker that may never answer. */
export function within<T>(
  ms: number,
  work: Promise<T>,
  code: DiagnosticCode,
  parts?: DiagnosticParts,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const disarm = atDeadline(Date.now() + ms, () => reject(new PtcError(code, parts)));
    work.then(resolve, reject).finally(disarm);
  });
}
