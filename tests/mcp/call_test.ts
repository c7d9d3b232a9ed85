import assert from "node:assert/strict";
import { how, logged, open, scripted, tempDir } from "./support.ts";

const WRITE = { effect: "write" };
const answer = (result) => ({ line: `{"jsonrpc":"2.0","id":ID,"result":${result}}` });

Deno.test("numbers and text cross unchanged both ways", async () => {
  await using server = await open(scripted(), ["echo"]);
  const args = `{"id":9223372036854775807,"float":1.0,"text":"${"é😀\\n".repeat(50_000)}"}`;
  assert.deepEqual(await server.call("echo", args), { ok: true, payload: args });
});

Deno.test("answers find their calls in any order", async () => {
  await using server = await open(scripted(), ["slow"]);
  const delays = ["60", "0", "30"];
  const values = await Promise.all(delays.map((ms) => server.value("slow", { ms })));
  assert.deepEqual(values.map((value) => value.text[0]), delays);
});

Deno.test("blocks other than text are kept as data", async () => {
  await using server = await open(scripted(), ["raw"]);
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };
  const content = [{ type: "text", text: "a" }, image];
  const result = JSON.stringify({ content, structuredContent: null });
  assert.deepEqual(await server.value("raw", answer(result)), { text: ["a"], content: [image] });
});

Deno.test("an answer that is not a result fails its call, and only that", async () => {
  await using server = await open(scripted(), { raw: WRITE, echo: {} });
  for (const result of ["{}", "7", '{"content":"a"}', '{"content":[],"content":[]}', "{oops}"]) {
    assert.equal(how(await server.call("raw", answer(result))), "invalid_result unknown final");
  }
  const asking = await server.call("raw", answer('{"resultType":"input_required"}'));
  assert.equal(how(asking), "input_required unknown final");
  const line = '{"jsonrpc":"2.0","id":ID,"error":{"code":-32602,"message":"canary"}}';
  const refused = await server.call("raw", { line });
  assert.equal(how(refused), "invalid_request answered final");
  assert.doesNotMatch(JSON.stringify(refused), /canary/);
  assert.deepEqual(await server.value("echo", { n: 1 }), { n: 1 });
});

Deno.test("a tool's error text is withheld unless error_feedback is bounded", async () => {
  await using closed = await open(scripted(), ["refuse"]);
  const hidden = await closed.call("refuse", { reason: "canary" });
  assert.equal(how(hidden), "domain_error answered final");
  assert.doesNotMatch(JSON.stringify(hidden), /canary/);

  const tools = { refuse: { error_feedback: "bounded" } };
  await using bounded = await open(scripted(), tools, { secrets: { key: "s3cret" } });
  const shown = await bounded.call("refuse", { reason: `s3cret\x1b!${"é".repeat(2000)}` });
  assert.equal(JSON.parse(shown.details), `*** !${"é".repeat(509)}`);
});

Deno.test("a result above the ceiling fails its call while others go on", async () => {
  const ceilings = { max_result_bytes: 2000 };
  await using server = await open(scripted(), ["large", "slow", "raw"], { ceilings });
  const neighbour = server.value("slow", { ms: "100" });
  assert.equal((await server.call("large", { size: 1987 })).payload.length, 2000);
  for (const size of [1988, 20_000_000]) {
    assert.equal(how(await server.call("large", { size })), "result_too_large unknown final");
  }
  const idFirst = answer(`{"structuredContent":{"pad":"${"x".repeat(100_000)}","id":2}}`);
  assert.equal((await server.call("raw", idFirst)).reason, "result_too_large");
  assert.deepEqual(await neighbour, { text: ["100"] });
});

Deno.test("a server's ping is answered, and its other requests are declined", async () => {
  await using server = await open(scripted(["--legacy=error"]), ["ask"]);
  assert.deepEqual(await server.value("ask", { method: "ping" }), { result: {} });
  assert.equal((await server.value("ask", { method: "roots/list" })).error.code, -32601);
});

Deno.test("a flood on stderr does not block the server", async () => {
  await using server = await open(scripted(), ["flood"]);
  assert.deepEqual(await server.value("flood"), { text: ["done"] });
});

Deno.test("a call that times out or is cancelled is withdrawn, and never resent", async () => {
  using dir = tempDir();
  const log = `${dir.path}/log`;
  const ceilings = { timeout_ms: 700 };
  const transport = scripted([`--log=${log}`], { protocol: "2026-07-28" });
  await using server = await open(transport, { stall: WRITE, echo: {} }, { ceilings });
  const late = await server.call("stall");
  assert.equal(`${late.kind} ${how(late)}`, "timeout mcp_timeout unknown final");
  assert.match(late.hint, /ceilings\.timeout_ms/);
  assert.equal((await server.call("stall", {}, AbortSignal.timeout(10))).dispatch, "unknown");
  assert.equal((await server.call("stall", {}, AbortSignal.abort())).dispatch, "unsent");
  await server.value("echo");
  assert.deepEqual(
    logged(log).filter(({ method }) => /call|cancel/.test(method))
      .map(({ params }) => params.name ?? "cancel"),
    ["stall", "cancel", "stall", "cancel", "echo"],
  );
  const idsOf = (name) => logged(log).filter(({ params }) => params.name === name).map((m) => m.id);
  assert.deepEqual(logged(log).flatMap(({ params }) => params.requestId ?? []), idsOf("stall"));
});

Deno.test("a server that hangs is replaced, and one with a slow tool is not", async () => {
  const now = performance.now.bind(performance);
  let skipped = 0;
  performance.now = () => now() + skipped;
  using _ = { [Symbol.dispose]: () => delete performance.now };
  for (const flags of [[], ["--legacy=error"]]) {
    await using server = await open(scripted(flags), { stall: {}, freeze: WRITE, pid: {} });
    const giveUp = (name) => server.call(name, {}, AbortSignal.timeout(50));
    const first = await server.value("pid");
    await giveUp("stall");
    await server.value("pid");
    skipped += 31_000;
    assert.deepEqual(await server.value("pid"), first);

    assert.equal(how(await giveUp("freeze")), "mcp_timeout unknown final");
    assert.equal((await giveUp("pid")).reason, "mcp_timeout");
    skipped += 31_000;
    assert.notDeepEqual(await server.value("pid"), first);
    assert.throws(() => Deno.kill(first.pid, "SIGCONT"));
  }
});

Deno.test("a dead server fails the calls it held and is replaced once for later ones", async () => {
  using dir = tempDir();
  const log = `${dir.path}/log`;
  await using server = await open(scripted([`--log=${log}`]), {
    vanish: WRITE,
    stall: {},
    pid: {},
  });
  const before = await server.value("pid");
  assert.deepEqual(
    (await Promise.all([server.call("stall"), server.call("vanish")])).map(how),
    ["transport_error unknown retryable", "transport_error unknown final"],
  );
  const [one, other] = await Promise.all([server.value("pid"), server.value("pid")]);
  assert.notEqual(one.pid, before.pid);
  assert.equal(one.pid, other.pid);
  assert.equal(logged(log).filter(({ params }) => params?.name === "vanish").length, 1);
});

Deno.test("a server that comes back with other schemas is not called", async () => {
  using dir = tempDir();
  const marker = `${dir.path}/changed`;
  await using server = await open(scripted([`--drift=${marker}`]), ["vanish", "echo"]);
  await server.call("vanish");
  Deno.writeTextFileSync(marker, "");
  assert.equal(how(await server.call("echo")), "policy_changed unsent final");
  Deno.removeSync(marker);
  assert.deepEqual(await server.value("echo"), {});
});
