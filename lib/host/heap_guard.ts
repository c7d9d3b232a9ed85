/** Runs that each keep to their own limit can together fill a worker, which would end the process. */

import { PtcError } from "../config/diagnostic.ts";
import type { RunOptions } from "../kernel/outcome.ts";

/** The part of V8's limit that only young objects may use. */
const YOUNG_BYTES = 128 * 2 ** 20;
/**
 * V8 collects before it is halfway from the live data to its limit, so garbage alone does not get
 * this far; from 0.8 on it may give up.
 */
const FULL = 0.7;
const CHECK_MS = 2;

export class HeapGuard {
  readonly #ceiling: number;
  readonly #runs = new Map<AbortController, { workflow: number; mission: number }>();
  /** What the runs stopped since the last collection held: it is used still, but will be freed. */
  #released = 0;
  #usedAtRelease = 0;
  #nextCheck = 0;

  constructor(heapLimit: number) {
    this.#ceiling = Math.max(heapLimit - YOUNG_BYTES, heapLimit / 2) * FULL;
  }

  /** Follows the size of the run that `controller` stops. */
  watch(controller: AbortController, inputBytes: number): RunOptions["onHeap"] {
    const sizes = { workflow: inputBytes, mission: 0 };
    this.#runs.set(controller, sizes);
    this.#check();
    return (bytes, environment) => {
      sizes[environment] = bytes;
      this.#check();
    };
  }

  forget(controller: AbortController): void {
    this.#runs.delete(controller);
  }

  #check(): void {
    const now = performance.now();
    if (now < this.#nextCheck) return;
    this.#nextCheck = now + CHECK_MS;
    const used = Deno.memoryUsage().heapUsed;
    if (used < this.#usedAtRelease - this.#released / 2) this.#released = 0;
    if (used - this.#released <= this.#ceiling) return;
    this.#released += this.#stopLargest();
    this.#usedAtRelease = used;
  }

  #stopLargest(): number {
    let largest: AbortController | undefined;
    let most = 0;
    for (const [controller, { workflow, mission }] of this.#runs) {
      if (workflow + mission > most) [largest, most] = [controller, workflow + mission];
    }
    largest?.abort(new PtcError("worker_memory_exhausted"));
    this.#runs.delete(largest!);
    return most;
  }
}
