/** OAuth traffic: to pinned origins only, bounded in size and time, and never redirected. */

import { providerSubject, PtcError } from "../../../lib/config/diagnostic.ts";
import type { OAuthDeclaration } from "../../../lib/config/plan.ts";
import { HttpError, isLoopback, readBody, send } from "../../http.ts";
import { printable } from "../result.ts";

const REQUEST_MS = 30_000;
const MAX_BODY_BYTES = 262_144;
const QUOTED_BYTES = 512;

/** An installation that uses OAuth. Its `resource` is its endpoint. */
export interface Protected extends OAuthDeclaration {
  readonly alias: string;
}

/** `detail` and `remedy` reach the terminal only, and may quote a server. */
export function oauthError(
  code: "authorization_rejected" | "authorization_unavailable",
  target: Protected,
  detail: string,
  remedy?: string,
  cause?: unknown,
): PtcError {
  return new PtcError(code, {
    subject: providerSubject(target, "authorization"),
    provider_activity: true,
    detail: printable(detail, QUOTED_BYTES),
    remedy: remedy && printable(remedy, QUOTED_BYTES),
    cause,
  });
}

export function isPinned({ resource, issuer, network }: Protected, url: URL): boolean {
  return [resource, issuer, ...network.additional_origins, ...network.private_network_origins]
    .some((address) => new URL(address).origin === url.origin);
}

/** The URL that a server gave for `what`, if the host document allows it. */
export function pinnedUrl(target: Protected, address: unknown, what: string): URL {
  const url = typeof address === "string" ? URL.parse(address) : null;
  const plain = url && !url.username && !url.password && !url.hash;
  if (plain && isPinned(target, url)) return url;
  if (!plain || url.protocol !== "https:") {
    throw oauthError("authorization_rejected", target, `The ${what} is not a plain https URL.`);
  }
  const key = isLoopback(url) ? "private_network_origins" : "additional_origins";
  throw oauthError(
    "authorization_rejected",
    target,
    `The ${what} is at an origin that the host document does not allow.`,
    `If you trust it, add "${url.origin}" to transport.oauth.network.${key}.`,
  );
}

/**
 * A response whose body is in memory, or with `headersOnly` dropped. When the exchange fails, the
 * error's cause is an `HttpError`.
 */
export async function exchange(
  target: Protected,
  what: string,
  address: string,
  { headersOnly, ...init }: RequestInit & { readonly headersOnly?: boolean },
): Promise<Response> {
  const url = pinnedUrl(target, address, what);
  const signal = AbortSignal.timeout(REQUEST_MS);
  try {
    const response = await send(url, { ...init, signal });
    if (!headersOnly) {
      const body = await readBody(response, MAX_BODY_BYTES);
      return new Response(body.length ? body : null, response);
    }
    await response.body?.cancel();
    return new Response(null, response);
  } catch (error) {
    const cause = error instanceof HttpError ? error : new HttpError("broken", error);
    if (cause.reason === "too_large") {
      const detail = `The answer from the ${what} is larger than ${MAX_BODY_BYTES} bytes.`;
      throw oauthError("authorization_rejected", target, detail, "Fix that server.", cause);
    }
    const why = signal.aborted ? `no answer came within ${REQUEST_MS} ms` : cause.message;
    const detail = `Reaching the ${what} failed: ${why}.`;
    throw oauthError("authorization_unavailable", target, detail, undefined, cause);
  }
}
