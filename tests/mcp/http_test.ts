import assert from "node:assert/strict";
import { createServer as createNodeServer } from "node:http";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer } from "../../fixtures/servers/official_sdk.ts";
import { freePort } from "../support/port.ts";
import { ROOT } from "../support/ptc.ts";
import { how, http, official, open, refusal, until } from "./support.ts";

const WRITE = { effect: "write" };
const SSE = { headers: { "content-type": "text/event-stream" } };
const reply = (id, result) => `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
const said = (id, text) => reply(id, `{"content":[{"type":"text","text":"${text}"}]}`);
const CATALOG = JSON.stringify({
  tools: ["get", "put"].map((name) => ({ name, inputSchema: { type: "object" } })),
});

/** Serves `handler` on loopback, and keeps what it was sent. */
function serve(handler) {
  const seen = [];
  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal };
  const server = Deno.serve(options, async (request) => {
    const body = await request.clone().text();
    const entry = { verb: request.method, headers: new Headers(request.headers), body };
    Object.defineProperty(entry, "signal", { get: () => request.signal });
    seen.push(Object.assign(entry, body ? JSON.parse(body) : {}));
    return handler(entry, request);
  });
  const url = `http://127.0.0.1:${server.addr.port}/mcp`;
  return { url, seen, [Symbol.asyncDispose]: () => (stop.abort(), server.finished) };
}

/** An older server with sessions. `onCall` answers tool calls and GETs. */
function legacy(onCall, onProbe = () => new Response("No session", { status: 400 })) {
  const sessions = new Set();
  const server = serve((entry) => {
    const { id, method, verb, headers } = entry;
    if (method === "ping" || method === "server/discover") return onProbe(entry);
    if (method === "initialize") {
      const session = crypto.randomUUID();
      sessions.add(session);
      const body = reply(id, '{"protocolVersion":"2025-06-18","capabilities":{}}');
      return new Response(body, { headers: { "mcp-session-id": session } });
    }
    if (!sessions.has(headers.get("mcp-session-id"))) return new Response(null, { status: 404 });
    if (verb === "DELETE") sessions.delete(headers.get("mcp-session-id"));
    if (method === "tools/list") return new Response(reply(id, CATALOG));
    if (method === "tools/call" || verb === "GET") return onCall(entry);
    return new Response(null, { status: 202 });
  });
  return { ...server, sessions };
}

const calls = (server) => server.seen.filter(({ method }) => method === "tools/call");

for (const [protocol, spoken] of [["auto", "2026-07-28"], ["2025-11-25", "2025-11-25"]]) {
  Deno.test(`a server on the official SDK answers over HTTP in ${spoken}`, async () => {
    const handler = createMcpHandler(createServer);
    await using remote = serve((_, request) => handler.fetch(request));
    await using server = await open(http(remote.url, { protocol }), ["add", "route"]);
    assert.equal(server.facts.protocol, `mcp-${spoken}`);
    assert.deepEqual(await server.value("add", { a: 1, b: 2 }), { sum: 3 });
    // The SDK refuses a call whose headers do not repeat this argument.
    for (const region of ["eu", " 世界\n", "=?base64?x?=", ""]) {
      assert.deepEqual(await server.value("route", { region }), { text: [region] });
    }
  });
}

Deno.test("server-everything answers over HTTP, also after a restart", async () => {
  const port = freePort();
  // It would listen on every interface.
  const code = `
    import { Server } from "node:net";
    const listen = Server.prototype.listen;
    Server.prototype.listen = function (port, ready) {
      return listen.call(this, Number(port), "127.0.0.1", ready);
    };
    await import("file://${
    official("everything").replace("index.js", "transports/streamableHttp.js")
  }");`;
  async function start() {
    const child = new Deno.Command(Deno.execPath(), {
      args: ["eval", code],
      cwd: ROOT,
      env: { PORT: `${port}` },
      stdout: "null",
      stderr: "null",
    }).spawn();
    const dial = () => Deno.connect({ hostname: "127.0.0.1", port });
    await until(() => dial().then((socket) => (socket.close(), true), () => false), "the server");
    return child;
  }
  await using first = await start();
  await using server = await open(http(`http://127.0.0.1:${port}/mcp`), ["get-sum"]);
  assert.match((await server.value("get-sum", { a: 2, b: 3 })).text[0], /5/);
  first.kill("SIGKILL");
  await first.status;
  assert.equal((await server.call("get-sum", { a: 2, b: 3 })).reason, "transport_error");
  await using _second = await start();
  assert.match((await server.value("get-sum", { a: 4, b: 3 })).text[0], /7/);
});

Deno.test("a session carries its id and revision, and is deleted on closing", async () => {
  await using remote = legacy(({ id, body }) => {
    return new Response(reply(id, `{"structuredContent":${/"arguments":(.*)\}\}/.exec(body)[1]}}`));
  });
  {
    await using server = await open(http(remote.url), ["get"]);
    const args = '{"id":-9223372036854775808,"float":1.0}';
    assert.equal((await server.call("get", args)).payload, args);
    assert.equal(calls(remote)[0].headers.get("mcp-protocol-version"), "2025-06-18");
    assert.equal(remote.sessions.size, 1);
  }
  assert.equal(remote.sessions.size, 0);
});

Deno.test("after a session expires a read is repeated, and a write is not", async () => {
  await using remote = legacy(({ id }) => new Response(said(id, "ok")));
  await using server = await open(http(remote.url), { get: {}, put: WRITE });
  remote.sessions.clear();
  assert.deepEqual(await server.value("get"), { text: ["ok"] });
  remote.sessions.clear();
  assert.equal(how(await server.call("put")), "session_expired answered final");
  assert.deepEqual(calls(remote).map(({ params }) => params.name), ["get", "get", "put"]);
  assert.deepEqual(await server.value("put"), { text: ["ok"] });
});

Deno.test("a 400 that blames the session in plain text opens a new one", async () => {
  const answers = [new Response("Bad Request: No valid session ID provided", { status: 400 })];
  await using server = legacy(({ id }) => answers.shift() ?? new Response(said(id, "again")));
  await using client = await open(http(server.url), ["get"]);
  assert.deepEqual(await client.value("get"), { text: ["again"] });
  assert.equal(server.sessions.size, 2);
});

Deno.test("an event stream may hold pings and notices, and is resumed if it ends early", async () => {
  await using remote = legacy(({ verb, headers }) => {
    if (verb === "GET") {
      const result = said(calls(remote)[0].id, headers.get("last-event-id"));
      return new Response(`data: ${result.replace(",", ",\r\ndata: ")}\r\n\r\n`, SSE);
    }
    const events = [
      ": keep-alive",
      'data: {"jsonrpc":"2.0","method":"notifications/progress","params":{}}',
      'data: {"jsonrpc":"2.0","id":"p","method":"ping"}',
      "id: seven\nretry: 10\ndata:",
    ];
    return new Response(events.map((event) => `${event}\n\n`).join(""), SSE);
  });
  await using server = await open(http(remote.url), { put: WRITE });
  assert.deepEqual(await server.value("put"), { text: ["seven"] });
  assert.deepEqual(remote.seen.find(({ id }) => id === "p").result, {});
  assert.equal(calls(remote).length, 1);
});

Deno.test("an endless body is cut off at the ceiling, as JSON or as an event", async () => {
  await using remote = legacy(({ params }) => {
    const chunk = new TextEncoder().encode(`data: ${"x".repeat(50_000)}`);
    const body = new ReadableStream({ pull: (controller) => controller.enqueue(chunk) });
    return new Response(body, params.arguments.events ? SSE : {});
  });
  const ceilings = { max_result_bytes: 2000 };
  await using server = await open(http(remote.url), ["get"], { ceilings });
  for (const events of [false, true]) {
    assert.equal((await server.call("get", { events })).reason, "result_too_large");
  }
});

Deno.test("a cancelled call is withdrawn from an older server", async () => {
  const cancel = new AbortController();
  const held = Promise.withResolvers();
  await using remote = legacy(() => (cancel.abort(), held.promise));
  {
    await using server = await open(http(remote.url), { put: WRITE });
    assert.equal(how(await server.call("put", {}, cancel.signal)), "mcp_timeout unknown final");
  }
  held.resolve(new Response());
  const notice = remote.seen.find(({ method }) => method === "notifications/cancelled");
  assert.equal(notice.params.requestId, calls(remote)[0].id);
});

Deno.test("a status says whether a write's outcome is known, and nothing is retried", async () => {
  await using remote = legacy(({ params }) => new Response("canary", params.arguments));
  await using server = await open(http(remote.url), { put: WRITE });
  const expected = {
    401: "authentication_failed answered final",
    403: "authentication_failed answered final",
    413: "invalid_request answered final",
    429: "rate_limited answered final",
    500: "transport_error unknown final",
    504: "transport_error unknown final",
    200: "invalid_result unknown final",
  };
  for (const [status, outcome] of Object.entries(expected)) {
    const result = await server.call("put", { status: Number(status) });
    assert.equal(how(result), outcome);
    assert.doesNotMatch(JSON.stringify(result), /canary/);
  }
  assert.equal(calls(remote).length, Object.keys(expected).length);
});

Deno.test("a write is sent once when a reused connection dies under it", async () => {
  let writes = 0;
  const remote = createNodeServer(async (request, response) => {
    const { id, method } = await new Response(ReadableStream.from(request)).json();
    if (method === "tools/call") return void (writes++, request.socket.destroy());
    response.end(
      reply(id, method === "tools/list" ? CATALOG : '{"supportedVersions":["2026-07-28"]}'),
    );
  });
  await new Promise((resolve) => remote.listen(0, "127.0.0.1", resolve));
  try {
    await using server = await open(http(`http://127.0.0.1:${remote.address().port}`), {
      put: WRITE,
    });
    assert.equal(how(await server.call("put")), "transport_error unknown final");
    assert.equal(writes, 1);
  } finally {
    remote.close();
  }
});

Deno.test("only an answer that an older server would give leads to initialize", async () => {
  for (const status of [200, 400, 404, 405, 500]) {
    await using remote = legacy(null, () => new Response("What?", { status }));
    await using server = await open(http(remote.url), ["get"]);
    assert.equal(server.facts.protocol, "mcp-2025-06-18");
  }
  const codes = {
    401: "authentication_rejected",
    403: "authentication_rejected",
    429: "provider_unavailable",
    503: "provider_unavailable",
  };
  for (const [status, code] of Object.entries(codes)) {
    await using remote = legacy(null, () => new Response(null, { status: Number(status) }));
    assert.equal((await refusal(http(remote.url), ["get"])).code, code);
    assert.equal(remote.seen.length, 1);
  }
});

Deno.test("a probe that is never answered leads to initialize, unless it is cut", async () => {
  const never = ({ signal }) =>
    new Promise((resolve) => signal.addEventListener("abort", () => resolve(new Response())));
  const unknown = (id) => Response.json({ jsonrpc: "2.0", id, error: { code: -32601 } });
  for (
    const onProbe of [
      () => new Response(null, SSE),
      () => new Response(new ReadableStream(), SSE),
      never,
      (entry) => entry.method === "ping" ? unknown(entry.id) : never(entry),
    ]
  ) {
    await using remote = legacy(null, onProbe);
    await using server = await open(http(remote.url), ["get"], { ceilings: { timeout_ms: 2000 } });
    assert.equal(server.facts.protocol, "mcp-2025-06-18");
  }
  let requests = 0;
  await using cutting = createNodeServer((_, response) => {
    requests++;
    response.writeHead(200, SSE.headers).write(":\n\n", () => response.destroy());
  });
  await new Promise((ready) => cutting.listen(0, "127.0.0.1", ready));
  const failure = await refusal(http(`http://127.0.0.1:${cutting.address().port}`), ["get"]);
  assert.deepEqual([failure.code, requests], ["provider_unavailable", 1]);
});

Deno.test("an older server that answers ping is sent no method that it lacks", async () => {
  await using remote = legacy(null, ({ id }) => new Response(reply(id, "{}")));
  await using _server = await open(http(remote.url), ["get"]);
  assert.deepEqual(
    remote.seen.map(({ method }) => method),
    ["ping", "initialize", "notifications/initialized", "tools/list"],
  );
});

Deno.test("a new server that was taken for an older one is still discovered", async () => {
  const results = {
    "server/discover": '{"supportedVersions":["2026-07-28"]}',
    "tools/list": CATALOG,
  };
  await using remote = serve(({ id, method }) =>
    results[method] ? new Response(reply(id, results[method])) : new Response(null, { status: 500 })
  );
  await using server = await open(http(remote.url), ["get"]);
  assert.equal(server.facts.protocol, "mcp-2026-07-28");
});

Deno.test("an empty cursor ends a catalog if it leads back, and otherwise is followed", async () => {
  const page = (name, nextCursor) => ({ tools: [{ name, inputSchema: {} }], nextCursor });
  for (
    const pages of [
      { first: page("get", "2"), 2: page("put", ""), "": page("get", "2") },
      { first: page("get", ""), "": page("put") },
    ]
  ) {
    await using remote = serve(({ id, params: { cursor = "first" } }) =>
      new Response(
        reply(id, JSON.stringify({ supportedVersions: ["2026-07-28"], ...pages[cursor] })),
      )
    );
    await using server = await open(http(remote.url), ["get", "put"]);
    assert.equal(server.description.capabilities.length, 2);
  }
});

Deno.test("each scheme puts its credential in its header", async () => {
  await using remote = legacy(null);
  const secrets = { token: "abc", pair: "zoë:pw", encoded: "dTpw" };
  for (
    const [use, header, value] of [
      [{ scheme: "bearer", binding: "token" }, "authorization", "Bearer abc"],
      [{ scheme: "basic", binding: "pair" }, "authorization", "Basic em/Dqzpwdw=="],
      [{ scheme: "basic", binding: "encoded" }, "authorization", "Basic dTpw"],
      [{ scheme: "api_key", binding: "token", header: "X-Key" }, "x-key", "abc"],
    ]
  ) {
    const server = await open(http(remote.url, { auth: [use] }), ["get"], { secrets });
    await server[Symbol.asyncDispose]();
    const sent = remote.seen.splice(0).map(({ headers }) => headers.get(header));
    assert.deepEqual(new Set(sent), new Set([value]));
  }
});

Deno.test("an unusable credential is refused before dialling", async () => {
  await using remote = legacy(null);
  const auth = [{ scheme: "bearer", binding: "key" }];
  const broken = await refusal(http(remote.url, { auth }), ["get"], { secrets: { key: "a\nb" } });
  assert.equal(broken.code, "authentication_rejected");
  assert.equal(remote.seen.length, 0);
});

Deno.test("a redirect is not followed", async () => {
  await using target = legacy(null);
  await using remote = serve(() => Response.redirect(target.url, 307));
  assert.match((await refusal(http(remote.url), ["get"])).terminal.detail, /redirect/);
  assert.equal(target.seen.length, 0);
});

Deno.test("a refused connection and a failed TLS handshake have their own codes", async () => {
  const refused = await refusal(http(`http://127.0.0.1:${freePort()}`), ["get"]);
  assert.equal(refused.code, "provider_endpoint_connection_refused");
  await using plain = legacy(null);
  const tls = await refusal(http(plain.url.replace("http:", "https:")), ["get"]);
  assert.equal(tls.code, "provider_endpoint_tls_failed");
});

function canUnshare() {
  try {
    return new Deno.Command("unshare", { args: ["-rn", "true"] }).outputSync().success;
  } catch {
    return false;
  }
}

Deno.test("a name that does not resolve has its own code", { ignore: !canUnshare() }, async () => {
  const code = `
    import { http, refusal } from "${import.meta.resolve("./support.ts")}";
    console.log((await refusal(http("https://mcp.invalid"), ["get"])).code);`;
  const args = ["-rn", Deno.execPath(), "eval", code];
  const env = { NO_PROXY: "*", no_proxy: "*" };
  const { stdout } = await new Deno.Command("unshare", { args, env, cwd: ROOT }).output();
  assert.equal(new TextDecoder().decode(stdout).trim(), "provider_endpoint_name_unresolved");
});
