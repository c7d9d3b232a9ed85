/** How a session reports: as text for people, or as JSON Lines for programs. */

import type { Diagnostic } from "../../config/diagnostic.ts";
import { DirectoryConflict } from "../../host/publish/separation.ts";
import type { Closed, FormResult } from "../../host/repl/mod.ts";
import { type Json, parseJson, stringifyJson } from "../../json/mod.ts";
import { printLine, printNotice, visible } from "../terminal.ts";
import type { Source } from "./sources.ts";

/** What a session is, for its first record and its banner. */
export type Identity = Readonly<Record<string, Json>>;

/** Failures always go to stderr too, which is not this interface's job. */
export interface Output {
  started(identity: Identity): void;
  evaluated(result: FormResult, source: Source): void;
  closed(closed: Closed, tracePath: string | undefined, ok: boolean): void;
  /** `thrown` is what was thrown, if anything was. */
  failed(failure: Diagnostic, thrown: unknown): void;
}

/** Prints text that a program or a tool may have shaped. */
export function printValue(text: string): void {
  printLine(Deno.stdout.isTerminal() ? visible(text) : text);
}

/** Prints and values on stdout, and all else on stderr. */
export function textOutput(): Output {
  return {
    started() {},
    evaluated({ outcome, prints, text, truncated }) {
      for (const line of text === null ? prints : [...prints, text]) printValue(line);
      const kept = outcome === "continued" ? "try (describe *1), or " : "";
      if (truncated) printNotice(`;; shortened: ${kept}raise --preview-chars`);
    },
    closed(_, tracePath) {
      if (tracePath) printNotice(`trace: ${tracePath}`);
    },
    failed() {},
  };
}

/** One record a line. */
export function jsonLinesOutput(): Output {
  let index = 0;
  return {
    started: (identity) => printRecord("session-started", identity),
    evaluated(result, { kind: input_kind }) {
      if (result.ended) return;
      printRecord("evaluation", { index: ++index, input_kind, result: evaluationRecord(result) });
    },
    closed({ usage }, tracePath, ok) {
      const status = ok ? "ok" : "error";
      printRecord("session-closed", { status, trace_path: tracePath ?? null, usage });
    },
    failed({ phase, code, message }, thrown) {
      printRecord("command-error", {
        category: phase === "arguments" ? "cli" : phase,
        code,
        message,
        ...thrown instanceof DirectoryConflict && {
          directory_conflict: {
            left_role: thrown.left.role,
            right_role: thrown.right.role,
            relation: thrown.relation,
          },
        },
      });
    },
  };
}

export function printRecord(type: string, members: object): void {
  printLine(stringifyJson({ schema_version: 1, type, ...members }));
}

function evaluationRecord(result: FormResult): object {
  const { failure, json } = result;
  const { detail, line = null, column = null } = failure?.terminal ?? {};
  const { kind } = result;
  return {
    status: failure ? "error" : "ok",
    outcome: result.outcome,
    evaluation_id: result.evaluationId,
    continuation_effect: failure ? "preserved" : "committed",
    value_available: json !== null,
    value: json === null ? null : parseJson(json),
    formatted: result.text,
    formatted_truncated: result.truncated,
    prints: result.prints,
    error: failure &&
      { code: failure.code, kind, message: detail ?? failure.message, line, column },
    duration_ms: result.durationMs,
    usage: result.usage,
  };
}
