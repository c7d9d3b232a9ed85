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
 * Deno caches only what V8 compiled while loading. This makes that everything, which saves an agent
 * run a tenth of its time. A compiled binary has no cache, and would only lose by it.
 */
const EAGER = "--v8-flags=--no-lazy";

/** The shell function `start`. */
export const START: string = start.replace("@FLAGS@", [...FLAGS, EAGER].join(" "));
