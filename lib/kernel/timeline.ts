/** Everything by which time reaches a run. Recording and replay replace it, with the providers. */

import { atDeadline } from "../lisp/runtime/deadline.ts";

/** Starts a wait's time limit, and returns how to call it off. */
export type Timer = (expire: () => void) => () => void;

export interface Timeline {
  /** The time that programs see, in milliseconds since the epoch. */
  now(): number;
  /** A time limit. `name` is a call's id, or names the limit alike in every run of a program. */
  timer(name: number | string, deadline: number): Timer;
  /** `work`, which is the kernel's own, ending in the order in which such work began. */
  inOrder<T>(work: Promise<T>): Promise<T>;
  /** Told when a long computation is about to pause. */
  onPause?(): void;
}

export const REAL_TIME: Timeline = {
  now: () => Date.now(),
  timer: (_, deadline) => (expire) => atDeadline(deadline, expire),
  inOrder: (work) => work,
};
