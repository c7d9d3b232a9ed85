/** What people read. Machines read the envelope. */

import { type Diagnostic, PtcError, type Warning } from "../config/diagnostic.ts";
import { systemReason } from "../host/publish/destination.ts";

const EXCERPT_WIDTH = 120;
const NEWLINE = 0x0a;
/** A pipe takes a write of this size whole or not at all. */
const ATOMIC_BYTES = 512;
/** Deno's stdout keeps a shorter part of a line for its next write, even if it then throws. */
const LINE_BUFFER_BYTES = 1024;

/**
 * Returns how many bytes were taken. A parent such as Node may have made the stream non-blocking;
 * Deno then throws without a count, so only pieces whose fate is known are written.
 */
function writeSome(stream: typeof Deno.stdout, bytes: Uint8Array): number {
  const end = bytes.indexOf(NEWLINE);
  const piece = end < 0 ? bytes : bytes.subarray(0, end < ATOMIC_BYTES ? end + 1 : end);
  try {
    return stream.writeSync(piece);
  } catch (error) {
    if (!(error instanceof Deno.errors.WouldBlock)) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    const kept = stream === Deno.stdout && end >= ATOMIC_BYTES && end < LINE_BUFFER_BYTES;
    return kept ? end : 0;
  }
}

function write(stream: typeof Deno.stdout, text: string): void {
  let bytes = new TextEncoder().encode(text);
  try {
    while (bytes.length) bytes = bytes.subarray(writeSome(stream, bytes));
  } catch (error) {
    // A reader such as `head` may leave early; artifacts must still be published.
    // A failure of stderr has nowhere to be told.
    if (error instanceof Deno.errors.BrokenPipe || stream === Deno.stderr) return;
    throw new PtcError("result_publication_failed", {
      message: "standard output could not be written",
      detail: `${systemReason(error)}.`,
      remedy: "Check where it is redirected to, and the free space there.",
    });
  }
}

export function printLine(text: string): void {
  write(Deno.stdout, `${text}\n`);
}

/** Writes to stderr. The text may quote a model or a server. */
export function printNotice(text: string): void {
  write(Deno.stderr, `${visible(text)}\n`);
}

/** Replaces the terminal's current line. Wrapping is off meanwhile, so a long text stays on it. */
export function printStatus(text: string): void {
  write(Deno.stderr, `\r\x1b[K\x1b[?7l${visible(text)}\x1b[?7h`);
}

/** The text with its control characters spelt out, so that they cannot steer a terminal. */
export function visible(text: string): string {
  const spell = (control: string) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/[^\P{Cc}\n\t]/gu, spell);
}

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
