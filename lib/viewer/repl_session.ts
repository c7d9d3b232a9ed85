/** The browser's REPL: one session of the public analysis profile, opened by its first form. */

import { renderDiagnostic } from "../cli/messages.ts";
import { type Diagnostic, diagnosticOf } from "../config/diagnostic.ts";
import { MAX_DEPTH } from "../evidence/mod.ts";
import type { FormResult, Repl } from "../host/repl/mod.ts";
import { parseJson } from "../json/mod.ts";
import { block, LINE_CHARS } from "./blocks.ts";
import type { Block } from "./page/wire.ts";

/** The profile is fixed, so that the private grant never reaches an evaluation. */
const PROFILE = "run-analysis-v1";
const PREVIEW_CHARS = 16_384;

export class ReplSession {
  #repl?: Promise<Repl>;

  constructor(private readonly traces: string) {}

  /** `signal` stops the form, and leaves the session as it was. */
  async evaluate(source: string, signal: AbortSignal): Promise<Block[]> {
    this.#repl ??= import("../host/repl/analysis.ts").then(({ openAnalysis }) =>
      openAnalysis(PROFILE, { traces: this.traces }, { previewChars: PREVIEW_CHARS })
    );
    try {
      const repl = await this.#repl;
      const form = await repl.evaluate(source, { signal, json: true });
      if (form.ended) await this.close();
      return [...block("Printed", form.prints.join("\n")), ...outcomeOf(form)];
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

/** A long value is easier to read laid out as JSON, if it has that form. */
function outcomeOf({ failure, text, json }: FormResult): Block[] {
  if (failure) return failed(failure);
  if (json?.match(/^[[{]/) && text!.length > LINE_CHARS) {
    return block("As JSON", parseJson(json, { maxDepth: MAX_DEPTH }));
  }
  return block("", text ?? "", { language: "lisp" });
}

function failed(failure: Diagnostic): Block[] {
  return block("", renderDiagnostic(failure, false), { failed: true });
}
