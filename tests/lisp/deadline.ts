import assert from "node:assert/strict";
import { show } from "./run.ts";

/** Fails unless `body`, repeated without end, is stopped soon after a short deadline. */
export async function assertStopsInTime(bindings: string, body: string) {
  const started = performance.now();
  const limits = { timeoutMs: 100, heapBytes: 10_000_000 };
  assert.equal(
    await show(`(let [${bindings}] (loop [] ${body} (recur)))`, { limits }),
    "error timeout",
    body,
  );
  assert.ok(performance.now() - started < 5000, body);
}
