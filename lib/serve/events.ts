/** A run as server-sent events: each `trace` event as it happens, then the `envelope`. */

import type { RunOptions } from "../host/application.ts";
import type { RunResult } from "../host/run_result.ts";
import { answer } from "./responses.ts";
import { Refusal } from "./service.ts";

/** Past this, a client that does not read misses events, as gaps in `sequence` show. */
const MAX_UNREAD_BYTES = 1_000_000;
/** Proxies close a response that is silent for about a minute. */
const KEEP_ALIVE_MS = 15_000;

const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

/** The stream opens with the first event, so a run that never starts keeps its own status. */
export function streamRun(
  disconnected: AbortSignal,
  run: (options: RunOptions) => Promise<RunResult | Refusal>,
): Promise<Response> {
  const response = Promise.withResolvers<Response>();
  const cancelled = new AbortController();
  const encoder = new TextEncoder();
  let stream: ReadableStreamDefaultController<Uint8Array>;
  const body = new ReadableStream<Uint8Array>(
    { start: (controller) => void (stream = controller), cancel: () => cancelled.abort() },
    new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES }),
  );
  let keepAlive: ReturnType<typeof setInterval> | undefined;

  function send(text: string): void {
    if (keepAlive === undefined) {
      keepAlive = setInterval(() => send(":\n\n"), KEEP_ALIVE_MS);
      response.resolve(new Response(body, { headers: HEADERS }));
    }
    if (!cancelled.signal.aborted) stream.enqueue(encoder.encode(text));
  }

  run({
    signal: AbortSignal.any([disconnected, cancelled.signal]),
    onEvent(event) {
      if (stream.desiredSize! > 0) send(`event: trace\ndata: ${JSON.stringify(event)}\n\n`);
    },
  }).then((outcome) => {
    if (outcome instanceof Refusal || (keepAlive === undefined && !outcome.usage)) {
      return response.resolve(answer(outcome));
    }
    send(`event: envelope\ndata: ${outcome.envelope}\n\n`);
    if (!cancelled.signal.aborted) stream.close();
  }, response.reject).finally(() => clearInterval(keepAlive));
  return response.promise;
}
