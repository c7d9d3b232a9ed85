/** How every build starts Deno. */

import { join } from "node:path";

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

/** A whole shell script: `start`, then the script `name` that calls it. */
export function startScript(name: string): string {
  const read = (file: string) => Deno.readTextFileSync(join(import.meta.dirname!, file));
  return `#!/bin/sh\n${read("start.sh").replace("@FLAGS@", FLAGS.join(" "))}\n${read(name)}`;
}
