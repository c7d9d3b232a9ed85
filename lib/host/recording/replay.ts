/** `--replay`: a run that follows a recording, and so has no provider worker at all. */

import { diagnostic, PtcError } from "../../config/diagnostic.ts";
import { FileError, joinPath, readText } from "../../config/files.ts";
import type { Plan, Selection } from "../../config/plan.ts";
import { maskInspection } from "../../evidence/mask.ts";
import { isMasked, Masker } from "../../evidence/masker.ts";
import { parseRecording, type Recording, RecordingError } from "../../evidence/recording/format.ts";
import { omittedValues, restoreRecording } from "../../evidence/recording/mask.ts";
import { MAX_RECORDING_BYTES } from "../../evidence/recording/tape.ts";
import type { RunOutcome } from "../../kernel/outcome.ts";
import type { Session } from "../session.ts";
import type { RunRequest } from "../workers/kernel_worker.ts";
import { endingOf, givenTexts, identityOf, RECORDING_FILE } from "./facts.ts";

type Description = Recording["start"]["providers"][number];

export class Replay {
  /** Whether the result may differ because a credential was taken out of the recording. */
  masksResult = false;
  readonly #recording: Recording;

  /** Reads the recording in `dir`, and refuses one that cannot serve `plan`. */
  constructor(dir: string, private readonly plan: Plan) {
    const file = joinPath(dir, RECORDING_FILE);
    try {
      const recording = parseRecording(readText({ path: file, within: null }, MAX_RECORDING_BYTES));
      const { start } = recording;
      if (start.private && plan.application.events.policy !== "private") {
        throw new PtcError("recording_unusable", {
          message: "the recording is of a private run, and this run is not private",
          file,
          remedy: "Give the input with --private-input, as when it was recorded.",
        });
      }
      const providers = plan.selections.map((selection) => offered(selection, start.providers));
      this.#recording = { ...recording, start: { ...start, providers } };
    } catch (error) {
      if (!(error instanceof FileError || error instanceof RecordingError)) throw error;
      const line = error instanceof RecordingError ? error.line : undefined;
      const message = `the recording ${error.message}`;
      throw new PtcError("recording_unusable", { message, file, line });
    }
  }

  /** A run that is the recorded one in all that it was given must also end as that one did. */
  async run(session: Session, request: RunRequest): Promise<RunOutcome> {
    const { start, outcome: recorded } = this.#recording;
    const values = await omittedValues(start.omissions, () => givenTexts(this.plan));
    const masked = { providers: start.providers, entries: this.#recording.entries, result: null };
    const { providers, entries } = restoreRecording(masked, values);
    const tape = { start: { ...start, providers }, entries };
    const outcome = without(values, await session.run({ ...request, tape }));
    const ending = await endingOf(outcome);
    // An interruption says nothing of what the application would have come to.
    const comparable = ![recorded, ending].includes("run_interrupted") &&
      start.identity === await identityOf(this.plan);
    if (comparable && ending !== recorded) {
      const [then, now] = [recorded, ending].map((one) =>
        one.startsWith("sha256:") ? `a result (${one.slice(0, 19)}…)` : one
      );
      const why = outcome.ok ? undefined : outcome.diagnostic.terminal.detail;
      const detail = `The recorded run ended in ${then}, and this one in ${now}.\n${why ?? ""}`;
      const failure = diagnostic("replay_diverged", { detail: detail.trim() });
      return { ...outcome, ok: false, diagnostic: failure };
    }
    if (!outcome.ok) {
      return { ...outcome, diagnostic: { ...outcome.diagnostic, provider_activity: false } };
    }
    // Nothing shows whether a changed program made use of a masked answer.
    this.masksResult = isMasked(outcome.result) || !comparable && entries.some(hasMaskedAnswer);
    return outcome;
  }
}

/** Keeps the credentials that were put back out of the inspection file, and of a miss's report. */
function without(values: readonly string[], outcome: RunOutcome): RunOutcome {
  if (values.length === 0) return outcome;
  const masker = new Masker();
  for (const value of values) masker.addCredential(value);
  const { mask } = masker;
  const inspection = outcome.inspection && maskInspection(outcome.inspection, mask);
  if (outcome.ok) return { ...outcome, inspection };
  const { terminal } = outcome.diagnostic;
  const detail = terminal.detail && mask(terminal.detail);
  return {
    ...outcome,
    inspection,
    diagnostic: { ...outcome.diagnostic, terminal: { ...terminal, detail } },
  };
}

function hasMaskedAnswer(entry: Recording["entries"][number]): boolean {
  return entry.type === "answer" && entry.result.ok && isMasked(entry.result.payload);
}

/** What the provider offered in the recording, narrowed to what is selected now. */
function offered(selection: Selection, recorded: readonly Description[]): Description {
  const description = recorded.find(({ alias }) => alias === selection.alias);
  if (!description) throw new RecordingError(`was made without the provider ${selection.alias}`);
  if (selection.source !== "mcp") return description;
  const { allow, model_visible } = selection.config;
  const lacking = allow.find((name) => !description.capabilities.some((it) => it.name === name));
  if (lacking) throw new RecordingError(`was made without the tool ${lacking}`);
  const capabilities = description.capabilities.filter(({ name }) => allow.includes(name))
    .map((one) => ({ ...one, modelVisible: model_visible.includes(one.name) }));
  return { ...description, capabilities };
}
