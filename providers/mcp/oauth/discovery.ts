/** Reads what the MCP server, the issuer and the client publish, and holds it to the host's pins. */

import * as oauth from "oauth4webapi";
import type { PtcError } from "../../../lib/config/diagnostic.ts";
import { HttpError } from "../../http.ts";
import { encodeRequest, KNOCK, MODERN } from "../protocol.ts";
import { bearerChallenge, type Challenge } from "./challenge.ts";
import { exchange, isPinned, oauthError, pinnedUrl, type Protected } from "./network.ts";

type Metadata = Readonly<Record<string, unknown>>;

export interface Discovered {
  readonly server: oauth.AuthorizationServer;
  readonly resource: string;
  /** What the MCP server's challenge demands, and what its metadata offers. */
  readonly demanded: readonly string[];
  readonly offered: readonly string[];
  readonly refreshes: boolean;
}

const RESOURCE_PATH = "/.well-known/oauth-protected-resource";

/** Members that, when set, demand something that ptc does not do. */
const UNSUPPORTED = {
  signed_metadata: "is signed",
  dpop_bound_access_tokens_required: "requires DPoP",
  dpop_bound_access_tokens: "requires DPoP",
  require_pushed_authorization_requests: "requires pushed authorization requests",
};

/** Throws a `PtcError`. */
export async function discover(target: Protected): Promise<Discovered> {
  const challenge = await probe(target);
  const published = await resourceMetadata(target, challenge);
  const server = await serverMetadata(target);
  const grantTypes = [await clientGrantTypes(target, server), server.grant_types_supported];
  return {
    server,
    resource: sameUrl(published.resource, target.resource) ? published.resource : target.resource,
    demanded: challenge?.scopes ?? [],
    offered: strings(published.scopes_supported),
    refreshes: target.refresh_access === "when_supported" &&
      grantTypes.every((types) => types === undefined || strings(types).includes("refresh_token")),
  };
}

/** Asks the MCP server, without a token, something that changes nothing. */
async function probe(target: Protected): Promise<Challenge | null> {
  const response = await exchange(target, "MCP server", target.resource, {
    method: "POST",
    body: encodeRequest(1, { method: KNOCK, revision: MODERN, params: "", maxBytes: 0 }),
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": MODERN,
      "mcp-method": KNOCK,
    },
    headersOnly: true,
  });
  return [401, 403].includes(response.status) ? bearerChallenge(response) : null;
}

/** Empty for a server of 2025-03-26, which publishes none. The issuer is pinned either way. */
async function resourceMetadata(target: Protected, challenge: Challenge | null): Promise<Metadata> {
  const what = "resource metadata";
  const { origin, pathname, search } = new URL(target.resource);
  const root = origin + RESOURCE_PATH;
  const named = challenge?.resourceMetadata;
  const own = root + (pathname === "/" ? "" : pathname) + search;
  const found = await firstDocument(target, what, named === undefined ? [own, root] : [named]);
  if (!found && named === undefined) return {};
  if (!found) throw refuse(target, `The ${what} is not where the server says that it is.`);
  const { address, metadata } = found;
  // The document at the root may speak for the whole origin. Tokens are still for the endpoint.
  const forOrigin = address === root && sameUrl(metadata.resource, origin);
  if (!forOrigin && !sameUrl(metadata.resource, target.resource)) {
    const detail = `The ${what} describes another resource: ${metadata.resource}`;
    throw refuse(target, detail, "Check that transport.endpoint is the server's own address.");
  }
  const issuers = strings(metadata.authorization_servers);
  if (!issuers.some((issuer) => sameUrl(issuer, target.issuer))) {
    const detail = `The ${what} does not list the pinned issuer, but: ${issuers.join(", ")}`;
    throw refuse(target, detail, "If you trust one of those, make it transport.oauth.issuer.");
  }
  const methods = metadata.bearer_methods_supported;
  if (methods !== undefined && !strings(methods).includes("header")) {
    throw refuse(target, "The MCP server takes no token in a header, the one way ptc sends it.");
  }
  return metadata;
}

async function serverMetadata(target: Protected): Promise<oauth.AuthorizationServer> {
  const what = "authorization server's metadata";
  const { origin, pathname } = new URL(target.issuer);
  const path = pathname.replace(/\/$/, "");
  const found = await firstDocument(target, what, [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
  const remedy = "Check transport.oauth.issuer.";
  if (!found) throw refuse(target, "The issuer publishes no metadata.", remedy);
  const { metadata } = found;
  if (!sameUrl(metadata.issuer, target.issuer)) {
    throw refuse(target, `The ${what} names another issuer: ${metadata.issuer}`, remedy);
  }
  if (!strings(metadata.code_challenge_methods_supported).includes("S256")) {
    throw refuse(target, "The authorization server does not offer PKCE with S256.");
  }
  pinnedUrl(target, metadata.authorization_endpoint, "authorization endpoint");
  pinnedUrl(target, metadata.token_endpoint, "token endpoint");
  return metadata as oauth.AuthorizationServer;
}

/** Undefined when only the authorization server can read them. */
async function clientGrantTypes(
  target: Protected,
  server: oauth.AuthorizationServer,
): Promise<unknown> {
  const { registration, client_id, grant_types } = target.client;
  if (registration === "pre_registered") return grant_types;
  if (server.client_id_metadata_document_supported !== true) {
    const detail = "The authorization server does not take client ID metadata documents.";
    throw refuse(target, detail, 'Register a client with it, and use "pre_registered".');
  }
  if (!isPinned(target, new URL(client_id))) return undefined;
  const { metadata } = await firstDocument(target, "client's metadata", [client_id]) ?? {};
  if (metadata?.client_id !== client_id || metadata.token_endpoint_auth_method !== "none") {
    throw refuse(
      target,
      "No metadata of a public client is published at client.client_id.",
      'Publish it there, with that URL as client_id and "token_endpoint_auth_method": "none".',
    );
  }
  return metadata.grant_types ?? [];
}

/** Sites answer an unknown path with a 404, a 401, a redirect or a web page: none is a document. */
async function firstDocument(
  target: Protected,
  what: string,
  addresses: readonly string[],
): Promise<{ address: string; metadata: Metadata } | null> {
  for (const address of new Set(addresses)) {
    const response = await exchange(target, what, address, {
      headers: { accept: "application/json" },
    }).catch((error) => {
      if (error.cause instanceof HttpError && error.cause.reason === "redirect") return null;
      throw error;
    });
    if (response && (response.status >= 500 || response.status === 429)) {
      const detail = `The request for the ${what} was answered with HTTP ${response.status}.`;
      throw oauthError("authorization_unavailable", target, detail);
    }
    const metadata = response?.status === 200 ? await response.json().catch(() => null) : null;
    if (typeof metadata !== "object" || metadata === null) continue;
    for (const [key, demand] of Object.entries(UNSUPPORTED)) {
      if ((metadata[key] ?? false) === false) continue;
      throw refuse(target, `The ${what} ${demand}, which ptc does not support (${key}).`);
    }
    return { address, metadata };
  }
  return null;
}

function refuse(
  target: Protected,
  detail: string,
  remedy = "Change that at the server, or use a token of its own under transport.auth.",
): PtcError {
  return oauthError("authorization_rejected", target, detail, remedy);
}

function sameUrl(given: unknown, pinned: string): given is string {
  return typeof given === "string" && URL.parse(given)?.href === new URL(pinned).href;
}

function strings(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}
