/** Starts workers. It imports next to nothing, so that `main.ts` can use it before all else. */

import { entryUrl } from "../self.ts";

/** What a worker may touch. Deno denies it everything else. */
export interface Grant {
  readonly env: string[];
  readonly net: string[];
  readonly run: string[];
  readonly read: string[];
  readonly write: string[];
}

export const KERNEL_GRANT: Grant = { env: [], net: [], run: [], read: [], write: [] };

let early: Worker | undefined;

/** Starts a worker confined to `grant`. */
export function spawn(entry: "kernel_worker" | "provider_worker", grant: Grant): Worker {
  // Deno takes an empty list to mean everything.
  const scoped = Object.entries(grant).map(([name, list]) => [name, list.length > 0 && list]);
  const permissions = { ...Object.fromEntries(scoped), ffi: false, import: false, sys: false };
  return new Worker(entryUrl(entry), { type: "module", deno: { permissions } });
}

/** A kernel worker: the one that was started early, or else a new one. */
export function spawnKernel(): Worker {
  const worker = early ?? spawn("kernel_worker", KERNEL_GRANT);
  early = undefined;
  return worker;
}

/** Lets the next kernel worker load while the command's own code and documents do. */
export function spawnKernelEarly(): void {
  early = spawnKernel();
}
