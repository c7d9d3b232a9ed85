/** Ctrl-C. The first signal lets a command end in order; a second ends the process. */

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Listens from its creation until the first signal, or until it is disposed of. */
export class Interruption {
  #happened = false;
  readonly #listeners = SIGNALS.map((name) => [name, () => this.#interrupt(name)] as const);
  /** What the signal does at this stage of the command. */
  onSignal: (name: Deno.Signal) => void = () => {};

  constructor() {
    for (const [name, listener] of this.#listeners) Deno.addSignalListener(name, listener);
  }

  /** Resolves at the signal. */
  signalled(): Promise<void> {
    return new Promise((resolve) => this.onSignal = () => resolve());
  }

  /** `work`, or else the error as soon as the signal comes. */
  cutShort<T>(work: () => Promise<T>, error: (began: boolean) => Error): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#happened) return reject(error(false));
      this.onSignal = () => reject(error(true));
      work().then(resolve, reject);
    });
  }

  [Symbol.dispose](): void {
    for (const [name, listener] of this.#listeners) Deno.removeSignalListener(name, listener);
  }

  #interrupt(name: Deno.Signal): void {
    this[Symbol.dispose]();
    this.#happened = true;
    this.onSignal(name);
  }
}

/** For a command that a signal simply ends: it first stores the answer to an OAuth refresh. */
export function endAfterRefresh(): Disposable {
  const interruption = new Interruption();
  interruption.onSignal = async (name) => {
    await (await import("../host/oauth/file_store.ts")).locksReleased();
    Deno.exit(name === "SIGINT" ? 130 : 143);
  };
  return interruption;
}
