/**
 * Deadlines, on one timer for the whole thread. `setTimeout` would load Deno's Node layer, which
 * costs each thread half an empty program; `AbortSignal.timeout` is cheap but cannot be cancelled.
 */

/** Timers take a signed 32-bit delay, and the longest limit is more than that. */
const MAX_DELAY = 2 ** 31 - 1;

interface Entry {
  readonly deadline: number;
  readonly order: number;
  expire(): void;
  /** Its place in `pending`, or -1. */
  index: number;
}

/** Not a `Set`: under churn V8 keeps every table that one outgrows until a full collection. */
const pending: Entry[] = [];
let lastOrder = 0;
/** It keeps the thread alive only while it has a listener. */
let timer: AbortSignal | undefined;
let timerAt = Infinity;

/** Calls `expire` at `deadline`, in milliseconds since the epoch. Returns how to call it off. */
export function atDeadline(deadline: number, expire: () => void): () => void {
  const entry = { deadline, order: ++lastOrder, expire, index: pending.length };
  if (deadline < timerAt || timer?.aborted) arm(Math.min(deadline, timerAt));
  else if (pending.length === 0) timer?.addEventListener("abort", fire);
  pending.push(entry);
  return () => {
    if (remove(entry) && pending.length === 0) timer?.removeEventListener("abort", fire);
  };
}

/** Whether the entry was still pending. */
function remove(entry: Entry): boolean {
  if (entry.index < 0) return false;
  const last = pending.pop()!;
  if (last !== entry) pending[last.index = entry.index] = last;
  entry.index = -1;
  return true;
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
  for (const entry of pending.toSorted((a, b) => a.order - b.order)) {
    if (entry.deadline > now) next = Math.min(next, entry.deadline);
    else if (remove(entry)) entry.expire();
  }
  if (next < timerAt && pending.length > 0) arm(next);
}
