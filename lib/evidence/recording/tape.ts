/**
 * What recording and replay share. A run is a function of what reaches it, provided that each thing
 * arrives alone and when the run has nothing left to do. A tape lets them in one by one, so.
 */

import type { Call, CallResult, Quote } from "../../kernel/provider_port.ts";
import type { Timeline, Timer } from "../../kernel/timeline.ts";

/** The most bytes in a recording's file. */
export const MAX_RECORDING_BYTES = 256_000_000;

declare function setImmediate(callback: () => void): unknown;

export abstract class Tape implements Timeline {
  /** The kernel's own unfinished work. Each is given its `finish` once it may end. */
  readonly #work: { finish?(): void }[] = [];
  #scheduled = false;

  abstract now(): number;
  abstract timer(name: number | string, deadline: number): Timer;
  abstract quote(call: Call): Promise<Quote | null>;
  abstract call(call: Call): Promise<CallResult>;
  abstract cancel(runId: string, callId: number): void;
  /** Lets one thing from outside reach the idle run. False if there is none. */
  protected abstract step(): boolean;

  inOrder<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve) => {
      const place: { finish?(): void } = {};
      const ended = () => {
        place.finish = () => resolve(work);
        this.wake();
      };
      this.#work.push(place);
      work.then(ended, ended);
    });
  }

  /** Asks for a turn. By then every promise that the last one settled has run its course. */
  protected wake(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#work.length === 0 ? this.step() : this.#finishWork()) this.wake();
    });
  }

  #finishWork(): boolean {
    if (!this.#work[0].finish) return false;
    this.#work.shift()!.finish!();
    return true;
  }
}
