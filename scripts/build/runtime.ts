/** How every build starts Deno. */

import start from "./start.sh" with { type: "text" };

/** The main thread starts with every permission, and hands each worker only its grant. */
export const FLAGS: readonly string[] = [
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--no-remote",
  "--no-prompt",
  "--unstable-worker-options",
  "--allow-all",
];

/**
 * Deno caches only what V8 compiled while loading; `--no-lazy` makes that everything. The young
 * space is then large enough for a small run to end before any collection. Together they save a
 * tenth of a run's time. A compiled binary has no cache, and would only lose by them.
 */
const V8_FLAGS = "--v8-flags=--no-lazy,--min-semi-space-size=16";

/** The shell function `start`. */
export const START: string = start.replace("@FLAGS@", [...FLAGS, V8_FLAGS].join(" "));
