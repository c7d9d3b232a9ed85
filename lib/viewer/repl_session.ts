/** The browser's REPL: one session of the public analysis profile, opened by its first form. */

import { renderDiagnostic } from "../cli/terminal.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import { diagnosticOf } from "../host/failure.ts";
import type { Repl } from "../host/repl.ts";
import type { ReplAnswer } from "./page/wire.ts";

/** The profile is fixed, so that the private grant never reaches an evaluation. */
const PROFILE = "run-analysis-v1";
const PREVIEW_CHARS = 16_384;

export class ReplSession {
  #repl?: Promise<Repl>;

  constructor(private readonly traces: string) {}

  /** `signal` stops the form, and leaves the session as it was. */
  async evaluate(source: string, signal: AbortSignal): Promise<ReplAnswer> {
    this.#repl ??= import("../host/analysis.ts").then(({ openAnalysis }) =>
      openAnalysis(PROFILE, { traces: this.traces }, { previewChars: PREVIEW_CHARS })
    );
    try {
      const { text, prints, failure, ended } = await (await this.#repl).evaluate(source, {
        signal,
      });
      if (ended) await this.close();
      return failure ? failed(failure, prints) : { text: text ?? "", prints, failed: false };
    } catch (error) {
      await this.close();
      return failed(diagnosticOf(error));
    }
  }

  /** The next form starts a new session, on the traces that exist by then. */
  async close(): Promise<void> {
    const opening = this.#repl;
    this.#repl = undefined;
    // A failure to open was the answer to the form that met it.
    await opening?.then((repl) => repl.close(), () => {});
  }
}

function failed(failure: Diagnostic, prints: readonly string[] = []): ReplAnswer {
  return { text: renderDiagnostic(failure, false), prints, failed: true };
}
