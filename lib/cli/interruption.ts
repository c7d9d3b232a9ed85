/** Ctrl-C. The first signal lets a command end in order; a second ends the process. */

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Listens from its creation until the first signal, or until it is disposed of. */
export class Interruption {
  #happened = false;
  /** What the signal does at this stage of the command. */
  onSignal: () => void = () => {};

  constructor() {
    for (const name of SIGNALS) Deno.addSignalListener(name, this.#interrupt);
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
    for (const name of SIGNALS) Deno.removeSignalListener(name, this.#interrupt);
  }

  #interrupt = (): void => {
    this[Symbol.dispose]();
    this.#happened = true;
    this.onSignal();
  };
}
