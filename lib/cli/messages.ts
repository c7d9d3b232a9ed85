/** Failures and warnings as people read them. Machines read the envelope. */

import type { Diagnostic, Warning } from "../config/diagnostic.ts";

const EXCERPT_WIDTH = 120;

export function renderWarning({ code, message, provider }: Warning): string {
  return `warning: ${code}: provider/${provider}: ${message}`;
}

/** The failure's class and message, then its place, cause and remedy. */
export function renderDiagnostic(failure: Diagnostic, verbose: boolean): string {
  const { file, line, column, excerpt, detail, remedy, verbose: serverSaid } = failure.terminal;
  const { subject } = failure;
  const position = [file ?? failure.source?.name, line, column].filter(Boolean).join(":");
  const place = [
    position,
    subject && `provider/${subject.name}/${subject.operation}`,
    failure.path && `(${failure.path})`,
  ].filter(Boolean).join(" ");
  const parts = [
    place && `at ${place}`,
    excerpt && renderExcerpt(excerpt, column),
    detail,
    ...failure.notes,
    verbose && serverSaid && `the server said:\n${serverSaid.replace(/^/gm, "| ")}`,
    remedy && `fix: ${remedy}`,
  ].filter((part): part is string => !!part);
  const heading = `error: ${failure.phase}/${failure.code}: ${failure.message}`;
  return [heading, ...parts.map((part) => part.replace(/^/gm, "  "))].join("\n");
}

/** The part of a source line around `column`, with a caret beneath it. */
function renderExcerpt(excerpt: string, column = 1): string {
  const start = Math.max(0, column - EXCERPT_WIDTH * 2 / 3);
  const shown = [...excerpt.replaceAll("\t", " ")].slice(start, start + EXCERPT_WIDTH).join("");
  return `| ${shown}\n| ${" ".repeat(column - 1 - start)}^`;
}
