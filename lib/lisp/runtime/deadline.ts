/**
 * Deadlines, on one timer for the whole thread. `setTimeout` would load Deno's Node layer, which
 * costs each thread half an empty program; `AbortSignal.timeout` is cheap but cannot be cancelled.
 */

/** Timers take a signed 32-bit delay, and the longest limit is more than that. */
const MAX_DELAY = 2 ** 31 - 1;

const pending = new Set<{ readonly deadline: number; expire(): void }>();
/** It keeps the thread alive only while it has a listener. */
let timer: AbortSignal | undefined;
let timerAt = Infinity;

/** Calls `expire` at `deadline`, in milliseconds since the epoch. Returns how to call it off. */
export function atDeadline(deadline: number, expire: () => void): () => void {
  const entry = { deadline, expire };
  if (deadline < timerAt || timer?.aborted) arm(Math.min(deadline, timerAt));
  else if (pending.size === 0) timer?.addEventListener("abort", fire);
  pending.add(entry);
  return () => {
    if (pending.delete(entry) && pending.size === 0) timer?.removeEventListener("abort", fire);
  };
}

function arm(deadline: number): void {
  timer?.removeEventListener("abort", fire);
  timerAt = deadline;
  timer = AbortSignal.timeout(Math.max(0, Math.min(Math.ceil(deadline - Date.now()), MAX_DELAY)));
  timer.addEventListener("abort", fire);
}

function fire(): void {
  [timer, timerAt] = [undefined, Infinity];
  const now = Date.now();
  let next = Infinity;
  for (const entry of [...pending]) {
    if (entry.deadline > now) next = Math.min(next, entry.deadline);
    else if (pending.delete(entry)) entry.expire();
  }
  if (next < timerAt && pending.size > 0) arm(next);
}
