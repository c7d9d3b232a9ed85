/** What the main thread does with its own permissions and environment. */

import { needsAllPermissions } from "../../config/files.ts";
import type { Selection } from "../../config/plan.ts";

const LOOPBACK = "localhost,127.0.0.0/8,::1";

/**
 * Call before a worker that has `net` starts. Deno takes its trust store and proxy exceptions from
 * the process's environment alone, when first needed; by default it ignores the system's
 * certificates, and would send a connection to loopback through `HTTPS_PROXY`.
 */
export function setNetworkDefaults(): void {
  const { env } = Deno;
  if (!env.get("DENO_TLS_CA_STORE")) env.set("DENO_TLS_CA_STORE", "system,mozilla");
  const direct = env.get("NO_PROXY") ?? env.get("no_proxy") ?? "";
  if (!direct.endsWith(LOOPBACK)) env.set("NO_PROXY", direct ? `${direct},${LOOPBACK}` : LOOPBACK);
}

/** Whether `fetch` may send https through a proxy. */
export function hasHttpsProxy(): boolean {
  return ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"].some((name) =>
    Deno.env.get(name)
  );
}

/**
 * A one-shot command calls this once its providers are open, since the workers have loaded by then.
 * It keeps `read` and `write` for artifacts, and `run` while a server may need starting again.
 * `outputs` are the real paths that it has yet to write.
 */
export function giveUpPermissions(
  selections: readonly Selection[],
  outputs: readonly string[],
): void {
  if (outputs.some(needsAllPermissions)) return;
  for (const name of ["env", "net", "ffi", "import"] as const) {
    Deno.permissions.revokeSync({ name });
  }
  if (!launches(selections).length) Deno.permissions.revokeSync({ name: "run" });
}

/** The aliases whose servers the main thread may start. */
export function launches(selections: readonly Selection[]): string[] {
  return selections
    .filter((one) => one.source === "mcp" && one.installation.transport.type === "stdio")
    .map(({ alias }) => alias)
    .sort();
}
