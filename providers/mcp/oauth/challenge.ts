/** The `WWW-Authenticate` header of an MCP server. */

import * as oauth from "oauth4webapi";

const MAX_HEADER_CHARS = 8192;

export interface Challenge {
  readonly error?: string;
  readonly scopes: string[];
  readonly resourceMetadata?: string;
}

/** The response's Bearer challenge; null when it has none, several, or one that is malformed. */
export async function bearerChallenge(response: Response): Promise<Challenge | null> {
  if ((response.headers.get("www-authenticate") ?? "").length > MAX_HEADER_CHARS) return null;
  // The library parses challenges only on the way out of a request, so it is handed this response.
  const replay = { [oauth.customFetch]: () => Promise.resolve(response) };
  const unused = new URL("https://unused.invalid");
  const thrown = await oauth.protectedResourceRequest("-", "GET", unused, undefined, null, replay)
    .catch((error) => error);
  if (!(thrown instanceof oauth.WWWAuthenticateChallengeError)) return null;
  const bearers = thrown.cause.filter(({ scheme }) => scheme === "bearer");
  if (bearers.length !== 1) return null;
  const { error, scope, resource_metadata } = bearers[0].parameters;
  return { error, scopes: splitScopes(scope), resourceMetadata: resource_metadata };
}

export function splitScopes(text = ""): string[] {
  return [...new Set(text.split(" ").filter(Boolean))].sort();
}
