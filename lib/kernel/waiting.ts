/** Waiting that can be given up: the one way in which the kernel blocks. */

import type { Timer } from "./timeline.ts";

/** Everything that one evaluation is waiting for, so that all of it ends with the evaluation. */
export class Waits {
  closed = false;
  #giveUps?: Set<() => void>;
  #tasks = 0;
  #drained?: () => void;

  /**
   * Resolves to what `start` settles with, or to undefined once `deadline` passes or the evaluation
   * ends; then the function that `start` returned is called, and a late answer is ignored.
   * `start` must not settle before it returns.
   */
  wait<T>(
    start: (settle: (value: T) => void) => () => void,
    deadline?: Timer,
  ): Promise<T | undefined> {
    if (this.closed) return Promise.resolve(undefined);
    const giveUps = this.#giveUps ??= new Set();
    return new Promise((resolve) => {
      const settle = (value?: T) => {
        giveUps.delete(giveUp);
        clearTimer?.();
        resolve(value);
      };
      const giveUp = () => {
        settle();
        abandon();
      };
      const abandon = start(settle);
      const clearTimer = deadline?.(giveUp);
      giveUps.add(giveUp);
    });
  }

  /** Makes {@linkcode close} wait for `task`, which still has accounts to settle when given up. */
  track<T>(task: Promise<T>): Promise<T> {
    this.#tasks++;
    const done = () => void (--this.#tasks === 0 && this.#drained?.());
    task.then(done, done);
    return task;
  }

  /** Gives up every wait. Returns a promise only if some task has yet to finish. */
  close(): Promise<void> | undefined {
    this.closed = true;
    // Newest first, so that leaving a queue does not admit another waiter of this evaluation.
    if (this.#giveUps?.size) [...this.#giveUps].reverse().forEach((giveUp) => giveUp());
    if (this.#tasks > 0) return new Promise((resolve) => this.#drained = resolve);
  }
}

/** Callers that take something scarce in the order in which they asked for it. */
export class Queue {
  #waiters?: Set<() => boolean>;

  /**
   * Repeats `attempt`, when it is the caller's turn, until it gives an answer. That is undefined
   * only if the wait was given up, and is no promise if there was no need to wait.
   */
  enter<T>(
    attempt: () => T | undefined,
    waits: Waits,
    deadline?: Timer,
  ): T | Promise<T | undefined> {
    const answer = !this.#waiters?.size && !waits.closed ? attempt() : undefined;
    return answer ?? waits.wait<T>((settle) => {
      const waiter = () => {
        const answer = attempt();
        if (answer !== undefined) settle(answer);
        return answer !== undefined;
      };
      const waiters = (this.#waiters ??= new Set()).add(waiter);
      return () => {
        waiters.delete(waiter);
        this.advance();
      };
    }, deadline);
  }

  /** Lets waiters try again, after something was given back. */
  advance(): void {
    for (const waiter of this.#waiters ?? []) {
      if (!waiter()) return;
      this.#waiters!.delete(waiter);
    }
  }
}

/** A fixed number of places. */
export class Slots {
  readonly #queue = new Queue();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** True once the caller has a place, which it must release. */
  take(waits: Waits, deadline?: Timer): true | Promise<true | undefined> {
    return this.#queue.enter(this.#attempt, waits, deadline);
  }

  release(): void {
    this.#free++;
    this.#queue.advance();
  }

  #attempt = (): true | undefined => {
    if (this.#free === 0) return undefined;
    this.#free--;
    return true;
  };
}
