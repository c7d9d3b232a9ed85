export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An {@linkcode until} that gives up after `ms`. */
export function untilWithin(ms: number) {
  return async (probe, what = probe.toString()) => {
    for (const deadline = Date.now() + ms;; await sleep(10)) {
      const found = await probe();
      if (found) return found;
      if (Date.now() < deadline) continue;
      throw new Error(`Gave up waiting for ${typeof what === "function" ? await what() : what}`);
    }
  };
}

/** Waits until `probe` gives something true, and returns that. `what` is a text, or gives one. */
export const until = untilWithin(30_000);
