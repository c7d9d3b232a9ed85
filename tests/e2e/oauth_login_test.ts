import assert from "node:assert/strict";
import { withEnvelope } from "../support/envelope.ts";
import {
  CERT,
  consent,
  oauthProject,
  outcomes,
  protectedServer,
  RUN,
  visit,
} from "../support/oauth.ts";
import { ROOT } from "../support/ptc.ts";

const scopeOf = ({ url }) => url.searchParams.get("scope");

Deno.test("one login serves later runs, until logout revokes it", async () => {
  await using world = await protectedServer();
  using app = oauthProject(world);
  const before = await app.run();
  assert.match(before.stderr, /authorization_required[^]*ptc auth login docs/);
  assert.deepEqual([before.code, world.requests], [4, 0]);

  const login = await app.login();
  assert.equal(login.code, 0, login.stderr);
  assert.equal(scopeOf(login), "offline_access read");
  assert.equal(login.url.searchParams.get("resource"), world.endpoint);
  const mode = (name) => Deno.statSync(app.path(name)).mode & 0o777;
  assert.deepEqual([mode("state/ptc/oauth"), mode(app.grantFile())], [0o700, 0o600]);
  const [file, stored] = [app.grantFile(), app.read(app.grantFile())];
  assert.equal(JSON.parse(stored).version, 1);

  assert.deepEqual(outcomes(await app.run()), [3]);
  const doctor = await app.command(["doctor", ...RUN.slice(1), "--connect"]);
  assert.equal(JSON.parse(doctor.stdout).readiness, "ready");
  const status = await withEnvelope(app, ["auth", "status", "docs"], { env: app.env });
  assert.deepEqual([status.envelope.result.state, status.envelope.result.scopes], ["valid", [
    "read",
  ]]);
  const [{ access_token, refresh_token }] = world.grants;
  const shown = JSON.stringify([login, doctor, status]);
  assert(!shown.includes(access_token) && !shown.includes(refresh_token));

  assert.equal(JSON.parse((await app.command(["auth", "logout", "docs"])).stdout).revoked, true);
  assert.equal(await app.state(), "absent");
  // A copy of the file is now worth nothing.
  Deno.writeTextFileSync(app.path(file), stored, { mode: 0o600 });
  app.expire();
  assert.match((await app.run()).stderr, /authorization_required[^]*invalid_grant/);
  assert.equal(await app.state(), "rejected");
});

Deno.test("--authorize-mcp serves one run and stores nothing", async () => {
  await using world = await protectedServer();
  using app = oauthProject(world);
  const files = app.list();
  assert.deepEqual(outcomes(await app.interactive([...RUN, "--authorize-mcp", "docs"])), [3]);
  assert.deepEqual(app.list(), files);
  assert.match((await app.run()).stderr, /authorization_required/);
  assert.match(
    (await app.run(["--authorize-mcp", "other"])).stderr,
    /authorization_target_unknown/,
  );
  const stopped = await app.interactive(
    [...RUN, "--authorize-mcp", "docs"],
    (_, child) => child.kill("SIGINT"),
  );
  assert.match(stopped.stderr, /run_interrupted/);
});

Deno.test("a grant is bound to its declaration, its version and its owner", async () => {
  await using world = await protectedServer();
  using app = oauthProject(world);
  await app.login();
  for (
    const change of [
      { issuer: `${world.issuer}/other` },
      { client: { client_id: "other" } },
      { scope_ceiling: ["read"] },
      { installation_id: "other" },
    ]
  ) {
    app.declare(change);
    assert.equal(await app.state(), "absent");
  }
  app.declare({});
  Deno.chmodSync(app.path(app.grantFile()), 0o644);
  assert.match((await app.run()).stderr, /chmod 600/);
  Deno.chmodSync(app.path(app.grantFile()), 0o600);
  app.write(app.grantFile(), { version: 2 });
  assert.match((await app.run()).stderr, /later version/);
  app.write(app.grantFile(), '{"version":1,"gra');
  assert.match((await app.run()).stderr, /damaged[^]*auth login/);
  await app.login();
  assert.deepEqual(outcomes(await app.run()), [3]);
});

Deno.test("a grant stored in version 1 is found and opens", async () => {
  using app = oauthProject({ issuer: "https://127.0.0.1:1", endpoint: "https://127.0.0.1:2/mcp" });
  const samples = `${ROOT}/fixtures/grants`;
  for (const { name } of Deno.readDirSync(samples)) {
    app.write(`state/ptc/oauth/${name}`, Deno.readTextFileSync(`${samples}/${name}`));
  }
  Deno.chmodSync(app.path(app.grantFile()), 0o600);
  const { code, stdout, stderr } = await app.command(["auth", "status", "docs"]);
  assert.equal(code, 0, stderr);
  assert.deepEqual(JSON.parse(stdout), {
    alias: "docs",
    state: "renewable",
    scopes: ["read"],
    required_scopes: [],
    expires_at: "2026-01-01T01:00:00.000Z",
    refresh_token: true,
  });
});

Deno.test("only the exact callback counts", async () => {
  await using world = await protectedServer();
  using app = oauthProject(world);
  const strays = await app.login(async (url) => {
    const callback = await consent(url);
    for (
      const stray of [
        callback.href.replace("state=", "state=x"),
        callback.href.replace("/callback", "/other"),
      ]
    ) {
      assert.equal(await visit(stray), 400);
    }
    assert.equal(await visit(callback), 200);
  });
  assert.equal(strays.code, 0, strays.stderr);
  const mixedUp = await app.login(async (url) =>
    visit((await consent(url)).href.replace("iss=", "iss=x"))
  );
  assert.match(mixedUp.stderr, /authorization_rejected[^]*"iss"/);
  world.consents = false;
  assert.match((await app.login()).stderr, /access_denied/);
  app.declare({ authorization_timeout_ms: 50 });
  assert.match((await app.login(() => {})).stderr, /authorization_timeout_ms \(50\)/);
  assert.equal(world.grants.length, 1);
});

Deno.test("scopes come from the challenge, then the metadata, within the ceiling", async () => {
  await using world = await protectedServer();
  using app = oauthProject(world, { refresh_access: "none" });
  world.resourceMetadata = { scopes_supported: ["admin", "read", "write"] };
  assert.equal(scopeOf(await app.login()), "read write");
  world.challenge = ', scope="write"';
  const login = await app.login();
  assert.deepEqual([scopeOf(login), JSON.parse(login.stdout).refresh_token], ["write", false]);
  app.expire();
  assert.match((await app.run()).stderr, /authorization_required[^]*has expired/);
});

Deno.test("what the host has not pinned, or ptc cannot honour, stops before the user is asked", async (test) => {
  await using world = await protectedServer();
  const elsewhere = world.issuer.replace("127.0.0.1", "localhost");
  const cases = [
    [{ challenge: ', scope="read admin"' }, /beyond the ceiling: admin/],
    [{ resourceMetadata: { scopes_supported: ["admin"] } }, /beyond the ceiling: admin/],
    [{}, /default_scopes/, { default_scopes: [] }],
    [{ resourceMetadata: { resource: `${world.endpoint}/other` } }, /another resource/],
    [{ resourceMetadata: { authorization_servers: [elsewhere] } }, /pinned issuer/],
    [{ resourceMetadata: { signed_metadata: "a.b.c" } }, /is signed/],
    [{ resourceMetadata: { dpop_bound_access_tokens_required: true } }, /DPoP/],
    [{ serverMetadata: { issuer: elsewhere } }, /another issuer/],
    [{ serverMetadata: { require_pushed_authorization_requests: true } }, /pushed/],
    [{ serverMetadata: { code_challenge_methods_supported: ["plain"] } }, /S256/],
    [
      { serverMetadata: { token_endpoint: `${elsewhere}/token` } },
      /network\.private_network_origins/,
    ],
  ];
  for (const [published, expected, declared] of cases) {
    await test.step(String(expected), async () => {
      Object.assign(world, { challenge: "", resourceMetadata: {}, serverMetadata: {} }, published);
      using app = oauthProject(world, declared);
      const { code, stderr, url } = await app.login((_, child) => child.kill());
      assert.match(stderr, expected);
      assert.deepEqual([code, url], [4, undefined]);
    });
  }
});

Deno.test("a client may be known by its metadata document", async () => {
  await using world = await protectedServer();
  const client = {
    registration: "client_id_metadata_document",
    client_id: world.clientUrl,
    grant_types: undefined,
  };
  using app = oauthProject(world, { client });
  const login = await app.login();
  assert.equal(login.code, 0, login.stderr);
  app.expire();
  assert.deepEqual(outcomes(await app.run()), [3]);
  world.clientMetadata = { dpop_bound_access_tokens: true };
  assert.match((await app.login()).stderr, /client's metadata requires DPoP/);
  world.serverMetadata = { client_id_metadata_document_supported: false };
  assert.match((await app.login()).stderr, /does not take client ID metadata/);
});

Deno.test("the system's certificates are trusted, and loopback bypasses HTTPS_PROXY", async () => {
  await using world = await protectedServer();
  using app = oauthProject(world);
  await app.login();
  const { XDG_STATE_HOME } = app.env;
  const run = (env) => app.ptc(RUN, { env: { XDG_STATE_HOME, DENO_NO_UPDATE_CHECK: "1", ...env } });
  assert.match((await run({})).stderr, /provider_endpoint_tls_failed/);

  const proxied = [];
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    proxied.push(url);
    return new Response(null, { status: 502 });
  });
  const HTTPS_PROXY = `http://127.0.0.1:${proxy.addr.port}`;
  app.expire();
  const env = {
    SSL_CERT_FILE: CERT,
    HTTPS_PROXY,
    https_proxy: HTTPS_PROXY,
    NO_PROXY: "",
    no_proxy: "",
  };
  assert.deepEqual(outcomes(await run(env)), [3]);
  assert.deepEqual([proxied, world.refreshes().length], [[], 1]);
});
