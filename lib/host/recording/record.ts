/** `--record`: a run's recording, from the check of its folder to its publication. */

import { fixtureLines } from "../../../providers/replay/recorded.ts";
import { type Diagnostic, diagnostic, PtcError } from "../../config/diagnostic.ts";
import { folderOf, joinPath } from "../../config/files.ts";
import type { Plan } from "../../config/plan.ts";
import {
  type Recording,
  RECORDING_VERSION,
  recordingLines,
} from "../../evidence/recording/format.ts";
import { omittedValues, restoreRecording } from "../../evidence/recording/mask.ts";
import { MAX_RECORDING_BYTES } from "../../evidence/recording/tape.ts";
import { utf8Length } from "../../json/mod.ts";
import type { RunOutcome } from "../../kernel/outcome.ts";
import { createFolder, systemReason } from "../disk.ts";
import { Destination, type DestinationCodes } from "../publish/destination.ts";
import type { Session } from "../session.ts";
import type { RunRequest } from "../workers/kernel_worker.ts";
import { endingOf, givenTexts, identityOf, RECORDING_FILE } from "./facts.ts";

const CODES: DestinationCodes = {
  invalid: "recording_destination_unavailable",
  exists: "destination_exists",
  missing: "recording_destination_unavailable",
  unavailable: "recording_destination_unavailable",
  unsafe: "recording_destination_unavailable",
  failed: "recording_publication_failed",
};

export class Recorded {
  readonly destination: Destination;
  /** Whether a replay will give the result with a credential taken out. */
  masksResult = false;
  /** After the run: its recording, or why there is none. */
  #made?: Recording | string;

  /** Refuses now a folder that could not be created later. `plan` must have its digests. */
  constructor(dir: string, private readonly plan: Plan) {
    const path = dir.replace(/(?<=.)\/+$/, "");
    try {
      Deno.mkdirSync(folderOf(path), { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new PtcError(CODES.unavailable, { file: dir, detail: systemReason(error) });
    }
    this.destination = new Destination(path, CODES);
  }

  async run(session: Session, request: RunRequest): Promise<RunOutcome> {
    const { entries, ...outcome } = await session.run({ ...request, tape: "record" });
    const result = outcome.ok ? outcome.result : null;
    const given = givenTexts(this.plan);
    const data = entries && await session.maskRecording({ entries, result, given });
    if (!data) {
      this.#made = entries
        ? "The provider worker ended before it could take credentials out of it."
        : tooLarge();
      return outcome;
    }
    const values = await omittedValues(data.omissions, () => given);
    const replayed = restoreRecording({ ...data, entries: [] }, values).result;
    this.masksResult = replayed !== result;
    const start = {
      type: "start",
      schema_version: RECORDING_VERSION,
      run_id: request.runId,
      started_at: request.startedAt!,
      private: this.plan.application.events.policy === "private",
      identity: await identityOf(this.plan),
      providers: data.providers,
      omissions: data.omissions,
    } as const;
    const ending = await endingOf(outcome.ok ? { ...outcome, result: replayed! } : outcome);
    this.#made = { start, entries: data.entries, outcome: ending };
    return outcome;
  }

  /** Returns the failure instead of throwing it, so that the other artifacts are still written. */
  async publish(): Promise<Diagnostic[]> {
    const made = this.#made;
    if (!made) return [];
    const problem = typeof made === "string" ? made : await this.#write(made);
    if (!problem) return [];
    return [diagnostic(CODES.failed, { file: this.destination.written, detail: problem })];
  }

  /** The folder gets its name only once every file in it is whole. */
  async #write(recording: Recording): Promise<string | undefined> {
    const text = recordingLines(recording).join("");
    if (utf8Length(text) > MAX_RECORDING_BYTES) return tooLarge();
    const files = new Map([[RECORDING_FILE, text]]);
    for (const { alias, model } of this.plan.application.providers) {
      const lines = model ? await fixtureLines(recording.entries, alias) : [];
      if (lines.length) files.set(`${alias}.replay.jsonl`, lines.join(""));
    }
    try {
      await createFolder(this.destination.path, async (scratch) => {
        Deno.mkdirSync(scratch, { mode: 0o700 });
        for (const [name, content] of files) {
          await new Destination(joinPath(scratch, name), CODES).publish(content);
        }
      });
    } catch (error) {
      return error instanceof PtcError ? error.diagnostic.terminal.detail : systemReason(error);
    }
  }
}

function tooLarge(): string {
  return `The run's exchanges take more than the ${MAX_RECORDING_BYTES} bytes of a recording.`;
}
