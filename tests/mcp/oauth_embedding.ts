/** Run by oauth_embedding_test.ts, in a process that trusts the test certificate. */

import assert from "node:assert/strict";
import { memoryGrantStore, open } from "../../lib/mod.ts";
import {
  CALLBACK,
  consent,
  oauthProject,
  protectedServer,
  refusal,
  SECRET,
} from "../support/oauth.ts";

const CONFIDENTIAL = {
  client: {
    client_id: "web",
    token_endpoint_auth_method: "client_secret_basic",
    client_secret_binding: "secret",
    loopback_redirect: undefined,
    redirect_uris: [CALLBACK, "https://app.example/another"],
  },
};

function embedding(project, store = memoryGrantStore()) {
  project.write(".env", `CLIENT_SECRET="${SECRET}"`);
  return (oauth, envFile = project.path(".env")) =>
    open(project.path("ptc.json"), {
      hostConfig: project.path("ptc-host.json"),
      envFile,
      oauth: { principal: "ada", store, redirectUris: { docs: CALLBACK }, ...oauth },
    });
}

const authorize = ({ url }) => consent(url);
const failsWith = (code) => (error) => (assert.equal(error.diagnostic?.code, code, error), true);
async function call(app) {
  const [{ value, reason }] = (await app.run()).value;
  return value?.sum ?? reason;
}

Deno.test("a confidential client is authorized by its handler, once for each principal", async () => {
  await using world = await protectedServer();
  using project = oauthProject(world, CONFIDENTIAL);
  const start = embedding(project);
  assert.match((await project.login()).stderr, /embedding program/);
  await assert.rejects(start({ authorize, redirectUris: {} }), failsWith("authorization_required"));
  await assert.rejects(
    start({ authorize: () => "https://app.example/" }),
    failsWith("authorization_rejected"),
  );
  await using first = await start({ authorize });
  assert.equal(await call(first), 3);

  // The secret is not needed until a token is.
  project.write("empty.env", "");
  await using second = await start({ authorize: assert.fail }, project.path("empty.env"));
  assert.equal(await call(second), 3);
  await assert.rejects(start({ principal: "bob" }), failsWith("authorization_required"));

  world.onCall = () => (world.onCall = () => undefined, refusal(401));
  assert.deepEqual([await call(first), await call(first)], ["mcp_authorization_required", 3]);
  assert.equal(world.refreshes().length, 1);
  assert(!project.list().includes("state"));
});

Deno.test("a refusal that the store fails to take still holds, and fails closing", async () => {
  await using world = await protectedServer();
  using project = oauthProject(world, CONFIDENTIAL);
  const kept = memoryGrantStore();
  let broken = false;
  const store = {
    ...kept,
    set: (...args) => broken ? Promise.reject(new Error("full")) : kept.set(...args),
  };
  const start = embedding(project, store);
  const app = await start({ authorize });

  broken = true;
  world.onCall = () => refusal(403, 'Bearer error="insufficient_scope", scope="write"');
  assert.deepEqual([await call(app), await call(app)], [
    "transport_error",
    "mcp_authorization_required",
  ]);
  await assert.rejects(app.close(), failsWith("provider_cleanup_failed"));
  await assert.rejects(
    start({}),
    (error) => /scopes that the grant lacks/.test(error.diagnostic.terminal.detail),
  );
  assert.equal(world.calls.length, 1);

  broken = false;
  world.onCall = () => undefined;
  await using replacement = await start({ authorize });
  assert.equal(await call(replacement), 3);
  assert.equal(world.grants.at(-1).scope, "read write");
});
