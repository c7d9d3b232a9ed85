/** In the kernel worker: puts a recorder or a player between a run and the outside. */

import type { Recording } from "../../evidence/recording/format.ts";
import { Player } from "../../evidence/recording/player.ts";
import { Recorder } from "../../evidence/recording/recorder.ts";
import type { Providers, RunOptions, RunOutcome } from "../../kernel/outcome.ts";
import type { ProviderPort } from "../../kernel/provider_port.ts";

/** Asks for a run to be recorded, or gives the recording that it is to follow. */
export type TapeRequest = "record" | Pick<Recording, "start" | "entries">;

/** `entries` is null if the run outgrew a recording. */
export type TapedOutcome = RunOutcome & { readonly entries?: Recording["entries"] | null };

/** Calls `run` with the options that tape it. */
export async function runOnTape(
  request: TapeRequest,
  live: Providers | undefined,
  controller: AbortController,
  run: (options: Partial<RunOptions>) => Promise<RunOutcome>,
): Promise<TapedOutcome> {
  const options = (timeline: Recorder | Player, descriptions: Providers["descriptions"]) => {
    const port: ProviderPort = {
      quote: (call) => timeline.quote(call),
      call: (call) => timeline.call(call),
      cancel: (runId, callId) => timeline.cancel(runId, callId),
      close: (runId) => live?.port.close(runId),
    };
    return { timeline, providers: { port, descriptions } };
  };
  if (request !== "record") {
    const { entries, start: { providers, started_at: startedAt, run_id: replayOf } } = request;
    return run({
      ...options(new Player(entries, startedAt, controller), providers),
      startedAt,
      replayOf,
    });
  }
  const recorder = new Recorder(live?.port, controller.signal);
  return { ...await run(options(recorder, live?.descriptions ?? [])), entries: recorder.entries };
}
