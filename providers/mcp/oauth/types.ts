/** What passes between the provider worker, which speaks OAuth, and the main thread, which keeps grants. */

import type { Diagnostic } from "../../../lib/config/diagnostic.ts";

/** What discovery settled, and a grant keeps so that renewing it takes one request. */
export interface Issuer {
  readonly issuer: string;
  readonly token_endpoint: string;
  readonly revocation_endpoint?: string;
  /** The pinned resource, spelt as the server spells it. */
  readonly resource: string;
}

/** An authorization that waits for its callback. */
export interface Pending {
  readonly url: string;
  readonly from: Issuer;
  readonly state: string;
  readonly verifier: string;
  readonly redirectUri: string;
  readonly scopes: readonly string[];
  /** Whether the callback must name its issuer. */
  readonly namesIssuer: boolean;
  /** Whether the host, the client and the server all allow refresh tokens. */
  readonly refreshes: boolean;
}

export interface Tokens {
  readonly access: string;
  readonly refresh: string | null;
  readonly scopes: readonly string[];
  readonly lifetimeMs: number;
}

/** After a failure, the refresh token is still good, has been refused, or may have been spent. */
export type Renewal =
  | { readonly tokens: Tokens }
  | { readonly failure: Diagnostic; readonly token: "kept" | "refused" | "unknown" };

export interface Bearer {
  readonly token: string;
  /** Greater for each later token of one grant. */
  readonly generation: number;
}

/** One installation's grant, as the provider worker may use it. Both reject with a `PtcError`. */
export interface GrantAccess {
  bearer(): Promise<Bearer>;
  /** The server rejected that token or, with `scopes`, found it lacking them. */
  refused(generation: number, scopes: readonly string[] | null): Promise<void>;
}
