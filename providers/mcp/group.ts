/** Ending a server's process group: the launcher's job, and the main thread's if that is killed. */

import { atDeadline } from "../../lib/lisp/runtime/deadline.ts";

const GROUP_POLL_MS = 5;

/** SIGTERM now, and SIGKILL for whatever is left at `killAt`, in milliseconds since the epoch. */
export async function endGroup(group: number, killAt: number): Promise<void> {
  if (!signalled(-group, "SIGTERM")) return;
  while (Date.now() < killAt) {
    await sleep(GROUP_POLL_MS);
    if (!signalled(-group, 0)) return;
  }
  signalled(-group, "SIGKILL");
}

/** Whether the process, or with a negative id the group, was there to be signalled. */
export function signalled(id: number, name: Deno.Signal | 0): boolean {
  try {
    Deno.kill(id, name);
    return true;
  } catch {
    return false;
  }
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => atDeadline(Date.now() + ms, resolve));
}
