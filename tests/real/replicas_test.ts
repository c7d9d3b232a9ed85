/** `ptc serve` with programs that people put before it: nginx, and the MCP Inspector. */

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { asking, serve, until } from "../serve/support.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, finished, folder, PTC } from "../support/ptc.ts";

const INSPECTOR = "@modelcontextprotocol/inspector@2.19.0";

async function startNginx(files, upstreams) {
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const url = `http://127.0.0.1:${probe.addr.port}`;
  probe.close();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${kind};`).join(" ");
  files.write(
    "nginx.conf",
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporary}
      upstream ptc { ${upstreams.map(({ url }) => `server ${new URL(url).host};`).join(" ")} }
      server {
        listen ${new URL(url).host};
        location / {
          proxy_pass http://ptc; proxy_http_version 1.1; proxy_set_header Host $http_host;
        }
      }
    }`,
  );
  const args = ["-p", files.dir, "-c", "nginx.conf", "-e", "error.log"];
  const child = new Deno.Command("nginx", { args }).spawn();
  await until(() => fetch(`${url}/health/ready`).then((answer) => answer.text(), () => false));
  return { url, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() };
}

Deno.test("two replicas behind nginx share the work, and one leaves without a loss", async () => {
  const release = Promise.withResolvers();
  const echo = async ({ messages: [{ content }] }) => {
    if (content.startsWith("held")) await release.promise;
    return { text: `re: ${content}` };
  };
  await using model = startModelServer(Array(100).fill(echo));
  using files = folder(asking(model.selector));
  const args = ["ask=ptc.json", "--host-config", "host.json"];
  await using first = await serve(files.dir, args);
  await using second = await serve(files.dir, args);
  await using nginx = await startNginx(files, [first, second]);
  const post = (q, { headers, signal } = {}) =>
    fetch(`${nginx.url}/runs/ask`, {
      method: "POST",
      headers: { ...first.headers, ...headers },
      body: JSON.stringify({ q }),
      signal,
    });
  const askMany = (word, length) =>
    Promise.all(Array.from({ length }, async (_, n) => {
      assert.equal((await (await post(`${word} ${n}`)).json()).result?.value, `re: ${word} ${n}`);
    }));

  await askMany("both", 20);
  for (const replica of [first, second]) assert.match(await replica.metrics(), /"ok"\} 10$/m);

  // Successive messages of one client reach different replicas.
  for (const mode of ["legacy", "auto"]) {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const options = { requestInit: { headers: first.headers } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", nginx.url), options));
    for (const q of ["a", "b"]) {
      const { content } = await client.callTool({ name: "ask", arguments: { q } });
      assert.equal(content[0].text, `"re: ${q}"`);
    }
    await client.close();
  }

  // Events arrive while the run waits, and a disconnect passes through the proxy.
  const stream = (await post("held", { headers: { accept: "text/event-stream" } })).body
    .getReader();
  assert.match(new TextDecoder().decode((await stream.read()).value), /run-started/);
  await stream.cancel();
  await until(async () => /run_interrupted/.test(await first.metrics() + await second.metrics()));

  const held = askMany("held", 4);
  await Promise.all([first.active(2), second.active(2)]);
  const stopped = first.stop();
  await until(() => first.metrics().then(() => false, () => true));
  await askMany("one", 20);
  release.resolve();
  await held;
  assert.equal((await stopped).code, 0);
});

Deno.test("the Inspector CLI lists and calls the tools, over HTTP and stdio", async () => {
  using files = folder(application("{:next (inc (:n input))}"));
  await using server = await serve(files.dir, ["count=ptc.json"]);
  const [command, ...args] = [...PTC, "serve", `count=${files.path("ptc.json")}`, "--stdio"];
  const mcpServers = {
    http: { type: "http", url: `${server.url}/mcp`, headers: server.headers },
    stdio: { command, args },
  };
  files.write("mcp.json", { mcpServers });
  for (const name of Object.keys(mcpServers)) {
    const inspect = async (...words) => {
      const args = [
        "--yes",
        INSPECTOR,
        "--cli",
        "--config",
        "mcp.json",
        "--server",
        name,
        ...words,
      ];
      const options = { args, cwd: files.dir, stdin: "null", stdout: "piped", stderr: "piped" };
      const { code, stdout, stderr } = await finished(new Deno.Command("npx", options).spawn());
      assert.equal(code, 0, stderr);
      return JSON.parse(stdout);
    };
    assert.deepEqual((await inspect("--method", "tools/list")).tools.map((it) => it.name), [
      "count",
    ]);
    const call = ["--method", "tools/call", "--tool-name", "count", "--tool-arg", "n=41"];
    assert.deepEqual((await inspect(...call)).structuredContent, { next: 42 });
  }
});
