/** Gets a user's consent: shows the authorization URL, and waits for the one callback that answers it. */

import type { Pending } from "../../../providers/mcp/oauth/types.ts";
import { type DiagnosticParts, PtcError } from "../../config/diagnostic.ts";
import type { OAuthDeclaration } from "../../config/plan.ts";
import { within } from "../workers/timeout.ts";
import type { OAuthOptions } from "./options.ts";

/** Who is asked, and for which installation. */
export interface Consent extends Required<Pick<OAuthOptions, "authorize">> {
  readonly alias: string;
  readonly oauth: OAuthDeclaration;
  readonly redirectUri?: string;
  readonly about: DiagnosticParts;
}

/** The authorization that `begin` started, and the query of its callback. */
export async function obtainConsent(
  consent: Consent,
  begin: (redirectUri: string) => Promise<Pending>,
): Promise<{ pending: Pending; query: string }> {
  const { alias, oauth: { client, authorization_timeout_ms: ms }, about } = consent;
  const over = new AbortController();
  using listener = client.loopback_redirect && listen(client.loopback_redirect, about);
  const redirectUri = listener?.uri ?? chooseRedirect(consent);
  const pending = await begin(redirectUri);
  const received = listener?.expect(pending.state);

  async function callback(): Promise<string> {
    const url = new URL(pending.url);
    const handled = Promise.resolve(consent.authorize({ alias, url, signal: over.signal }));
    if (received) return Promise.race([received, handled.then(() => received)]);
    const [given, expected] = [URL.parse(String(await handled)), new URL(redirectUri)];
    if (given?.origin === expected.origin && given.pathname === expected.pathname) {
      return given.search;
    }
    throw new PtcError("authorization_rejected", {
      ...about,
      detail: "The authorization handler did not return a URL at the redirect URI.",
      remedy: "Return the whole URL that the callback received.",
    });
  }

  const query = await within(ms, callback(), "authorization_required", {
    ...about,
    provider_activity: true,
    detail: `No callback came within authorization_timeout_ms (${ms}).`,
    remedy: "Try again, and open the URL in a browser on this machine.",
  }).finally(() => over.abort());
  return { pending, query };
}

function chooseRedirect({ oauth, redirectUri, about }: Consent): string {
  const uris = oauth.client.redirect_uris!;
  if (redirectUri === undefined ? uris.length === 1 : uris.includes(redirectUri)) {
    return redirectUri ?? uris[0];
  }
  throw new PtcError("authorization_required", {
    ...about,
    detail: "None of the client's redirect_uris has been chosen.",
    remedy: "Name one of them in oauth.redirectUris, under the installation's alias.",
  });
}

/** Any page that the user has open can reach this port, so a stray request changes nothing. */
function listen({ host, path }: { host: string; path: string }, about: DiagnosticParts) {
  const answer = Promise.withResolvers<string>();
  let state: string | undefined;
  const headers = { "cache-control": "no-store", connection: "close" };
  const handle = (request: Request) => {
    const url = URL.parse(request.url);
    const exact = request.method === "GET" && url && url.origin + url.pathname === uri &&
      url.searchParams.get("state") === state;
    if (!exact) {
      return new Response("This is not the awaited callback.\n", { status: 400, headers });
    }
    state = undefined;
    answer.resolve(url.search);
    return new Response("ptc has the answer. You can close this page.\n", { headers });
  };
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({ hostname: host, port: 0, onListen() {} }, handle);
  } catch (cause) {
    const detail = `Nothing can listen on ${host}.`;
    const remedy = "Change client.loopback_redirect.host.";
    throw new PtcError("authorization_required", { ...about, detail, remedy, cause });
  }
  const uri: string = `http://${host === "::1" ? "[::1]" : host}:${server.addr.port}${path}`;
  return {
    uri,
    expect: (expected: string) => (state = expected, answer.promise),
    // Not awaited: a browser may hold a spare connection open for minutes.
    [Symbol.dispose]: () => void (server.unref(), server.shutdown()),
  };
}
