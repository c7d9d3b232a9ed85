/** Which scopes are asked for, and which may be kept. */

import type { Discovered } from "./discovery.ts";
import { oauthError, type Protected } from "./network.ts";

export const OFFLINE = "offline_access";

/** The scopes to ask for, which include `required`. Throws unless they are some, within the ceiling. */
export function chooseScopes(
  target: Protected,
  { demanded, offered, server, refreshes }: Discovered,
  required: readonly string[],
): string[] {
  const { scope_ceiling: ceiling, default_scopes: defaults } = target;
  const useful = (scopes: readonly string[]) => scopes.filter((scope) => scope !== OFFLINE);
  // A challenge is a demand, and must be met whole. Metadata is an offer, of which part will do.
  const allowed = offered.filter((scope) => ceiling.includes(scope));
  const first = [demanded, allowed, offered, defaults].map(useful).find(({ length }) => length);
  const scopes = [...new Set([...first ?? [], ...useful(required)])];
  if (!scopes.length) {
    throw oauthError(
      "authorization_rejected",
      target,
      "The server names no scope, and ptc never asks for a grant without one.",
      "List the scopes to ask for in transport.oauth.default_scopes.",
    );
  }
  requireWithinCeiling(target, scopes, "The server asks for");
  const known = Array.isArray(server.scopes_supported) ? server.scopes_supported : defaults;
  if (refreshes && ceiling.includes(OFFLINE) && known.includes(OFFLINE)) scopes.push(OFFLINE);
  return scopes.sort();
}

/** `who` starts the sentence "… scopes beyond the ceiling". */
export function requireWithinCeiling(
  target: Protected,
  scopes: readonly string[],
  who: string,
): void {
  const beyond = scopes.filter((scope) => !target.scope_ceiling.includes(scope));
  if (!beyond.length) return;
  throw oauthError(
    "authorization_rejected",
    target,
    `${who} scopes beyond the ceiling: ${beyond.join(" ")}`,
    "If you accept them, add them to transport.oauth.scope_ceiling and authorize again.",
  );
}
