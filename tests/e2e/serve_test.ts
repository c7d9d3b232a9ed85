import assert from "node:assert/strict";
import { request as rawRequest } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { asking, project, serve, SPIN, until, withTools } from "../serve/support.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, finished, folder, PTC, spawnPtc } from "../support/ptc.ts";

const HOST = ["--host-config", "host.json"];
const INFO = { name: "test", version: "1" };
const STREAM = { accept: "text/event-stream" };
const MCP = { accept: "application/json, text/event-stream", "content-type": "application/json" };

const counter = {
  ...application(`(if (neg? (:n input)) (fail "hidden reason") {:next (inc (:n input))})`, {
    input: { value: { n: 0 } },
    contracts: { input_schema: { path: "in.json" }, result_schema: { path: "out.json" } },
  }),
  "in.json": {
    description: "Adds one.",
    type: "object",
    properties: { n: { type: "integer" } },
    required: ["n"],
  },
  "out.json": { type: "object", properties: { next: { type: "integer" } } },
};

const toolCall = (name, args) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

Deno.test("a run is answered with its envelope and a status for how it ended", async (t) => {
  using files = folder({ ...counter, ...project("trace") });
  await using server = await serve(files.dir, ["count=.", "other=ptc.json"]);

  await t.step("200, with exact integers and a trace", async () => {
    const { status, text, body } = await server.run("count", '\ufeff{"n":9007199254740993}');
    assert.equal(status, 200);
    assert(text.endsWith('"value":{"next":9007199254740994}}}'));
    assert.deepEqual(files.list(".ptc/traces"), [`${body.run_ref}.jsonl`]);
  });
  await t.step("400, 404, 405 and 422", async () => {
    for (
      const [name, input, status, code] of [
        ["count", "", 400, "invalid_json"],
        ["count", "[]", 400, "input_invalid"],
        ["count", '{"n":1,"n":2}', 400, "duplicate_property"],
        ["count", '{"n":"1"}', 400, "input_contract_failed"],
        ["constructor", "{}", 404, "application_unknown"],
        ["other", '{"n":-1}', 422, "explicit_failure"],
      ]
    ) {
      const answer = await server.run(name, input);
      assert.deepEqual([answer.status, answer.body.error.code], [status, code]);
      assert.doesNotMatch(answer.text, /hidden reason/);
    }
    assert.equal((await server.run("count", {}, { method: "PUT" })).status, 405);
  });
  await t.step("events, then the envelope", async () => {
    const { text } = await server.run("count", { n: 1 }, { headers: STREAM });
    const events = [...text.matchAll(/^event: (\w+)\ndata: (.*)$/gm)];
    assert.deepEqual(events.map(([, name]) => name), [...Array(4).fill("trace"), "envelope"]);
    assert.equal(JSON.parse(events[0][2]).type, "run-started");
    assert.deepEqual(JSON.parse(events[4][2]).result.value, { next: 2 });
    assert.equal((await server.run("count", "[]", { headers: STREAM })).status, 400);
  });
  await t.step("metrics and OpenAPI", async () => {
    const metrics = await server.metrics();
    assert.match(metrics, /^ptc_runs_total\{application="count",outcome="ok"\} 2$/m);
    assert.match(metrics, /^ptc_run_duration_seconds_bucket\{application="other",le="\+Inf"\} 1$/m);
    const { post } = (await (await server.request("/openapi.json")).json()).paths["/runs/count"];
    const schema = ({ content }) => content["application/json"].schema;
    const closed = (name) => ({ ...counter[name], additionalProperties: false });
    assert.deepEqual(schema(post.requestBody), closed("in.json"));
    assert.deepEqual(
      schema(post.responses[200]).properties.result.properties.value,
      closed("out.json"),
    );
  });
  const { code, stderr } = await server.stop();
  assert.equal(code, 0);
  assert.match(stderr, /^other cmd-\w+ error: execution\/explicit_failure.*hidden reason/s);
});

Deno.test("token, Host, Origin and body size are checked", async () => {
  using files = folder(counter);
  await using server = await serve(files.dir, ["a=ptc.json", "--allow-host", "PTC.test"], "");
  const status = (path, headers) =>
    new Promise((resolve, reject) => {
      const method = /runs|mcp/.test(path) ? "POST" : "GET";
      rawRequest(server.url + path, { method, headers, agent: false }, (response) => {
        resolve(response.resume().statusCode);
      }).on("error", reject).end(method === "POST" ? '{"n":1}' : undefined);
    });
  for (const path of ["/runs/a", "/mcp", "/metrics", "/openapi.json", "/nothing"]) {
    assert.equal(await status(path, {}), 401);
    assert.equal(await status(path, { authorization: `Bearer ${"0".repeat(64)}` }), 401);
    assert.equal(await status(path, { ...server.headers, host: "other.test" }), 403);
    assert.equal(await status(path, { ...server.headers, origin: "http://other.test" }), 403);
  }
  assert.equal(await status("/runs/a", { ...server.headers, host: "ptc.test:80" }), 200);
  assert.equal(await status("/runs/a", { ...server.headers, origin: server.url }), 200);
  for (const path of ["/health/live", "/health/ready"]) {
    assert.equal(await status(path, { host: "other.test" }), 200);
  }
  const large = " ".repeat(16_000_001);
  assert.equal((await server.run("a", large)).status, 413);
  assert.equal((await server.run("a", "", { body: new Response(large).body })).status, 413);
  assert.equal((await server.run("a", "", { body: new Response('{"n":1}').body })).status, 200);
});

Deno.test("without a contract, the entry's signature describes the input and refuses a bad one", async () => {
  using files = folder({
    ...application("1"),
    "main.clj": `(ns main)
      (defn run "Counts rows." {:signature "(input {rows [:int], note :string?}) -> :int"} [input]
        (quot 6 (count (:rows input))))`,
  });
  await using server = await serve(files.dir, ["a=ptc.json"]);
  const client = new Client(INFO);
  const http = { requestInit: { headers: server.headers } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), http));
  const [{ description, inputSchema }] = (await client.listTools()).tools;
  assert.deepEqual([description, inputSchema], ["Counts rows.", {
    type: "object",
    properties: {
      rows: { type: "array", items: { type: "integer" } },
      note: { type: ["string", "null"] },
    },
    required: ["rows"],
  }]);
  assert.match((await client.callTool({ name: "a" })).content[0].text, /input.rows is missing/);
  await client.close();
  const answers = await Promise.all([[1], ["hidden"], []].map((rows) => server.run("a", { rows })));
  assert.deepEqual(answers.map(({ status }) => status), [200, 400, 422]);
  assert.doesNotMatch(answers[1].text, /hidden/);
});

Deno.test("metrics count the model calls whose cost is unknown", async () => {
  await using model = startModelServer([{ text: "ok" }]);
  using files = folder(asking(model.selector));
  await using server = await serve(files.dir, ["a=ptc.json", ...HOST]);
  await server.run("a", { q: "?" });
  assert.match(await server.metrics(), /^ptc_llm_unpriced_calls_total\S+ 1$/m);
});

Deno.test("past --max-runs the answer is 429, until a disconnect cancels a run", async () => {
  using files = folder(application(`(when (:spin input) ${SPIN})`));
  await using server = await serve(files.dir, ["a=ptc.json", "--max-runs", "1"]);
  const call = toolCall("a", '{"spin":true}');
  for (
    const [path, body, headers] of [
      ["/runs/a", '{"spin":true}', {}],
      ["/runs/a", '{"spin":true}', STREAM],
      ["/mcp", call, MCP],
    ]
  ) {
    const controller = new AbortController();
    const spinning = server.request(path, {
      method: "POST",
      body,
      headers,
      signal: controller.signal,
    })
      .then((response) => response.text());
    await server.active(1);
    assert.equal((await server.run("a")).status, 429);
    const refused = await server.request("/mcp", { method: "POST", body: call, headers: MCP });
    assert.deepEqual([refused.status, (await refused.json()).id], [429, 1]);
    controller.abort();
    await assert.rejects(spinning);
    await server.active(0);
    assert.equal((await server.run("a")).status, 200);
  }
  assert.match(await server.metrics(), /outcome="run_interrupted"\} 3$/m);
});

Deno.test("an MCP client that cancels a call ends its run, and no other client's", async () => {
  using files = folder(application(SPIN));
  await using server = await serve(files.dir, ["a=ptc.json"]);
  const url = new URL("/mcp", server.url);
  const http = { requestInit: { headers: server.headers } };
  const clients = [
    [new OldClient(INFO), new OldHttp(url, http)],
    [new OldClient(INFO), new OldHttp(url, http)],
    [
      new Client(INFO, { versionNegotiation: { mode: "auto" } }),
      new StreamableHTTPClientTransport(url, http),
    ],
  ];
  const calls = [];
  for (const [client, transport] of clients) {
    await client.connect(transport);
    const controller = new AbortController();
    const skipped = client instanceof OldClient ? [undefined] : [];
    calls.push([
      controller,
      client.callTool({ name: "a" }, ...skipped, { signal: controller.signal }),
    ]);
  }
  await server.active(3);
  for (const [i, [controller, call]] of calls.entries()) {
    controller.abort();
    await assert.rejects(call);
    await server.active(2 - i);
  }
  assert.match(await server.metrics(), /outcome="run_interrupted"\} 3$/m);
  await Promise.all(clients.map(([client]) => client.close()));
});

Deno.test("SIGTERM closes the port, and lets the runs under way finish", async () => {
  const reply = Promise.withResolvers();
  await using model = startModelServer([{ status: 503, body: {} }, () => reply.promise]);
  using files = folder(asking(model.selector));
  await using server = await serve(files.dir, ["a=ptc.json", ...HOST]);
  assert.equal((await server.run("a", { q: "down?" })).status, 503);
  const running = server.run("a", { q: "slow?" });
  await until(() => model.requests.length === 2);
  const stopped = server.stop();
  await until(() => server.metrics().then(() => false, () => true));
  reply.resolve({ text: "late" });
  assert.equal((await running).body.result.value, "late");
  assert.equal((await stopped).code, 0);
});

Deno.test("a dead MCP server fails the calls that it held, and is replaced", async () => {
  using files = folder();
  for (const file of Object.entries(withTools(files.path("log")))) files.write(...file);
  await using server = await serve(files.dir, ["a=ptc.json", ...HOST]);
  const pid = async () =>
    (await server.run("a", { program: "(:pid (:value (tool/s.pid {})))" })).body.result.value;
  const before = await pid();
  const held = server.run("a", { program: "(fail (tool/s.stall {}))" });
  await until(() => files.read("log").includes('"stall"'));
  assert.equal((await server.run("a", { program: "(fail (tool/s.vanish {}))" })).status, 503);
  assert.equal((await held).status, 503);
  const after = await pid();
  assert.notEqual(after, before);
  await server.stop();
  assert.throws(() => Deno.kill(after, 0), Deno.errors.NotFound);
});

Deno.test("a private run's value is kept by the project, and never served", async () => {
  const manifest = { events: { policy: "private" } };
  using files = folder({ ...application('{:a "secret"}', manifest), ...project("result") });
  await using server = await serve(files.dir, ["a=."]);
  const { status, text, body } = await server.run("a");
  assert.deepEqual([status, body.result], [200, { result_class: "private" }]);
  assert.match(files.read(`.ptc/results/${body.run_ref}.private.json`), /secret/);
  const streamed = (await server.run("a", {}, { headers: STREAM })).text;
  assert.match(streamed, /^event: envelope\n[^\n]*\n\n$/);
  const called = await server.request("/mcp", {
    method: "POST",
    body: toolCall("a", "{}"),
    headers: MCP,
  });
  const mcp = await called.text();
  assert.match(mcp, /is private/);
  assert.doesNotMatch(text + streamed + mcp, /secret/);
});

for (const era of ["old", "new"]) {
  for (const carrier of ["HTTP", "stdio"]) {
    Deno.test(`the ${era} official MCP client calls the tools over ${carrier}`, async () => {
      using files = folder(counter);
      await using server = carrier === "HTTP" ? await serve(files.dir, ["count=ptc.json"]) : null;
      const [client, Http, Stdio] = era === "old" ? [new OldClient(INFO), OldHttp, OldStdio] : [
        new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
        StreamableHTTPClientTransport,
        StdioClientTransport,
      ];
      const args = [...PTC.slice(1), "serve", "count=ptc.json", "--stdio"];
      await client.connect(
        server
          ? new Http(new URL("/mcp", server.url), { requestInit: { headers: server.headers } })
          : new Stdio({
            command: PTC[0],
            args,
            cwd: files.dir,
            env: Deno.env.toObject(),
            stderr: "ignore",
          }),
      );
      try {
        const { tools: [tool, ...others] } = await client.listTools();
        assert.deepEqual([tool.name, tool.description, others], ["count", "Adds one.", []]);
        assert.deepEqual(Object.keys(tool.outputSchema.properties), ["next"]);
        const call = (n) => client.callTool({ name: "count", arguments: { n } });
        assert.deepEqual((await call(1)).structuredContent, { next: 2 });
        const { isError, content } = await call("one");
        assert(isError);
        assert.match(content[0].text, /input_contract_failed.*\/n/s);
        await assert.rejects(client.callTool({ name: "other" }), /The tools are count/);
      } finally {
        await client.close();
      }
    });
  }
}

Deno.test("MCP keeps numbers and keys exactly, and refuses a duplicate key", async () => {
  using files = folder(application("input"));
  await using server = await serve(files.dir, ["a=ptc.json"]);
  const post = (body) => server.request("/mcp", { method: "POST", body, headers: MCP });
  const exact = '{"__proto__":1,"big":18446744073709551617,"whole":1.0}';
  assert(
    (await (await post(toolCall("a", exact))).text()).includes(`"structuredContent":${exact}`),
  );
  for (const body of [toolCall("a", '{"n":1,"n":2}'), "{", "null"]) {
    const response = await post(body);
    assert.deepEqual([response.status, "error" in await response.json()], [400, true]);
  }
});

Deno.test("--mission offers run_ptc_lisp alone, and needs no model", async () => {
  const app = withTools();
  app["ptc.json"].providers.workflow = [{ name: "model" }];
  app["ptc.json"].providers.mission[0].config = { allow: ["s.echo"] };
  app["host.json"].credentials = { key: { env: "PTC_TEST_UNSET" } };
  app["host.json"].install.model = {
    source: "llm",
    installation_revision: "v1",
    model: "openai-compat:http://127.0.0.1:1/v1|unused",
    credential: "key",
  };
  using files = folder(app);
  await using server = await serve(files.dir, ["ptc.json", ...HOST, "--mission", "work"]);
  const client = new Client(INFO);
  const requestInit = { headers: server.headers };
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }),
  );
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ name }) => name), ["run_ptc_lisp"]);
  assert.deepEqual(tools[0].description.match(/tool\/[\w.]+/g), ["tool/s.echo"]);
  const run = (program) => client.callTool({ name: "run_ptc_lisp", arguments: { program } });
  const echoed = await run('(println "hi") (pmap #(:n (:value (tool/s.echo {:n %}))) [1 2])');
  assert.deepEqual(echoed.structuredContent, {
    outcome: "continued",
    prints: ["hi"],
    value: [1, 2],
  });
  const denied = await run("(tool/s.pid {})");
  assert.deepEqual([denied.isError, denied.structuredContent.kind], [true, "unknown_tool"]);
  await client.close();
});

Deno.test("over stdio a bad line gets an error, and closed input cancels and exits", async () => {
  using files = folder({ ...application(SPIN), ...project("envelope") });
  const child = spawnPtc(["serve", "a=.", "--stdio"], { cwd: files.dir });
  const stdin = child.stdin.getWriter();
  const stdout = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const ping = '{"jsonrpc":"2.0","id":2,"method":"ping"}';
  await stdin.write(new TextEncoder().encode(`\r\n{\nnull\n${toolCall("a", "{}")}\r\n${ping}\n`));
  let text = "";
  while (!text.includes('"id":2')) text += (await stdout.read()).value ?? assert.fail(text);
  assert.match(text, /"code":-32700/);
  await stdin.close();
  assert.equal((await child.status).code, 0, await new Response(child.stderr).text());
  await stdout.cancel();
  assert.match(files.read(`.ptc/envelopes/${files.list(".ptc/envelopes")[0]}`), /run_interrupted/);
});

Deno.test("over stdio the requests of a pipe are answered although it has closed", async () => {
  using files = folder(counter);
  const stdin = toolCall("a", '{"n":1}');
  const { code, stdout } = await files.ptc(["serve", "a=ptc.json", "--stdio"], { stdin });
  assert.deepEqual([code, JSON.parse(stdout).result.structuredContent], [0, { next: 2 }]);
});

Deno.test("over stdio SIGTERM lets a call under way be answered", async () => {
  const reply = Promise.withResolvers();
  await using model = startModelServer([() => reply.promise]);
  using files = folder(asking(model.selector));
  const child = spawnPtc(["serve", "a=ptc.json", ...HOST, "--stdio"], { cwd: files.dir });
  const stdin = child.stdin.getWriter();
  await stdin.write(new TextEncoder().encode(`${toolCall("a", '{"q":"slow?"}')}\n`));
  await until(() => model.requests.length);
  child.kill("SIGTERM");
  setTimeout(() => reply.resolve({ text: "late" }), 100);
  const { code, stdout } = await finished(child);
  await stdin.close();
  assert.deepEqual([code, JSON.parse(stdout).result.content[0].text], [0, '"late"']);
});

Deno.test("what cannot be served is refused at the start, with a remedy", async () => {
  using files = folder(application("1"));
  using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await Promise.all([
    [[], /MANIFEST\|PROJECT is missing/],
    [["ptc.json", "./ptc.json"], /two applications are named ptc-test-.*NAME=/s],
    [["a b=ptc.json"], /is not 1 to 64/],
    [["ptc.json", "--max-runs", "0"], /--max-runs takes/],
    [["ptc.json", "--mission", "work"], /declares no mission/],
    [["ptc.json", "--port", `${taken.addr.port}`], /another --port/],
  ].map(async ([args, expected]) => {
    const child = spawnPtc(["serve", ...args], { cwd: files.dir });
    await child.stdin.close();
    const { code, stderr } = await finished(child);
    assert.notEqual(code, 0);
    assert.match(stderr, expected);
  }));
});
