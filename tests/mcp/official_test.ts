import assert from "node:assert/strict";
import { ROOT } from "../support/ptc.ts";
import { denoRun, how, official, open, tempDir } from "./support.ts";

Deno.test("server-filesystem writes, reads and refuses", async () => {
  using dir = tempDir();
  await using server = await open(denoRun(official("filesystem"), [dir.path]), {
    write_file: { effect: "write" },
    read_text_file: { error_feedback: "bounded" },
  });
  const [path, content] = [`${dir.path}/é.txt`, "naïve\n".repeat(100_000)];
  await server.value("write_file", { path, content });
  assert.deepEqual(await server.value("read_text_file", { path }), { content });
  const missing = await server.call("read_text_file", { path: `${dir.path}/absent` });
  assert.equal(how(missing), "domain_error answered final");
  assert.match(missing.details, /ENOENT/);
});

Deno.test("server-everything gives text, images, structure and progress", async () => {
  const long = "trigger-long-running-operation";
  const tools = ["get-sum", "get-tiny-image", "get-structured-content", long];
  await using server = await open(denoRun(official("everything"), ["stdio"]), tools);
  assert.match((await server.value("get-sum", { a: 2, b: 3 })).text[0], /5/);
  assert.equal((await server.value("get-tiny-image")).content[0].mimeType, "image/png");
  const weather = await server.value("get-structured-content", { location: "Chicago" });
  assert.equal(typeof weather.temperature, "number");
  assert.match((await server.value(long, { duration: 0.05, steps: 2 })).text[0], /completed/);
});

Deno.test("server-memory keeps what it is told, in the file that a binding names", async () => {
  using dir = tempDir();
  const secrets = { file: `${dir.path}/memory.jsonl` };
  const env = { MEMORY_FILE_PATH: { binding: "file" } };
  const tools = { create_entities: { effect: "write" }, read_graph: {} };
  await using server = await open(denoRun(official("memory"), [], { env }), tools, { secrets });
  const entities = [{ name: "Ada", entityType: "person", observations: ["counts"] }];
  await server.value("create_entities", { entities });
  assert.deepEqual(await server.value("read_graph"), { entities, relations: [] });
  assert.match(Deno.readTextFileSync(secrets.file), /Ada/);
});

for (const protocol of ["2026-07-28", "2025-11-25"]) {
  Deno.test(`a server on the official SDK answers in ${protocol}`, async () => {
    const transport = denoRun(`${ROOT}/fixtures/servers/official_sdk.ts`, [], { protocol });
    await using server = await open(transport, ["add"]);
    assert.equal(server.facts.protocol, `mcp-${protocol}`);
    assert.notEqual(server.facts.server_info_hash, null);
    assert.deepEqual(await server.value("add", { a: 1, b: 2.5 }), { sum: 3.5 });
  });
}
