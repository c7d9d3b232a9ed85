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
  "--unstable-no-legacy-abort",
  "--allow-all",
];

/** The shell function `start`. */
export const START: string = start.replace("@FLAGS@", FLAGS.join(" "));
