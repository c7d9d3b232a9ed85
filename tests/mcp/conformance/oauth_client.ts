/**
 * The client that the suite's auth scenarios drive. The suite speaks plain http, which no host
 * document allows, so this builds the selection itself. It also does the part of the operator (find
 * the issuer, register a client) and of the user (consent, and log in again when told to).
 */

import { effectiveLimits } from "../../../lib/config/limits.ts";
import { memoryGrantStore } from "../../../lib/host/oauth/options.ts";
import { Providers } from "../../../lib/host/providers.ts";
import { connect } from "../../../lib/host/workers/rpc.ts";
import { http } from "../support.ts";

const [endpoint] = Deno.args;
const scenario = Deno.env.get("MCP_CONFORMANCE_SCENARIO");
const given = JSON.parse(Deno.env.get("MCP_CONFORMANCE_CONTEXT") ?? "{}");

async function published(base, paths) {
  for (const path of paths) {
    const response = await fetch(new URL(path, base));
    if (response.ok) return response.json();
  }
}

const { authorization_servers: [issuer] } = await published(endpoint, [
  "/.well-known/oauth-protected-resource/mcp",
  "/custom/metadata/location.json",
]) ?? { authorization_servers: [new URL(endpoint).origin] };

async function register() {
  if (scenario === "auth/basic-cimd") {
    const client_id = "https://conformance-test.local/client-metadata.json";
    return { registration: "client_id_metadata_document", client_id };
  }
  if (given.client_id) return given;
  if (scenario === "auth/metadata-issuer-mismatch") return { client_id: "registered-earlier" };
  const grant_types = ["authorization_code", "refresh_token"];
  const response = await fetch(
    `${issuer}${scenario.includes("backcompat") ? "/oauth" : ""}/register`,
    {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ application_type: "native", grant_types }),
    },
  );
  return response.json();
}

const { client_id, client_secret, registration = "pre_registered" } = await register();
const confidential = /auth-basic|pre-registration/.test(scenario);
const oauth = {
  installation_id: "conformance",
  issuer,
  resource: endpoint,
  scope_ceiling: [
    "mcp:admin",
    "mcp:basic",
    "mcp:profile",
    "mcp:read",
    "mcp:write",
    "offline_access",
    "default",
  ],
  default_scopes: ["default"],
  refresh_access: "when_supported",
  authorization_timeout_ms: 10_000,
  unknown_expiry_ttl_ms: 60_000,
  network: { additional_origins: [], private_network_origins: [] },
  client: {
    registration,
    client_id,
    grant_types: ["authorization_code", "refresh_token"],
    loopback_redirect: { host: "127.0.0.1", path: "/callback" },
    ...confidential && { client_secret_binding: "secret" },
  },
};
const ceilings = { timeout_ms: 10_000, max_catalog_tools: 128, max_result_bytes: 1000 };
const selection = {
  alias: "srv",
  source: "mcp",
  installation: {
    source: "mcp",
    transport: http(endpoint, { oauth }),
    tools: { "test-tool": { as: "test", effect: "write", error_feedback: "closed" } },
    ceilings,
  },
  config: { allow: ["test"], model_visible: [], ...ceilings },
  credentials: { secret: { literal: client_secret } },
};
const plan = { hostDir: Deno.cwd(), application: { limits: effectiveLimits(), digests: null } };
const options = {
  principal: "",
  store: memoryGrantStore(),
  authorize: async ({ url }) => void await (await fetch(url)).text(),
};

async function run() {
  const providers = new Providers(plan, [selection], () => {});
  try {
    await providers.check();
    await providers.authorize(() => options);
    const deadline = Date.now() + 10_000;
    await providers.acquire(deadline);
    const call = { runId: "run", callId: 1, alias: "srv", name: "test", payload: "{}", deadline };
    return await connect(providers.openPort(), {}).call("call", call);
  } catch (error) {
    return error.diagnostic ?? Promise.reject(error);
  } finally {
    await providers.close();
  }
}

let outcome = await run();
if (/authorization_required/.test(outcome.reason ?? outcome.code)) outcome = await run();
console.error(outcome);
Deno.exit(outcome.ok ? 0 : 1);
