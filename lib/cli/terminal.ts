/** Writing to stdout and stderr. */

import { PtcError } from "../config/diagnostic.ts";
import { systemReason } from "../host/disk.ts";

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
