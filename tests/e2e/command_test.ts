import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { application, finished, folder, ptc, ROOT, spawnPtc } from "../support/ptc.ts";

const run = ["run", "ptc.json"];
const hosted = [...run, "--host-config", "ptc-host.json"];

function assertFailure({ code, stdout, stderr }, status, ...patterns) {
  assert.equal(code, status, stderr);
  assert.equal(stdout, "");
  for (const pattern of [...patterns, /\n {2}fix: \S/]) assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /\.[jt]s:\d+/);
}

Deno.test("a new project validates, runs, and keeps a trace and an envelope", async () => {
  using app = folder();
  assert.equal((await app.ptc(["init", "hello"])).code, 0);
  const validated = await app.ptc(["validate", "hello"]);
  assert.match(JSON.parse(validated.stdout).application_content_digest, /^sha256:/);
  assert.equal((await app.ptc(["run", "hello"])).stdout, '{"greeting":"Hello, world!"}\n');

  const [name] = app.list("hello/.ptc/envelopes");
  const envelope = JSON.parse(app.read(`hello/.ptc/envelopes/${name}`));
  assert.deepEqual(envelope.result.value, { greeting: "Hello, world!" });
  const trace = `hello/.ptc/traces/${envelope.run_ref}.jsonl`;
  assert.equal(JSON.parse(app.read(trace).trim().split("\n").at(-1)).type, "run-stopped");
  assert.equal(Deno.statSync(app.path(trace)).mode & 0o777, 0o600);
  assertFailure(await app.ptc(["init", "hello"]), 7, /initialization_target_exists/);
});

Deno.test("help lists commands and options, and a slip gets the nearest name", async () => {
  assert.match((await ptc(["help"])).stdout, /^ {2}validate +\w/m);
  assert.match((await ptc(["run", "--help"])).stdout, /--host-config FILE/);
  assert.match((await ptc(["--version"])).stdout, /^\d+\.\d+\.\d+\n$/);
  assertFailure(await ptc(["rnu"]), 2, /did you mean run\?/);
  assertFailure(await ptc([...run, "--inptu", "x"]), 2, /did you mean --input\?/);
  assertFailure(await ptc([...run, "--input", "a", "--private-input", "b"]), 2, /conflicting/);
});

Deno.test("numbers pass from stdin to stdout unchanged", async () => {
  using app = folder(application("(return input)"));
  const stdin = '{"big":12345678901234567890,"whole":1.0}';
  assert.equal((await app.ptc([...run, "--input", "-"], { stdin })).stdout, `${stdin}\n`);
});

Deno.test("a bad document is reported with its line and a near match", async () => {
  using app = folder({ ...application("1"), "ptc-host.json": '{\n "install": {},\n "limts": {}}' });
  assertFailure(await app.ptc(hosted), 3, /ptc-host\.json:3:2/, /limits/);
});

Deno.test("Lisp errors are reported with their source line", async () => {
  using unknown = folder(application("(fitler odd? [1])"));
  assertFailure(await unknown.ptc(run), 3, /main\.clj:3:4/, /\(fitler odd\?/, /filter/);
  using mistyped = folder(application('(+ 1 (get input "absent"))'));
  assertFailure(await mistyped.ptc(run), 5, /main\.clj:3:3/, /nil/);
});

Deno.test("a missing command is reported with its provider", async () => {
  const transport = { type: "stdio", command: "no-such-command" };
  const tools = { echo: { as: "files.echo", effect: "read" } };
  using app = folder({
    ...application("1", { providers: { mission: [{ name: "files" }] } }),
    "ptc-host.json": {
      install: { files: { source: "mcp", installation_revision: "v1", transport, tools } },
    },
  });
  assertFailure(await app.ptc(hosted), 4, /command_not_found/, /provider\/files/);
});

Deno.test("an exceeded limit is reported with the key that raises it", async () => {
  using app = folder(application("(loop [] (recur))", { limits: { workflow_timeout_ms: 50 } }));
  assertFailure(await app.ptc(run), 6, /limits\.workflow_timeout_ms/, /\b50\b/);
});

Deno.test("no output replaces a file, and a private result stays off stdout", async () => {
  using app = folder({ ...application("(return 1)"), "taken.json": "mine", "in.json": {} });
  assertFailure(await app.ptc([...run, "--output", "taken.json"]), 7, /destination_exists/);
  assertFailure(await app.ptc([...run, "--envelope", "taken.json"]), 2, /destination_exists/);
  assert.equal(app.read("taken.json"), "mine");
  const secret = [...run, "--private-input", "in.json"];
  assertFailure(await app.ptc(secret), 7, /private_destination_required/);
  assert.equal((await app.ptc([...secret, "--private-output", "out.json"])).stdout, "");
  assert.equal(app.read("out.json"), "1\n");
});

Deno.test("an interrupted run still writes its trace and envelope", async () => {
  const model = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async () => {
    child.kill("SIGINT");
    await child.status;
    return new Response();
  });
  const selector = `openai-compat:http://127.0.0.1:${model.addr.port}/v1|slow`;
  using app = folder({
    ...application('(tool/llm-request {"messages" [{"role" "user" "content" "hi"}]})', {
      providers: { workflow: [{ name: "slow" }] },
    }),
    "ptc-host.json": {
      install: { slow: { source: "llm", installation_revision: "v1", model: selector } },
    },
    "traces/": "",
  });
  const child = spawnPtc([...hosted, "--trace-dir", "traces", "--envelope", "e.json"], {
    cwd: app.dir,
  });
  await child.stdin.close();
  assertFailure(await finished(child), 5, /run_interrupted/);
  await model.shutdown();
  assert.equal(JSON.parse(app.read("e.json")).execution.usage.llm_usage[0].missing_usage_calls, 1);
  assert.match(app.read(`traces/${app.list("traces")[0]}`), /"run-stopped"/);
});

for (const { name } of Deno.readDirSync(join(ROOT, "fixtures/workloads"))) {
  Deno.test(`the ${name} workload gives its expected result`, async () => {
    using app = folder();
    cpSync(join(ROOT, "fixtures/workloads", name), app.dir, { recursive: true });
    await import(`file://${app.path("gen.mjs")}`);
    const host = JSON.parse(app.read("ptc-host.json"));
    // A machine that runs the tests need not have Node.
    for (const { transport } of Object.values(host.install)) {
      Object.assign(transport, { command: Deno.execPath(), args: ["run", ...transport.args] });
    }
    app.write("ptc-host.json", host);
    const { stdout, stderr } = await app.ptc(hosted);
    assert.equal(stderr, "");
    assert.deepEqual(JSON.parse(stdout), JSON.parse(app.read("expected.json")));
  });
}
