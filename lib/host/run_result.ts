/** What a run takes from JavaScript, and what it gives back. */

import { type Diagnostic, PtcError } from "../config/diagnostic.ts";
import { INPUT, MAX_INPUT_BYTES } from "../config/input.ts";
import type { Input } from "../config/plan.ts";
import { parsePlain, stringifyPlain } from "../json/plain.ts";
import { utf8Length } from "../json/text.ts";
import type { RunOutcome, Usage } from "../kernel/outcome.ts";
import { envelopeText, type Report } from "./publish/envelope.ts";

/** A JSON object, in which a `bigint` is an integer; or its text, or the text's UTF-8. */
export type RunInput = object | string | Uint8Array;

interface Finished {
  /** The run's id, in its envelope, its events and the names of its artifacts. */
  readonly runRef: string;
  /**
   * The result, with integers beyond 2^53 as `bigint`. It is undefined when there is none or it is
   * private. A run that failed only to write an artifact has one.
   */
  readonly value: unknown;
  /** The result as exact JSON text, or null when `value` is undefined. */
  readonly json: string | null;
  /** Calls, tokens and cost. Null if the run never started, or its worker was lost. */
  readonly usage: Usage | null;
  /** A warning for whoever wrote the input, such as that a part of it had no effect. */
  readonly notice: string | null;
  /** The envelope that `ptc run --envelope` would write, as JSON text. Safe to publish. */
  readonly envelope: string;
}

/** How a run ended. The `terminal` part of an error may quote the run's data. */
export type RunResult =
  | Finished & { readonly ok: true; readonly error: null }
  | Finished & { readonly ok: false; readonly error: Diagnostic };

/** Throws a `PtcError` if `given` has no JSON form or is too large. */
export function runInput(given: RunInput): Input {
  const { source } = INPUT;
  let content: string | Uint8Array;
  try {
    const encoded = typeof given === "string" || given instanceof Uint8Array;
    content = encoded ? given : stringifyPlain(given);
  } catch (cause) {
    const remedy = "Pass only plain objects, arrays, strings, finite numbers, booleans and null.";
    throw new PtcError("input_invalid", { source, detail: (cause as Error).message, remedy });
  }
  if ((typeof content === "string" ? utf8Length(content) : content.length) > MAX_INPUT_BYTES) {
    const message = `the input is larger than ${MAX_INPUT_BYTES} bytes`;
    throw new PtcError("document_limit_exceeded", { source, message });
  }
  return { content, source, file: null };
}

export function toRunResult(
  report: Report,
  outcome: RunOutcome | undefined,
  withheld: boolean,
): RunResult {
  const json = outcome?.ok && !withheld ? outcome.result : null;
  const error = report.failures[0] ?? null;
  const usage = outcome?.usage ?? null;
  const notice = outcome?.notice ?? null;
  const result = { ok: error === null, error, runRef: report.runRef, json, usage, notice };
  Object.defineProperty(result, SOURCE, { value: { report } });
  return Object.defineProperties(result, LAZY) as RunResult;
}

const SOURCE = Symbol("source");

interface Lazy {
  readonly json: string | null;
  readonly [SOURCE]: { readonly report: Report; value?: unknown };
}

/**
 * A caller wants the value or the envelope, seldom both, so each is built when it is read. All
 * results share these getters: one made for each would keep its run until V8's next full collection.
 */
const LAZY: PropertyDescriptorMap = {
  value: {
    enumerable: true,
    get(this: Lazy) {
      return this.json === null ? undefined : this[SOURCE].value ??= parsePlain(this.json);
    },
  },
  envelope: {
    enumerable: true,
    get(this: Lazy) {
      return envelopeText(this[SOURCE].report);
    },
  },
};
