/** Which URLs an MCP transport may name. */

import type { DiagnosticCode } from "./diagnostics.ts";

/** Whether the host can be granted. The URL parser also lets `a..b`, `a,b` and the wildcard `*` by. */
export function hasRealHost({ hostname }: URL): boolean {
  return /^(\[.+\]|[\w-]+(\.[\w-]+)*\.?)$/.test(hostname);
}

/** The URL, if `text` is plainly written http or https with no user name or fragment. */
export function plainUrl(text: string): URL | null {
  // The URL parser forgives much that another reader of the same text would take differently.
  const plain = /^https?:\/\/[^/?@]+(?:[/?]|$)/.test(text) && !/[\s\p{Cc}\\#]/u.test(text);
  const url = plain ? URL.parse(text) : null;
  return url && url.port !== "0" && hasRealHost(url) ? url : null;
}

/** Why a streamable HTTP transport may not use `endpoint`, if it may not. */
export function endpointFault(
  endpoint: string,
  transport: { readonly allowInsecure: boolean; readonly hasCredentials: boolean },
): DiagnosticCode | undefined {
  const url = plainUrl(endpoint);
  if (!url) return "installation_endpoint_invalid";
  if (url.protocol === "https:") {
    return transport.allowInsecure
      ? "installation_endpoint_insecure_loopback_forbidden"
      : undefined;
  }
  if (!transport.allowInsecure) return "installation_endpoint_insecure_loopback_required";
  if (!/^http:\/\/(127\.0\.0\.1|\[::1\])(:\d+)?([/?]|$)/.test(endpoint)) {
    return "installation_endpoint_literal_loopback_required";
  }
  if (transport.hasCredentials) return "installation_endpoint_credentials_require_https";
}
