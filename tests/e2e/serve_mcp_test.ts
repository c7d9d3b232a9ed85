import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  asking,
  counter,
  HOST,
  INFO,
  MCP,
  project,
  serve,
  SPIN,
  toolCall,
  until,
  withTools,
} from "../serve/support.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, finished, folder, PTC, spawnPtc } from "../support/ptc.ts";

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
