/** A failure as data: a closed part for envelopes and traces, and a part for the terminal only. */

import { catalogEntry, type DiagnosticCode, type Phase } from "./diagnostics.ts";

/** The document at fault, by its role and logical name, never by its path on this machine. */
export interface DiagnosticSource {
  readonly kind:
    | "project"
    | "host"
    | "application"
    | "external_input"
    | "input_contract"
    | "result_contract"
    | "component"
    | "component_override"
    | "runtime";
  readonly name: string;
}

/** A position in the manifest's `providers`. */
export interface Occurrence {
  readonly destination: "workflow" | "mission";
  readonly index: number;
}

/** The provider at fault, and what was being done with it. */
export interface Subject {
  readonly kind: "provider";
  readonly name: string;
  readonly operation:
    | "declaration"
    | "selection"
    | "local"
    | "application"
    | "credentials"
    | "authorization"
    | "connectivity"
    | "acquisition"
    | "execution"
    | "cleanup";
  readonly occurrence: Occurrence | null;
}

/** The envelope's `error`. It holds no rejected value, caller-chosen key, path or secret. */
export interface EnvelopeError {
  readonly phase: Phase;
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly source: DiagnosticSource | null;
  /** A JSON Pointer, with caller-chosen keys as `*`. */
  readonly path: string | null;
  readonly span: { readonly start_byte: number; readonly end_byte: number } | null;
  readonly subject: Subject | null;
  readonly notes: readonly string[];
  readonly retryable: boolean;
  readonly provider_activity: boolean;
}

/** What only the operator's terminal shows. */
export interface TerminalPart {
  readonly file?: string;
  /** Line and column count from 1. */
  readonly line?: number;
  readonly column?: number;
  /** The text of that line. Never taken from a host document. */
  readonly excerpt?: string;
  /** The cause, in more words than the closed message may use. */
  readonly detail?: string;
  readonly remedy?: string;
  /** Shown only with `--verbose`: a failed server's stderr, bounded and masked. */
  readonly verbose?: string;
}

/** A failure. It survives structured cloning. */
export interface Diagnostic extends EnvelopeError {
  readonly terminal: TerminalPart;
}

/** What a failure may add to its catalog row; `message` and `remedy` replace the row's. */
export type DiagnosticParts =
  & Partial<Omit<EnvelopeError, "phase" | "code" | "retryable">>
  & TerminalPart;

/** An entry of the envelope's `warnings`. */
export interface Warning {
  readonly code: "model_uncataloged";
  readonly message: string;
  readonly provider: string;
  /** Null when the selector is private. */
  readonly model: string | null;
}

/** The diagnostic for `code`. */
export function diagnostic(code: DiagnosticCode, parts: DiagnosticParts = {}): Diagnostic {
  const entry = catalogEntry(code);
  const { file, line, column, excerpt, detail, verbose, remedy = entry.remedy } = parts;
  return {
    phase: entry.phase,
    code,
    message: parts.message ?? entry.message,
    source: parts.source ?? null,
    path: parts.path ?? null,
    span: parts.span ?? null,
    subject: parts.subject ?? null,
    notes: parts.notes ?? [],
    retryable: entry.retryable,
    provider_activity: parts.provider_activity ?? false,
    terminal: { file, line, column, excerpt, detail, remedy, verbose },
  };
}

/** A classified failure. Between threads, send `diagnostic` and rebuild with `PtcError.from`. */
export class PtcError extends Error {
  override readonly name = "PtcError";
  readonly diagnostic: Diagnostic;

  constructor(code: DiagnosticCode, parts: DiagnosticParts & { readonly cause?: unknown } = {}) {
    const built = diagnostic(code, parts);
    super(built.message, { cause: parts.cause });
    this.diagnostic = built;
  }

  /** The error that carries `source`, with `changes` applied. */
  static from(source: Diagnostic, changes: DiagnosticParts = {}): PtcError {
    return new PtcError(source.code, { ...source, ...source.terminal, ...changes });
  }
}

/** The diagnostic for anything thrown. The cause of a fault of ours goes to the terminal only. */
export function diagnosticOf(error: unknown): Diagnostic {
  if (error instanceof PtcError) return error.diagnostic;
  return diagnostic("internal_error", { detail: String(error) });
}

/** The subject for a selection, or for a bare `{alias}`. */
export function providerSubject(
  provider: { readonly alias: string } & Partial<Occurrence>,
  operation: Subject["operation"],
): Subject {
  const { alias, destination, index } = provider;
  const occurrence = destination && index !== undefined ? { destination, index } : null;
  return { kind: "provider", name: alias, operation, occurrence };
}

/** The closed part alone. */
export function envelopeError({ terminal: _, ...closed }: Diagnostic): EnvelopeError {
  return closed;
}

/** The process's exit status for a failure. */
export function exitStatus(failure: { readonly code: DiagnosticCode }): number {
  return catalogEntry(failure.code).exit;
}
