import assert from "node:assert/strict";
import { pinOf } from "../../providers/mcp/catalog.ts";
import { ROOT } from "../support/ptc.ts";
import { denoRun, logged, open, refusal, scripted, stdio, tempDir } from "./support.ts";

const OFFICIAL_SDK = `${ROOT}/fixtures/servers/official_sdk.ts`;

Deno.test("an older server is reached whatever it does with the probe", async () => {
  await Promise.all(["error", "null-id", "silent", "exit"].map(async (habit) => {
    await using server = await open(scripted([`--legacy=${habit}`]), ["echo"]);
    assert.equal(server.facts.protocol, "mcp-2025-11-25", habit);
    assert.deepEqual(await server.value("echo", { habit }), { habit });
  }));
});

Deno.test("the probe happens in the process that then serves", async () => {
  using dir = tempDir();
  const script = `echo started >> ${dir.path}/starts; exec "$@"`;
  const { command, args } = scripted(["--legacy=error", "--revision=2024-11-05"]);
  await using server = await open(stdio("sh", ["-c", script, "sh", command, ...args]), ["echo"]);
  assert.equal(server.facts.protocol, "mcp-2024-11-05");
  assert.equal(Deno.readTextFileSync(`${dir.path}/starts`), "started\n");
});

Deno.test("a server that starts slowly works, although it was sent both openings", async () => {
  await Promise.all([
    (async () => {
      await using server = await open(scripted(["--delay=1100"]), ["echo"]);
      assert.equal(server.facts.protocol, "mcp-2026-07-28");
      assert.deepEqual(await server.value("echo", { n: 1 }), { n: 1 });
    })(),
    (async () => {
      await using server = await open(denoRun(OFFICIAL_SDK, ["1100"]), ["add"]);
      assert.deepEqual(await server.value("add", { a: 1, b: 2 }), { sum: 3 });
    })(),
  ]);
});

Deno.test("transport.protocol skips negotiation and admits no other revision", async () => {
  using dir = tempDir();
  const log = `${dir.path}/log`;
  const fixed = { protocol: "2025-06-18" };
  await using server = await open(scripted(["--legacy=exit", `--log=${log}`], fixed), ["echo"]);
  assert.equal(server.facts.protocol, "mcp-2025-06-18");
  assert.deepEqual(
    logged(log).map((message) => message.method),
    ["initialize", "notifications/initialized", "tools/list"],
  );
  for (
    const transport of [
      scripted(["--legacy=error", "--revision=2024-11-05"], fixed),
      scripted(["--legacy=error"], { protocol: "2026-07-28" }),
      scripted([], fixed),
      scripted(["--revision=2031-01-01"]),
    ]
  ) {
    assert.equal(
      (await refusal(transport, ["echo"])).code,
      "provider_protocol_version_unsupported",
    );
  }
});

Deno.test("banners, blank lines and JSON logs on stdout are passed over", async () => {
  await using server = await open(scripted(["--banner"], { protocol: "2026-07-28" }), ["echo"]);
  assert.deepEqual(await server.value("echo", { n: 1 }), { n: 1 });
});

Deno.test("start_timeout_ms alone bounds the first answer, and is named", async () => {
  const late = await refusal(stdio("sleep", ["60"], { start_timeout_ms: 200 }), ["echo"]);
  assert.equal(late.code, "provider_acquisition_timeout");
  assert.match(late.terminal.detail, /200 ms/);
  assert.match(late.terminal.remedy, /start_timeout_ms/);
  const ceilings = { timeout_ms: 600 };
  await using server = await open(scripted(["--delay=700"]), ["echo"], { ceilings });
  assert.equal(server.description.capabilities.length, 1);
});

Deno.test("an interrupted start gives up", async () => {
  const signal = AbortSignal.timeout(100);
  const failure = await refusal(stdio("sleep", ["60"]), ["echo"], { signal });
  assert.equal(failure.code, "provider_acquisition_timeout");
});

Deno.test("a failed server's stderr is bounded, masked and only for --verbose", async () => {
  const script = String
    .raw`yes early | head -n 5000 >&2; printf '%s\033[2J then %s' "$KEY" "$KEY" >&2; exit 7`;
  const secrets = { key: "first-line-canary\nsecond-line-canary" };
  // The bound falls inside the first copy of the secret.
  const rest = { env: { KEY: { binding: "key" } }, stderr_bytes: 70 };
  const failure = await refusal(stdio("sh", ["-c", script], rest), ["echo"], { secrets });
  const { verbose, ...shown } = failure.terminal;
  assert.equal(failure.code, "provider_unavailable");
  assert.match(shown.detail, /status 7/);
  assert.equal(verbose, "[2J then ***");
  assert.doesNotMatch(JSON.stringify({ ...failure, terminal: shown }), /then|canary/);
});

Deno.test("a catalog is read page by page, up to max_catalog_tools", async () => {
  await using server = await open(scripted(["--pages"]), ["echo", "ask"]);
  assert.deepEqual(server.description.capabilities.map((it) => it.name), ["t.ask", "t.echo"]);
  const ceilings = { max_catalog_tools: 3 };
  const many = await refusal(scripted(["--pages"]), ["echo"], { ceilings });
  assert.match(many.terminal.remedy, /max_catalog_tools/);
  const endless = await refusal(scripted(["--pages=endless"]), ["echo"], { ceilings });
  assert.equal(endless.code, "provider_protocol_error");
});

Deno.test("a misspelt tool is refused with the nearest name", async () => {
  const failure = await refusal(scripted(), ["refuze"]);
  assert.equal(failure.code, "provider_tool_missing");
  assert.match(failure.terminal.remedy, /Did you mean refuse\?/);
});

Deno.test("a pin holds until the definition changes", async () => {
  using dir = tempDir();
  const inputSchema = { type: "object" };
  const pin = await pinOf({ inputSchema, description: "The echo tool.", name: "echo" });
  await using server = await open(scripted(), { echo: { pin } });
  assert.equal(server.description.capabilities[0].description, "The echo tool.");
  const failure = await refusal(scripted([`--drift=${dir.path}`]), { echo: { pin } });
  assert.equal(failure.code, "provider_policy_changed");
});

Deno.test("snapshot_identity is read from a tool that stays out of reach", async () => {
  const options = (field) => ({ identity: { tool: "identity", field }, allow: ["t.echo"] });
  await using server = await open(scripted(), ["echo", "identity"], options("hash"));
  assert.equal(server.description.contentSnapshotHash, `sha256:${"ab".repeat(32)}`);
  assert.equal((await server.call("identity")).reason, "denied");
  const failure = await refusal(scripted(), ["echo", "identity"], options("short"));
  assert.equal(failure.code, "provider_protocol_error");
});
