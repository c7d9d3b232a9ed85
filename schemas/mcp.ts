/** The keys of an `mcp` installation. */

import * as z from "zod/mini";
import { oauthSchema } from "./oauth.ts";
import {
  doc,
  integer,
  list,
  map,
  matching,
  name,
  optional,
  preset,
  rule,
  section,
  settings,
  sha256,
  text,
} from "./parts.ts";

/** A portable environment variable name. */
export const VARIABLE = /^[A-Za-z_][A-Za-z0-9_]*$/;
/** A tool's name at its server. */
// deno-lint-ignore no-control-regex
export const UPSTREAM_NAME = /^[^\s\x00-\x1f\x7f-\x9f]{1,128}$/u;

function transport() {
  const protocol = preset(
    "The MCP revision to speak; auto negotiates one.",
    z.enum(["auto", "2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]),
    "auto",
  );
  const binding = doc("The name of a credential.", name());
  const variable = doc(
    'Declare the value under "credentials", and write {"binding": ITS_NAME} here.',
    z.strictObject({ binding }),
  );
  const auth = () =>
    z.discriminatedUnion("scheme", [
      z.strictObject({ scheme: z.enum(["bearer", "basic"]), binding }),
      z.strictObject({
        scheme: z.literal("api_key"),
        binding,
        header: doc("The header that carries the key.", text(256)),
      }),
    ]);
  return z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("stdio"),
      protocol,
      command: doc("The executable: a name on PATH, or a path. No shell is involved.", text(4096)),
      args: preset("Its arguments, passed as written.", list(text(131_072), 256), []),
      cwd: preset("Its working folder, relative to the host document.", text(4096), "."),
      env: preset(
        'Variables that receive credentials, each as {"binding": CREDENTIAL}.',
        map(VARIABLE, variable, 0, 249),
        {},
      ),
      inherit_environment: preset(
        "Pass on HOME, LOGNAME, PATH, SHELL, TERM and USER.",
        z.boolean(),
        true,
      ),
      start_timeout_ms: preset("How long to wait for the first answer.", integer(1, 60_000), 5000),
      grace_ms: preset(
        "How long the server has to exit before it is killed.",
        integer(1, 5000),
        250,
      ),
      stderr_bytes: preset("How much of its stderr is kept.", integer(0, 1_048_576), 65_536),
    }),
    z.strictObject({
      type: z.literal("streamable_http"),
      protocol,
      endpoint: doc("The server's https URL.", text(4096)),
      allow_insecure_loopback: preset(
        "Allow plain http to 127.0.0.1 or [::1], without credentials.",
        z.boolean(),
        false,
      ),
      auth: preset("Credentials sent with every request.", list(z.lazy(auth), 8), []),
      oauth: section("Authorize with OAuth in place of auth.", oauthSchema),
    }).check(
      rule<{ auth: unknown[]; oauth?: unknown }>(
        "not",
        "must not have both auth and oauth",
        (http) => !http.oauth || http.auth.length === 0,
      ),
    ),
  ]);
}

function tool() {
  return z.strictObject({
    as: doc("The public name, which programs call as tool/NAME.", name()),
    effect: doc(
      "Whether a call changes anything. A write is never repeated.",
      z.enum(["read", "write"]),
    ),
    description: optional("What the model is told about the tool.", text(4096)),
    model_visible: preset("List the tool in the model's prompt.", z.boolean(), false),
    error_feedback: preset(
      "With bounded, programs see up to 1,024 bytes of the server's error text.",
      z.enum(["closed", "bounded"]),
      "closed",
    ),
    pin: section("The digest that the tool's upstream definition must have.", sha256),
  });
}

export function mcpKeys() {
  return {
    transport: doc("How the server is reached.", z.lazy(transport)),
    tools: doc(
      "The tools that exist, by the server's own names.",
      z.lazy(() => map(UPSTREAM_NAME, tool(), 1, 128)),
    ),
    snapshot_identity: section(
      "A read tool that reports a digest of the served content.",
      () =>
        z.strictObject({
          tool: doc("Its upstream name. It is called with no arguments.", matching(UPSTREAM_NAME)),
          field: doc("The field of its result that holds the digest.", name()),
        }),
    ),
    ceilings: settings("The most that a manifest may ask for.", () =>
      z.strictObject({
        timeout_ms: preset("One call.", integer(1, 300_000), 5000),
        max_catalog_tools: preset("Tools that the server may list.", integer(1, 4096), 128),
        max_result_bytes: preset("One result.", integer(1, 1_048_576), 1_000_000),
      })),
  };
}
