/**
 * Loading and planning. This module loads zod, so code that reads no document, as in a worker,
 * imports the other files directly.
 */

export * from "./diagnostic.ts";
export * from "./diagnostics.ts";
export { installationDigest, withDigests } from "./digests.ts";
export { loadHost, loadPipedHost } from "./host.ts";
export { boundCredentials, boundVariables, destinationOf } from "./installation.ts";
export * from "./limits.ts";
export { type LoadOptions, loadPlan } from "./load.ts";
export type * from "./plan.ts";
export { loadTargetHost, openTarget, type Target } from "./target.ts";
