import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../support/model_server.ts";
import { application, finished, folder, PTC, ROOT, spawnPtc } from "../support/ptc.ts";

const FOLDERS = { "traces/": "", "inspection/": "", "out/": "" };
const INSPECT = ["--trace-dir", "traces", "--inspect", "inspection/run.inspection.jsonl"];
const RUN = ["run", "ptc.json", "--host-config", "host.json"];

const snapshot = (source, directory, more) => (
  { source: `ptc_${source}_snapshot`, installation_revision: "v1", directory, ...more }
);
const onlyRun = (app) => app.list("traces")[0].replace(/\..*/, "");
const transcript = (app, runId = onlyRun(app), output = "out/t.json") =>
  app.ptc([
    ...["transcript", runId, "--traces", "traces", "--inspection", "inspection"],
    ...["--private-unattended", "--private-output", output],
  ]);

/** An agent on the model behind `selector`, whose key is `hunter2-key`. */
function agent(selector) {
  const model = { source: "llm", installation_revision: "v1", model: selector, credential: "key" };
  return folder({
    ...FOLDERS,
    "host.json": { credentials: { key: { literal: "hunter2-key" } }, install: { model } },
    "ptc.json": {
      version: 1,
      workflow: { components: [{ library: "agent.main" }], entry: "agent.main/run" },
      input: { value: { task: "Multiply six by seven.", agent: { max_turns: 3 } } },
      providers: { workflow: [{ name: "model" }] },
      missions: { default: {} },
    },
  });
}

/** The files of an application that gives what `source` returns in a mission. */
function reader(source, install, library = "analysis") {
  const aliases = Object.keys(install);
  const components = [{ id: "main", path: "main.clj", dependencies: ["kernel"] }];
  return {
    ...application(`(:value (kernel/eval-source "m" (:source input)))`, {
      workflow: { components: [...components, { library: "kernel" }], entry: "main/run" },
      input: { value: { source } },
      providers: { mission: aliases.map((name) => ({ name })) },
      missions: { m: { components: [{ library }], providers: aliases } },
    }),
    "host.json": { install },
  };
}

Deno.test("the example's debugger names the call that failed", async () => {
  using app = folder();
  cpSync(join(ROOT, "fixtures/examples/debug-a-failed-run"), app.dir, {
    recursive: true,
    filter: (path) => !path.endsWith(".ptc"),
  });
  // The server starts in the checkout, where its package is installed.
  const host = JSON.parse(app.read("ptc-host.json").replaceAll("stock/", app.path("stock/")));
  host.install.files.transport.cwd = ROOT;
  app.write("ptc-host.json", host);
  const debug = ["run", "debugger.ptc-project.json", "--private-output", "report.json"];
  assert.match((await app.ptc(debug)).stderr, /The directory \.ptc\/inspection does not exist/);

  const failed = await app.ptc(["run", "stock.ptc-project.json"]);
  assert.equal(failed.code, 5);
  assert.match(failed.stderr, /details are kept in .*\.inspection\.jsonl/);
  assert.equal((await app.ptc(debug)).code, 0);
  const { ended_at, failing_call: { server_said, ...call } } = JSON.parse(app.read("report.json"));
  assert.equal(ended_at, "main.clj:9");
  assert.match(server_said, /ENOENT.*washers\.txt/);
  assert.deepEqual(call, {
    name: "files.read",
    arguments: { path: "washers.txt" },
    reason: "domain_error",
    program: "(return (mapv shelf/count-of data/params))",
    components: ["shelf"],
  });
  Deno.renameSync(app.path("stock/files/washer.txt"), app.path("stock/files/washers.txt"));
  assert.equal((await app.ptc(["run", "stock.ptc-project.json"])).stdout, '{"in_stock":59}\n');
});

Deno.test("a transcript holds the conversation, for its owner only and without the key", async () => {
  await using server = startModelServer([
    { text: "My key is hunter2-key.", program: "(* 6 7)" },
    { program: "(return 42)" },
  ]);
  using app = agent(server.selector);
  assert.equal((await app.ptc([...RUN, ...INSPECT])).stdout, "42\n");
  assert.deepEqual(await transcript(app), { code: 0, stdout: "", stderr: "" });
  const [{ turns }] = JSON.parse(app.read("out/t.json")).streams;
  assert.deepEqual(turns.map(({ generated }) => generated[0].source), ["(* 6 7)", "(return 42)"]);
  assert.equal(turns[0].system, server.requests[0].body.messages[0].content);
  assert.equal(turns[0].response.content, "My key is [masked].");
  for (const file of ["out/t.json", "inspection/run.inspection.jsonl"]) {
    assert.equal(Deno.statSync(app.path(file)).mode & 0o777, 0o600);
    assert.doesNotMatch(app.read(file), /hunter2|127\.0\.0\.1/);
  }
  assert.doesNotMatch(app.read(`traces/${onlyRun(app)}.jsonl`), /hunter2|seven|\(\* 6/);

  Deno.symlinkSync(app.path("out"), app.path("link"));
  const records = app.read("inspection/run.inspection.jsonl").split("\n");
  const cut = records.findLastIndex((line) => line.includes('"name":"llm-request"'));
  const refusals = [
    [await transcript(app), /destination_exists/],
    [await transcript(app, "cmd-0", "out/u.json"), /evidence_unavailable.*no run of that id/s],
    [await transcript(app, onlyRun(app), "u.json"), /--private-output contains --traces/],
    [await transcript(app, onlyRun(app), "link/u.json"), /symbolic link/],
    [await app.ptc(["transcript", "x", "--traces", "traces"]), /needs --inspection, --private-un/],
  ];
  app.write("inspection/run.inspection.jsonl", records.slice(0, cut).join("\n"));
  refusals.push([await transcript(app, onlyRun(app), "out/u.json"), /incomplete_evidence.*: 1/s]);
  for (const [{ code, stderr }, why] of refusals) {
    assert.notEqual(code, 0);
    assert.match(stderr, why);
  }
  assert.deepEqual(app.list("out"), ["t.json"]);
});

Deno.test("the last run is the one that started last, and is not guessed past a damaged trace", async () => {
  await using server = startModelServer([1, 2, 3].map((n) => ({ program: `(return ${n})` })));
  using app = agent(server.selector);
  assert.match((await transcript(app, "last")).stderr, /holds no trace/);
  for (const n of [1, 2, 3]) {
    await app.ptc([...RUN, ...INSPECT.with(-1, `inspection/${n}.inspection.jsonl`)]);
  }
  assert.equal((await transcript(app, "last")).code, 0);
  assert.equal(
    JSON.parse(app.read("out/t.json")).streams[0].turns[0].generated[0].source,
    "(return 3)",
  );
  app.write("traces/cmd-0.jsonl", "{");
  assert.match((await transcript(app, "last", "out/u.json")).stderr, /because of cmd-0\.jsonl/);
});

Deno.test("a server's own error text is kept, less the credential that it repeats", async () => {
  const literal = "-----BEGIN KEY-----\nhunter2-hunter2-hunter2\n-----END KEY-----";
  const args = ["run", "-A", "--no-config", join(ROOT, "fixtures/servers/indiscreet.ts"), "none"];
  const srv = {
    source: "mcp",
    installation_revision: "v1",
    transport: { type: "stdio", command: Deno.execPath(), args, env: { TOKEN: { binding: "k" } } },
    tools: { work: { as: "work", effect: "read" } },
  };
  using app = folder({ ...FOLDERS, ...reader("(:reason (tool/work {}))", { srv }, "cap") });
  app.write("host.json", { credentials: { k: { literal } }, install: { srv } });
  assert.equal((await app.ptc([...RUN, ...INSPECT])).stdout, '"domain_error"\n');
  const records = app.read("inspection/run.inspection.jsonl");
  assert.match(records, /"bad token \[masked\]".*"mcp-response"/);
  assert.doesNotMatch(records, /hunter2/);
});

Deno.test("an interrupted run leaves both files whole, and a killed one leaves neither", async () => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
    const gone = Promise.withResolvers();
    await using server = startModelServer([{ program: "1" }, async () => {
      child.kill(signal);
      return await gone.promise;
    }]);
    using app = agent(server.selector);
    const child = spawnPtc([...RUN, ...INSPECT], { cwd: app.dir });
    await child.stdin.close();
    await finished(child);
    gone.resolve({});
    if (signal === "SIGKILL") {
      assert.deepEqual([app.list("traces"), app.list("inspection")], [[], []]);
      continue;
    }
    assert.match(app.read(`traces/${onlyRun(app)}.jsonl`), /"reason":"run_interrupted"/);
    assert.equal((await transcript(app)).code, 0);
    const [{ turns }] = JSON.parse(app.read("out/t.json")).streams;
    assert.deepEqual(turns.map(({ outcome }) => outcome), ["ok", "error"]);
  }
});

Deno.test("a file that cannot be written to its end does not appear", async () => {
  using app = folder({ ...FOLDERS, ...application(`(apply str (repeat 200000 "x"))`) });
  const script = `trap "" XFSZ; ulimit -f 100; exec "$@"`;
  const args = ["-c", script, "sh", ...PTC, "run", "ptc.json", ...INSPECT, "--envelope", "e.json"];
  // An executable that unpacks itself must do so before the limit applies.
  await app.ptc(["--version"]);
  const streams = { stdout: "piped", stderr: "piped" };
  const run = await finished(new Deno.Command("sh", { args, cwd: app.dir, ...streams }).spawn());
  assert.match(run.stderr, /inspection_publication_failed/);
  assert.deepEqual([run.code, run.stdout.length, app.list("inspection")], [7, 200_003, []]);
  const { trace, inspection } = JSON.parse(app.read("e.json")).artifact_state;
  assert.deepEqual([trace, inspection], ["written", "failed"]);
});

Deno.test("--inspect alone writes its file, and warns that readers need the trace", async () => {
  using app = folder(application('(println "seen")'));
  const { code, stderr } = await app.ptc(["run", "ptc.json", "--inspect", "a.inspection.jsonl"]);
  assert.deepEqual([code, app.list()], [0, ["a.inspection.jsonl", "main.clj", "ptc.json"]]);
  assert.match(app.read("a.inspection.jsonl"), /execution-prints.*seen|seen.*execution-prints/);
  assert.match(stderr, /^warning: without --trace-dir/);
});

Deno.test("--inspect is refused before the run unless it names a new file", async () => {
  using app = folder({ ...FOLDERS, ...application("1"), "old.inspection.jsonl": "kept" });
  const cases = [
    [["--trace-dir", "traces", "--inspect", "a.jsonl"], /End its name in \.inspection\.jsonl/],
    [["--trace-dir", "traces", "--inspect", "no/a.inspection.jsonl"], /directory_missing/],
    [["--trace-dir", "traces", "--inspect", "old.inspection.jsonl"], /destination_exists/],
  ];
  await Promise.all(cases.map(async ([options, why]) => {
    const { code, stdout, stderr } = await app.ptc(["run", "ptc.json", ...options]);
    assert.deepEqual([code, stdout], [7, ""]);
    assert.match(stderr, why);
  }));
  assert.deepEqual([app.list("traces"), app.read("old.inspection.jsonl")], [[], "kept"]);
});

Deno.test("the analysis library reads traces, within the source's ceilings", async () => {
  using app = folder({ ...FOLDERS, ...application("(fail 1)") });
  await app.ptc(["run", "ptc.json", ...INSPECT]);
  const query = async (source, ceilings) => {
    const files = reader(source, { analysis: snapshot("trace", "traces", { ceilings }) });
    for (const [name, content] of Object.entries(files)) app.write(name, content);
    return await app.ptc(RUN);
  };
  const { stdout } = await query(`
    (let [id (-> (analysis/runs {:status "error"}) :items first :run_id)]
      (return [(get-in (analysis/open id) [:run :terminal_reason])
               (map :type (:items (analysis/read id {:collection "activity" :status "error"})))
               (:reason (tool/analysis.read {:run_id id :collection "turns"}))]))`);
  assert.equal(stdout, '["explicit_failure",["evaluation-stopped"],"invalid_request"]\n');
  const small = await query("(analysis/runs {})", { max_result_bytes: 200 });
  assert.match(small.stdout, /result_limit_exceeded: not even one item fits in 200 bytes/);
  const over = await query("1", { max_source_bytes: 100 });
  assert.equal(over.code, 4);
  assert.match(over.stderr, /max_source_bytes is 100/);
});

Deno.test("debug.nav follows only a relationship that leads somewhere", async () => {
  using app = folder({ ...FOLDERS, ...application("(fail 1)") });
  await app.ptc(["run", "ptc.json", ...INSPECT]);
  const install = {
    "debug.nav": snapshot("inspection", "inspection"),
    t: snapshot("trace", "traces"),
  };
  const follow = async (index, options) => {
    const source = `(let [id "${onlyRun(app)}"
                          [error] (:items (debug.nav/read id {"collection" "execution_errors"}))]
                      (debug.nav/follow id (nth (:relationships error) ${index}) ${options}))`;
    const files = reader(source, install, "debug.nav");
    for (const [name, content] of Object.entries(files)) app.write(name, content);
    const output = `out/${app.list("out").length}.json`;
    const { code, stderr } = await app.ptc([...RUN, "--private-output", output]);
    assert.equal(code, 0, stderr);
    return JSON.parse(app.read(output));
  };
  const { relationship, page } = await follow(0, "{:limit 1}");
  assert.deepEqual([relationship.rel, page.items[0].data.status], ["boundary_failure", "error"]);
  assert.equal((await follow(1, "{}")).reason, "relationship_unavailable");
  assert.equal((await follow(0, '{"status" "ok"}')).reason, "invalid_options");
});
