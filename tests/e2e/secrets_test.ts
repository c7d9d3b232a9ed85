import assert from "node:assert/strict";
import { join } from "node:path";
import { withEnvelope } from "../support/envelope.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, folder, ROOT } from "../support/ptc.ts";

const MARKER = "mk7Zq9Xw2Lp4Vt8Rb3Nc6Hd1";
const SECRET = `sk-${MARKER}`;
const HOSTED = ["ptc.json", "--host-config", "host.json", "--verbose"];
const RUN = ["run", ...HOSTED, "--trace-dir", "traces"];
const DOCTOR = ["doctor", ...HOSTED, "--connect", "--show-model-selectors"];
const installation_revision = "v1";

/** Runs a command that must fail, and looks for the marker in all that it leaves. */
async function failsDiscreetly(files, command = RUN, env = {}) {
  using app = folder({ ...files, "traces/": "" });
  const { code, stdout, stderr, text, envelope } = await withEnvelope(app, command, { env });
  const traces = app.list("traces").map((name) => app.read(`traces/${name}`));
  const everything = [stdout, stderr, text, ...traces].join("\n");
  assert(code >= 3 && code < 70, everything);
  // Half of it would be a leak too.
  for (const part of [MARKER.slice(0, 12), MARKER.slice(12)]) {
    assert(!everything.toLowerCase().includes(part.toLowerCase()), stdout + stderr + text);
  }
  return { code: envelope.error.code, stderr, traces };
}

function modelApp(model, credential = { literal: SECRET }) {
  const body = '(fail (tool/llm-request {"messages" [{"role" "user" "content" "hi"}]}))';
  const installation = { source: "llm", installation_revision, credential: "key", ...model };
  return {
    ...application(body, { providers: { workflow: [{ name: "model" }] } }),
    "host.json": { credentials: { key: credential }, install: { model: installation } },
  };
}

function serverApp(transport, credential = { literal: SECRET }) {
  const body =
    `(fail (:value (tool/kernel-eval {"mission" "default" "source" "(fail (tool/work {}))"})))`;
  const tools = { work: { as: "work", effect: "read", error_feedback: "bounded" } };
  return {
    ...application(body, {
      providers: { mission: [{ name: "server" }] },
      missions: { default: { providers: ["server"] } },
    }),
    "host.json": {
      credentials: { key: credential },
      install: { server: { source: "mcp", installation_revision, transport, tools } },
    },
  };
}

const indiscreet = (fault) => ({
  type: "stdio",
  command: Deno.execPath(),
  args: ["run", "-A", "--no-config", join(ROOT, "fixtures/servers/indiscreet.ts"), fault],
  env: { TOKEN: { binding: "key" } },
});

Deno.test("a secret in a bad host document is not repeated", async () => {
  await using listener = startModelServer([]);
  const endpoint = listener.url.replace("http:", "https:");
  const { "host.json": good, ...files } = serverApp({ type: "stdio", command: "absent" });
  const { server } = good.install;
  const text = JSON.stringify(good);
  const transport = (value) => ({ ...good, install: { server: { ...server, transport: value } } });
  const http = (more) => transport({ type: "streamable_http", endpoint, ...more });
  const documents = [
    text.replace(`"${SECRET}"`, SECRET),
    text.slice(0, text.indexOf(SECRET) + SECRET.length),
    text.replace(SECRET, `${SECRET}\\q`),
    text.replace('"key":', `"${SECRET}":1,"${SECRET}":2,"key":`),
    { ...good, [SECRET]: 1 },
    { ...good, credentials: { key: SECRET } },
    { ...good, credentials: { key: { env: SECRET } } },
    { ...good, credentials: { [SECRET]: { literal: "x" } } },
    { ...good, install: { server: { ...server, source: SECRET } } },
    { ...good, limits: { run_duration_ms: SECRET } },
    transport({ ...server.transport, env: { TOKEN: SECRET } }),
    transport({ ...server.transport, env: { TOKEN: { binding: SECRET.toLowerCase() } } }),
    transport({ ...server.transport, args: ["--token", SECRET] }),
    http({ endpoint: endpoint.replace("//", `//me:${SECRET}@`) }),
    http({ auth: [{ scheme: "api_key", binding: "key", header: `X-Key: ${SECRET}` }] }),
  ];
  await Promise.all(documents.map((host) => failsDiscreetly({ ...files, "host.json": host })));
});

Deno.test("a secret in a model's address or credential field is not repeated", async () => {
  await using server = startModelServer([]);
  const models = [
    { model: SECRET },
    { model: `openai-compat:${server.url.replace("//", `//me:${SECRET}@`)}|m` },
    { model: `openai-compat:${SECRET}` },
    { model: "ollama:m", base_url: `${server.origin}/${SECRET}?key=${SECRET}` },
    { model: server.selector, credential: SECRET },
  ];
  await Promise.all(models.map((model) => failsDiscreetly(modelApp(model), DOCTOR)));
});

Deno.test("a credential that cannot be used is not repeated", async () => {
  await using server = startModelServer([]);
  const model = { model: "ollama:m", base_url: server.origin };
  const two = `${SECRET}\n${SECRET}`;
  const envFile = [...RUN, "--env-file", "key"];
  await Promise.all([
    failsDiscreetly(modelApp(model, { literal: two })),
    failsDiscreetly(modelApp(model, { env: "KEY" }), RUN, { KEY: two }),
    failsDiscreetly(modelApp(model, { env: MARKER })),
    failsDiscreetly(modelApp(model, { file: SECRET })),
    failsDiscreetly({ ...modelApp(model, { file: "key" }), key: `${SECRET}\0` }),
    failsDiscreetly({ ...modelApp(model, { file: "key" }), key: SECRET.repeat(3000) }),
    failsDiscreetly({ ...modelApp(model, { env: "KEY" }), key: `KEY="${two}"` }, envFile),
    failsDiscreetly({ ...modelApp(model, { env: "KEY" }), key: `${SECRET}\nKEY=` }, envFile),
    ...["amazon_bedrock:m", "google_vertex:m"].map((route) =>
      failsDiscreetly(
        modelApp({ ...model, model: route }, { literal: `{"private_key": ${SECRET}` }),
      )
    ),
  ]);
});

Deno.test("a server that repeats its credential is masked, whatever the source", async () => {
  const files = (credential) => serverApp(indiscreet("exit"), credential);
  const results = await Promise.all([
    failsDiscreetly(files({ literal: `${SECRET}\n"${SECRET}` }), DOCTOR),
    failsDiscreetly(files({ env: "KEY" }), RUN, { KEY: SECRET }),
    failsDiscreetly({ ...files({ file: "key" }), key: `${SECRET}\n` }),
    failsDiscreetly({ ...files({ env: "KEY" }), e: `KEY=${SECRET}` }, [...RUN, "--env-file", "e"]),
  ]);
  for (const { stderr } of results) assert.match(stderr, /starting with \[masked\]/);
});

Deno.test("no failure of a stdio server passes its credential on", async () => {
  for (const fault of ["handshake", "revision", "tools/list", "catalog"]) {
    assert.match((await failsDiscreetly(serverApp(indiscreet(fault)))).code, /^provider_/);
  }
  for (const fault of ["tools/call", "crash", "garbage", "tool"]) {
    const { traces } = await failsDiscreetly(serverApp(indiscreet(fault)));
    assert.match(traces[0], /"capability-stopped"/);
  }
});

Deno.test("no failure of a model passes its credential on", async () => {
  const message = `Incorrect API key provided: ${SECRET}`;
  const answers = [
    ...[200, 400, 401, 429, 500].map((status) => () => ({
      status,
      body: { error: { message, code: SECRET, type: SECRET } },
    })),
    () => new Response(`<html>${"x".repeat(280)}${message}`, { status: 502 }),
    () => new Response(message),
    () => new Response(null, { status: 307, headers: { location: `/?key=${SECRET}` } }),
  ];
  await Promise.all(answers.map(async (answer) => {
    await using model = startModelServer([answer, answer]);
    await failsDiscreetly(modelApp({ model: model.selector }));
    await failsDiscreetly(modelApp({ model: model.selector }), DOCTOR);
    assert.equal(model.requests[1].headers.get("authorization"), `Bearer ${SECRET}`);
  }));
});

Deno.test("no failure of an HTTP server passes on a secret in its address", async () => {
  await Promise.all([200, 307, 401, 404, 500].map(async (status) => {
    const echo = () =>
      new Response(`no route ${SECRET}`, { status, headers: { location: SECRET } });
    await using server = startModelServer(Array(4).fill(echo));
    const endpoint = `${server.origin}/${SECRET}?key=${SECRET}`;
    const transport = { type: "streamable_http", endpoint, allow_insecure_loopback: true };
    await failsDiscreetly(serverApp(transport));
    assert(server.requests.length > 0);
  }));
});

Deno.test("no failure of an HTTPS server passes on the headers that it was sent", async () => {
  const pem = (kind) => join(ROOT, `fixtures/servers/loopback_test.${kind}`);
  const [cert, key] = ["crt", "key"].map((kind) => Deno.readTextFileSync(pem(kind)));
  const results = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "work", inputSchema: { type: "object" } }] },
  };
  const pair = `me:${SECRET}`;
  const auth = [{ scheme: "basic", binding: "key" }, {
    scheme: "api_key",
    binding: "key",
    header: "X-Key",
  }];
  const faults = ["server/discover", "tools/call"].flatMap((at) =>
    [200, 401, 500].map((s) => [at, s])
  );
  await Promise.all(faults.map(async ([failing, status]) => {
    let said = "";
    const options = { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} };
    await using server = Deno.serve(options, async (request) => {
      const { id, method } = await request.json();
      if (failing === "tools/call" && method in results) {
        return Response.json({ jsonrpc: "2.0", id, result: results[method] });
      }
      said = `${request.headers.get("x-key")} ${request.headers.get("authorization")}`;
      const headers = { "www-authenticate": `Bearer error_description="${said}"` };
      const error = { code: -32000, message: said };
      return Response.json({ jsonrpc: "2.0", id, error }, { status, headers });
    });
    const endpoint = `https://127.0.0.1:${server.addr.port}/mcp`;
    const files = serverApp({ type: "streamable_http", endpoint, auth }, { literal: pair });
    const { stderr } = await failsDiscreetly(files, RUN, { DENO_CERT: pem("crt") });
    assert.equal(said, `${pair} Basic ${btoa(pair)}`, stderr);
    assert(!stderr.includes(btoa(pair)), stderr);
  }));
});
