/** The `oauth` block of a streamable HTTP transport. */

import * as z from "zod/mini";
import { doc, integer, name, optional, preset, rule, set, settings, text } from "./parts.ts";

function client() {
  const client_id = doc("The client's id; for a metadata document, its https URL.", text(2048));
  const registered = {
    registration: z.literal("pre_registered"),
    client_id,
    grant_types: doc(
      "The grants that the client is registered for.",
      set(z.enum(["authorization_code", "refresh_token"]), 1, 2).check(
        rule<string[]>(
          "contains",
          'must include "authorization_code"',
          (all) => all.includes("authorization_code"),
        ),
      ),
    ),
  };
  const published = { registration: z.literal("client_id_metadata_document"), client_id };
  const noSecret = { token_endpoint_auth_method: z.literal("none") };
  const secret = {
    token_endpoint_auth_method: z.literal("client_secret_basic"),
    client_secret_binding: doc("The credential that holds the client secret.", name()),
  };
  const loopback_redirect = doc(
    "A callback on this machine; the system chooses the port.",
    z.strictObject({ host: z.enum(["127.0.0.1", "::1"]), path: text(1024) }),
  );
  const redirect_uris = doc("The https callbacks of an embedding program.", set(text(4096), 1, 16));
  return z.union([
    z.strictObject({ ...registered, ...noSecret, loopback_redirect }),
    z.strictObject({ ...registered, ...noSecret, redirect_uris }),
    z.strictObject({ ...registered, ...secret, redirect_uris }),
    z.strictObject({ ...published, ...noSecret, loopback_redirect }),
    z.strictObject({ ...published, ...noSecret, redirect_uris }),
  ]);
}

export function oauthSchema() {
  const scopes = () => set(text(256), 0, 64);
  const origins = () => set(text(4096), 0, 32);
  return z.strictObject({
    installation_id: doc("Names the account that a grant belongs to.", text(256)),
    issuer: doc("The one authorization server to trust, as an https URL.", text(4096)),
    resource: optional("What tokens are for. It must be the endpoint.", text(4096)),
    scope_ceiling: doc("Every scope that may ever be requested.", scopes()),
    default_scopes: preset("Scopes to request when the server names none.", scopes(), []),
    refresh_access: preset(
      "Whether to use refresh tokens.",
      z.enum(["none", "when_supported"]),
      "none",
    ),
    authorization_timeout_ms: preset(
      "How long to wait for the user.",
      integer(1, 900_000),
      300_000,
    ),
    unknown_expiry_ttl_ms: preset(
      "The life of a token that states none.",
      integer(1, 86_400_000),
      300_000,
    ),
    network: settings(
      "Where OAuth traffic may go besides the endpoint and the issuer.",
      () =>
        z.strictObject({
          additional_origins: preset("Further https origins.", origins(), []),
          private_network_origins: preset(
            "Origins that may be on a private network.",
            origins(),
            [],
          ),
        }),
    ),
    client: doc(
      "The client, with one of loopback_redirect and redirect_uris. A secret needs redirect_uris.",
      client(),
    ),
  });
}
