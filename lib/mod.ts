/**
 * Runs ptc applications inside your own Deno program.
 *
 * ```ts
 * await using app = await open("ptc.json", { hostConfig: "ptc-host.json" });
 * const result = await app.run({ name: "Ada" }, { signal: AbortSignal.timeout(5000) });
 * console.log(result.ok ? result.value : result.error.message);
 * ```
 *
 * @module
 */

import { Application, type OpenOptions } from "./host/application.ts";
import { requireWorkerOptions } from "./host/workers/worker_options.ts";

export { type Diagnostic, PtcError, type Warning } from "./config/diagnostic.ts";
export type { Application, OpenOptions, RunOptions } from "./host/application.ts";
export {
  type AuthorizationHandler,
  type AuthorizationRequest,
  type GrantStore,
  memoryGrantStore,
  type OAuthOptions,
} from "./host/oauth/options.ts";
export type { RunInput, RunResult } from "./host/run_result.ts";
export type { TraceEvent, Usage } from "./kernel/outcome.ts";

/**
 * Opens a manifest, a project file or a project's folder: compiles it, and starts its providers.
 *
 * Throws a {@linkcode PtcError} if a document is at fault or a provider does not start, and an
 * `Error` if Deno runs without `worker-options`.
 */
export async function open(path: string, options?: OpenOptions): Promise<Application> {
  await requireWorkerOptions();
  return await Application.open(path, options);
}
