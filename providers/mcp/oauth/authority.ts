/** Bearer tokens for MCP requests, and what a 401 or a 403 does to them. No request is repeated. */

import type { PtcError } from "../../../lib/config/diagnostic.ts";
import type { OAuthDeclaration } from "../../../lib/config/plan.ts";
import type { Authority } from "../auth.ts";
import { McpFailure, unlessAborted } from "../failure.ts";
import type { GrantAccess } from "./types.ts";

export function oauthAuthority({ scope_ceiling }: OAuthDeclaration, grant: GrantAccess): Authority {
  const generations = new WeakMap<object, number>();
  return {
    async headers(signal) {
      const { token, generation } = await unlessAborted(grant.bearer(), signal).catch((error) => {
        throw withoutToken(signal.aborted ? undefined : error);
      });
      const headers = { authorization: `Bearer ${token}` };
      generations.set(headers, generation);
      return headers;
    },

    async refused(response, sent) {
      const scopes = response.status === 401 ? null : await missingScopes(response);
      if (scopes?.length === 0) {
        const message = "The server answered HTTP 403. Check what the account is allowed to do.";
        return new McpFailure("unauthenticated", message);
      }
      if (scopes?.some((scope) => !scope_ceiling.includes(scope))) {
        return new McpFailure(
          "unauthorized",
          "The server wants a scope that the host does not allow. " +
            "If you accept that, add it to transport.oauth.scope_ceiling and authorize again.",
          { serverText: `Scopes: ${scopes.join(" ")}` },
        );
      }
      try {
        await grant.refused(generations.get(sent)!, scopes);
      } catch {
        return new McpFailure(
          scopes ? "unavailable" : "misdirected",
          "The server refused the token, and that could not be recorded. Check the grant store.",
        );
      }
      const problem = scopes
        ? "The server wants more scopes than the grant has."
        : "The server rejected the access token. Try again, which renews it if that is possible.";
      const remedy = "To authorize anew, run `ptc auth login` or pass --authorize-mcp.";
      return new McpFailure("unauthorized", `${problem} ${remedy}`);
    },
  };
}

/** Empty unless the response holds a valid `insufficient_scope` challenge. */
async function missingScopes(response: Response): Promise<string[]> {
  const challenge = await (await import("./challenge.ts")).bearerChallenge(response);
  return challenge?.error === "insufficient_scope" ? challenge.scopes : [];
}

/** Without an error, time ran out. */
function withoutToken(error: PtcError | undefined): McpFailure {
  const unsent = { dispatch: "unsent" } as const;
  if (!error) return new McpFailure("timeout", "Time ran out while a token was renewed.", unsent);
  const { code, terminal: { detail = "", remedy } } = error.diagnostic;
  // A program sees the first sentence, so it names neither a scope nor an origin.
  const message = `The installation has no usable access token. ${detail} ${remedy}`;
  const cause = code === "authorization_unavailable" ? "renewal" : "unauthorized";
  return new McpFailure(cause, message, unsent);
}
