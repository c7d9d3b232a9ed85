import { type Diagnostic, diagnostic, PtcError } from "../config/diagnostic.ts";

/** The diagnostic for anything thrown. The cause of a fault of ours goes to the terminal only. */
export function diagnosticOf(error: unknown): Diagnostic {
  if (error instanceof PtcError) return error.diagnostic;
  return diagnostic("internal_error", { detail: String(error) });
}
