/** A stored grant, and every change to one, as pure functions. */

import type { Issuer, Tokens } from "../../../providers/mcp/oauth/types.ts";
import type { OAuthDeclaration } from "../../config/plan.ts";

export const GRANT_VERSION = 1;
/** A token is renewed this long before it expires, or after nine tenths of a short life. */
const EARLY_MS = 30_000;

export interface Grant {
  readonly from: Issuer;
  readonly generation: number;
  /** Null once the server has rejected it. */
  readonly access: string | null;
  readonly scopes: readonly string[];
  readonly renewAt: number;
  readonly expiresAt: number;
  readonly refresh: string | null;
  /** Whether a renewal has shown that the issuer leaves refresh tokens valid. */
  readonly reusable: boolean;
  /** Set while a renewal is under way. Found by the lock's next holder, it was never answered. */
  readonly renewing: boolean;
  /** What a 403 demanded. While there are any, the grant is not used. */
  readonly required: readonly string[];
}

export type Change = (grant: Grant) => Grant;

export type GrantState =
  | "absent"
  | "valid"
  | "renewable"
  | "expired"
  | "rejected"
  | "indeterminate"
  | "insufficient_scope";

/** All that a grant is bound to. Under any other binding it is not found. */
export function bindingOf(principal: string, oauth: OAuthDeclaration) {
  const { installation_id, issuer, resource, scope_ceiling, default_scopes, refresh_access } =
    oauth;
  return {
    principal,
    installation_id,
    issuer,
    resource,
    client_id: oauth.client.client_id,
    token_endpoint_auth_method: oauth.client.token_endpoint_auth_method,
    scope_ceiling,
    default_scopes,
    refresh_access,
  };
}

export function stateOf(grant: Grant | null): GrantState {
  if (!grant) return "absent";
  if (grant.required.length) return "insufficient_scope";
  if (grant.renewing) return "indeterminate";
  const { access, refresh } = grant;
  if (access && Date.now() < (refresh ? grant.renewAt : grant.expiresAt)) return "valid";
  return refresh ? "renewable" : access ? "expired" : "rejected";
}

/** The grant of `tokens`, which were asked for at the time `asked`, in place of `previous`. */
export function issued(previous: Grant | null, from: Issuer, tokens: Tokens, asked: number): Grant {
  const { access, refresh, scopes, lifetimeMs } = tokens;
  const required = previous?.required ?? [];
  return {
    from,
    // The clock keeps generations rising across a logout.
    generation: Math.max((previous?.generation ?? 0) + 1, asked),
    access,
    scopes,
    renewAt: asked + lifetimeMs - Math.min(EARLY_MS, lifetimeMs / 10),
    expiresAt: asked + lifetimeMs,
    refresh,
    reusable: false,
    renewing: false,
    required: covers(scopes, required) ? [] : required,
  };
}

/** A change to the token of one generation, which leaves any later one alone. */
export function amend(generation: number, facts: Partial<Grant>): Change {
  return (grant) => grant.generation === generation ? { ...grant, ...facts } : grant;
}

/** The server found a generation lacking, whatever scopes its issuer reported. */
export function demand(generation: number, scopes: readonly string[]): Change {
  return (grant) =>
    grant.generation > generation && covers(grant.scopes, scopes)
      ? grant
      : { ...grant, required: [...new Set([...grant.required, ...scopes])].sort() };
}

/** Whether a stored value has the members that using it relies on. */
export function isGrant(value: Partial<Grant> | null | undefined): value is Grant {
  return typeof value?.from?.token_endpoint === "string" &&
    [value.generation, value.renewAt, value.expiresAt].every(Number.isFinite) &&
    [value.scopes, value.required].every(Array.isArray) &&
    [value.access, value.refresh].every((token) => token === null || typeof token === "string");
}

function covers(scopes: readonly string[], required: readonly string[]): boolean {
  return required.every((scope) => scopes.includes(scope));
}
