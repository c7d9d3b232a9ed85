import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { application, folder, ptc, spawnPtc } from "../support/ptc.ts";
import { HOSTED, hosted } from "../support/repl.ts";
import { sleep, until } from "../support/wait.ts";

const evals = (...forms) => forms.flatMap((form) => ["-e", form]);
const records = (text) => text.trim().split("\n").map((line) => JSON.parse(line));
const REVIEW = [...HOSTED, "--mission", "review"];
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());

/** A session on a pipe, fed one form at a time. */
function converse(app, args) {
  const child = spawnPtc(["repl", ...args], { cwd: app.dir });
  const writer = child.stdin.getWriter();
  const seen = { stdout: "", stderr: "" };
  const drained = Object.keys(seen).map(async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) seen[name] += text;
  });
  return {
    child,
    seen,
    send: (form) => writer.write(new TextEncoder().encode(`${form}\n`)),
    shows: (name, pattern) => until(() => pattern.exec(seen[name]), () => JSON.stringify(seen)),
    async ended() {
      const [{ code }] = await Promise.all([child.status, ...drained]);
      await writer.close().catch(() => {});
      return code;
    },
  };
}

/** A project that has run once, with a secret in its private evidence. */
async function projectWithRun() {
  const app = folder({
    ...application(`(println "s3cret") 1`),
    "ptc-project.json": {
      kind: "ptc-project",
      version: 1,
      application: { path: "ptc.json" },
      artifacts: { root: ".ptc", trace: true, inspection: true, result: false, envelope: false },
    },
    "own/": "",
    "out/": "",
  });
  const { code, stderr } = await app.ptc(["run", "."]);
  assert.equal(code, 0, stderr);
  return app;
}

const PROFILE = [
  "repl",
  "--project",
  "ptc-project.json",
  "--session-trace-dir",
  "own",
  "--profile",
];
const PUBLIC = [...PROFILE, "run-analysis-v1"];
const PRIVATE = [...PROFILE, "private-run-analysis-v1"];
const RUN_ID = `(def id (get-in (analysis/runs {}) ["items" 0 "run_id"]))`;

Deno.test("definitions and the last three values carry from form to form", async () => {
  const forms = ["(def x 40)", "(+ x 2)", "(inc *1)", "[*1 *2]", `(println "hi") (return {:a 1})`];
  assert.deepEqual(await ptc(["repl", ...evals(...forms)]), {
    code: 0,
    stdout: "#'x\n42\n43\n[43 42]\nhi\n{:a 1}\n",
    stderr: "",
  });
});

Deno.test("a setup file precedes a script, stdin or a pipe, however it was saved", async () => {
  using app = folder({
    "setup.clj": '\ufeff(def s "é\r\nb")\r\n(return 0)',
    "go.clj": "(count s)",
  });
  for (const rest of [["go.clj"], ["-"], []]) {
    const { code, stdout } = await app.ptc(["repl", "-l", "setup.clj", ...rest], {
      stdin: rest[0] === "go.clj" ? "" : "\ufeff(count\r\n s)",
    });
    assert.deepEqual([code, stdout], [0, "0\n3\n"]);
  }
});

Deno.test("an error shows its place and source line, and stops later forms", async () => {
  using app = folder({ "lib.clj": '(defn f [a]\n  (+ a "x"))' });
  const { code, stdout, stderr } = await app.ptc(["repl", "-l", "lib.clj", ...evals("(f 1)", "2")]);
  assert.deepEqual([code, stdout], [5, "#'f\n"]);
  assert.match(stderr, /type_error\n {2}at lib.clj:2:3\n {2}\| {3}\(\+ a "x"\)\)\n {2}\| {3}\^/);
});

Deno.test("on a pipe, forms span lines and a failed one changes nothing", async () => {
  const stdin = `(def x 1)\n\n; (\n(str "a)\n" \\( ; )\n x)\n(do (def x 2) (fail :no))\n(+ 1]\n` +
    "[x *1]\n:quit\n3\n";
  const { code, stdout, stderr } = await ptc(["repl"], { stdin });
  assert.deepEqual([code, stdout], [0, `#'x\n"a)\\n(1"\n[1 "a)\\n(1"]\n`]);
  assert.match(stderr, /\(fail :no\)[^]*parse_error/);
});

Deno.test("a large value is shortened for display and kept whole", async () => {
  const args = ["repl", "--preview-chars", "64", ...evals("(range 10000)", "(count *1)")];
  const { stdout, stderr } = await ptc(args);
  const [shown, count] = stdout.split("\n");
  assert(shown.length <= 64 && shown.includes("more"));
  assert.equal(count, "10000");
  assert.match(stderr, /shortened/);
});

Deno.test("only a prompt has room for more than 128 forms", async () => {
  const forms = Array.from({ length: 200 }, (_, i) => `${i}`);
  const piped = await ptc(["repl"], { stdin: forms.join("\n") });
  assert.deepEqual([piped.code, piped.stdout], [0, `${forms.join("\n")}\n`]);
  const named = await ptc(["repl", ...evals(...forms)]);
  assert.equal(named.code, 6);
  assert.match(named.stderr, /subordinate_evaluations \(128\)/);
});

Deno.test("options that do not fit the session are refused by name", async () => {
  using app = folder({ ...hosted(), "big.clj": " ".repeat(200_000) });
  const cases = [
    [["--mission", "review"], /--mission needs --manifest/],
    [["--host-config", "host.json"], /--host-config needs --manifest/],
    [["--resource", "traces=."], /--resource needs --profile/],
    [[...HOSTED, "--mission", "nope"], /Choose from: other, review\./],
    [["--manifest", "ptc.json"], /--host-config/],
    [["--manifest", "ptc.json", "--profile", "run-analysis-v1"], /exclude each other/],
    [["--profile", "run-analysis-v1"], /needs the resource traces/],
    [["--preview-chars", "63"], /64 to 65536/],
    [["--trace", "t.private.jsonl"], /normal trace/],
    [["-e", "1", "big.clj"], /exclude each other/],
    [["big.clj"], /subordinate_source_bytes/],
    [["absent.clj"], /does not exist/],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr } = await app.ptc(["repl", ...args]);
    assert(code > 0 && stdout === "", args.join(" "));
    assert.match(stderr, message);
  }
});

Deno.test("a workflow session has the workflow's code and input, and leaves a trace", async () => {
  using app = folder({
    ...application("(inc (:n input))", { input: { value: { n: 1 } }, missions: { m: {} } }),
    "traces/": "",
  });
  const { code, stdout, stderr } = await app.ptc(["repl", "-m", "ptc.json", "--trace", "traces"], {
    stdin: `(main/run data/input)\n(str "s3cret")\n(review/pid)\n(data/tickets)`,
  });
  assert.deepEqual([code, stdout], [0, `2\n"s3cret"\n`]);
  assert.equal(stderr.match(/pass --mission with one of: m\./g).length, 2);
  assert(!app.read(`traces/${app.list("traces")[0]}`).includes("s3cret"));
  app.write("own/", "");
  const query = `((juxt :status :evaluations) (first (:items (analysis/runs {}))))`;
  const read = await app.ptc([
    ...["repl", "--profile", "run-analysis-v1", "--resource", "traces=traces"],
    ...["--session-trace-dir", "own", "-e", query],
  ]);
  assert.equal(read.stdout, `["ok" 4]\n`, read.stderr);
});

Deno.test("a mission session opens only that mission's servers, once", async () => {
  using app = folder(hosted());
  const stdin = "(= (review/pid) (review/pid))\ndata/tickets\n(dir)\ndata/nope\n:context";
  const { code, stdout, stderr } = await app.ptc(["repl", ...REVIEW], { stdin });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^true\n\[1 2\]\n\["review"\]\n\{.*review\/pid.*\nsha256:[0-9a-f]{64}\n$/);
  assert.match(stderr, /available: data\/tickets/);
  assert.match((await app.ptc(["repl", ...HOSTED, "-e", "1"])).stderr, /command_not_found/);
});

Deno.test("a form's time limit ends the form, and the count of forms ends the session", async () => {
  const limits = { evaluation_timeout_ms: 300, subordinate_evaluations: 2 };
  using app = folder(application("1", { limits }));
  const { code, stdout, stderr } = await app.ptc(["repl", "-m", "ptc.json", "--trace", "t.jsonl"], {
    stdin: "(loop [] (recur))\n1\n2\n3",
  });
  assert.deepEqual([code, stdout], [6, "1\n"]);
  assert.match(stderr, /evaluation_timeout_ms \(300\)/);
  assert.equal(stderr.match(/subordinate_evaluations \(2\)/g).length, 1);
  const events = records(app.read("t.jsonl"));
  assert.equal(events.find(({ type }) => type === "limit-exceeded").data.limit_value, 300);
  assert.equal(events.at(-1).data.limit, "subordinate_evaluations");
});

Deno.test("an agent that gives up ends its form only", async () => {
  using app = folder({
    "ptc.json": {
      version: 1,
      workflow: { components: [{ library: "agent.main" }], entry: "agent.main/run" },
      input: { value: {} },
      providers: { workflow: [{ name: "model" }] },
      missions: { default: {} },
    },
    "host.json": {
      install: {
        model: { source: "llm_replay", installation_revision: "v1", fixtures: "r.jsonl" },
      },
    },
    "r.jsonl": JSON.stringify({
      schema_version: 1,
      request_hash: `sha256:${"0".repeat(64)}`,
      response: { content: "" },
    }),
  });
  const stdin = `(def x 1)\n(agent.core/run "task" {"max_turns" 0})\n(agent.core/run "task" {})\nx`;
  const { code, stdout, stderr } = await app.ptc(["repl", ...HOSTED], { stdin });
  assert.deepEqual([code, stdout], [0, "#'x\n1\n"], stderr);
  assert.match(stderr, /invalid_agent_config[^]*replay_fixture_missing/);
});

Deno.test("at the deadline servers stop unprompted, and the next form ends the session", async () => {
  using app = folder(hosted({ limits: { run_duration_ms: 5000 } }));
  const session = converse(app, REVIEW);
  await session.send("(review/pid)");
  const [pid] = await session.shows("stdout", /\d+/);
  await until(() => !isRunning(pid));
  await session.send("1");
  assert.equal(await session.ended(), 6);
  assert.match(session.seen.stderr, /run_duration_ms \(5000\)/);
});

Deno.test("SIGINT stops one form, and SIGTERM the session, with its trace", async () => {
  using app = folder({ ...hosted(), "server.log": "" });
  const session = converse(app, [...REVIEW, "--trace", "t.jsonl"]);
  await session.send("(def x 7)");
  const spin = "(loop [] (recur))";
  const forms = ["(tool/s.stall {})", spin, `(sorted-set-by (fn [a b] ${spin}) 1 2)`];
  for (const [i, form] of forms.entries()) {
    await session.send(`(do (def x 0) (tool/s.pid {"n" ${i}}) ${form})`);
    await until(
      () => app.read("server.log").includes(i ? `{"n":${i}}` : '"stall"'),
      () => `${form} to start: ${JSON.stringify(session.seen)}`,
    );
    await sleep(100);
    session.child.kill("SIGINT");
    await session.shows("stderr", new RegExp(`(form was interrupted[^]*){${i + 1}}`));
  }
  await session.send("[x (review/pid)]");
  const [, pid] = await session.shows("stdout", /\[7 (\d+)\]/);
  assert.match(app.read("server.log"), /notifications\/cancelled/);
  session.child.kill("SIGTERM");
  assert.equal(await session.ended(), 5);
  assert.equal(records(app.read("t.jsonl")).at(-1).data.reason, "run_interrupted");
  assert(!isRunning(pid));
});

Deno.test("a private manifest starts nothing without an authorized terminal", async () => {
  using app = folder({ ...hosted({ events: { policy: "private" } }), "a.clj": "1" });
  const terminal = "--private-terminal";
  const attempts = [[], [terminal], [terminal, "-e", "1"], [terminal, "-l", "a.clj"]];
  for (const args of [...attempts, ["--private-unattended", "-e", "1"]]) {
    const { code, stdout, stderr } = await app.ptc(["repl", ...REVIEW, ...args]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, /private/);
  }
  assert(!app.list().includes("server.log"));
});

Deno.test("the public profile reads traces, and reports in JSON Lines", async () => {
  using app = await projectWithRun();
  const turns = `(analysis/read id {"collection" "execution_prints"})`;
  const forms = evals(RUN_ID, turns, "[(count id) 1.0 12345678901234567890]");
  const args = [...PUBLIC, "--format", "jsonl", "--continue-on-error", ...forms];
  const { code, stdout } = await app.ptc(args);
  const all = records(stdout);
  assert.equal(code, 5);
  assert.deepEqual(all.map(({ type, result }) => result?.status ?? type), [
    ...["session-started", "ok", "error", "ok", "session-closed", "command-error"],
  ]);
  assert.match(all[2].result.error.message, /evidence_unavailable/);
  assert(stdout.includes('"value":[30,1.0,12345678901234567890]'));
  const trace = app.read(all[4].trace_path);
  assert.equal(records(trace)[0].data.session_profile.digest, all[0].profile_digest);
  assert(!trace.includes("execution_prints"));
  const described = await ptc(["repl", "--describe-profile", "run-analysis-v1", "--format=jsonl"]);
  assert.equal(JSON.parse(described.stdout).digest, all[0].profile_digest);
  const granted = await app.ptc([...PUBLIC, "-e", "(map :name (:value (tool/cap-list {})))"]);
  assert.deepEqual(granted.stdout.match(/[\w.-]+/g), JSON.parse(described.stdout).capabilities);
});

Deno.test("the private profile needs consent, and keeps evidence out of errors", async () => {
  using app = await projectWithRun();
  for (const gate of [[], ["--private-terminal"], ["--private-unattended", "--output", "out/a"]]) {
    assert.equal((await app.ptc([...PRIVATE, ...gate, "-e", "1"])).code, 2);
  }
  const secret = `(re-find #"s3.*t\\b" (str (analysis/read id {"collection" "execution_prints"})))`;
  const forms = evals(RUN_ID, `(def s (subs ${secret} 0 6))`, "s", "(+ 1 s)", "(fail s)", "idd");
  const { stdout, stderr } = await app.ptc([
    ...[...PRIVATE, "--private-unattended", "--continue-on-error", ...forms],
  ]);
  assert.match(stdout, /^"s3cret"$/m, stderr);
  assert.match(stderr, /type_error[^]*redacted[^]*idd is not defined/);
  assert(!stderr.includes("s3cret"));
  assert.match(app.list("own")[0], /^cmd-\w+\.jsonl$/);
  assert(!app.read(`own/${app.list("own")[0]}`).includes("s3cret"));
});

Deno.test("a profile's one value goes to a new file, for its owner only", async () => {
  using app = await projectWithRun();
  const args = [...PRIVATE, "--private-unattended", "--private-output", "out/a.json"];
  const first = await app.ptc([...args, "-e", "(range 3)"]);
  assert.deepEqual([first.code, first.stdout, app.read("out/a.json")], [0, "", "[0,1,2]\n"]);
  assert.equal(Deno.statSync(app.path("out/a.json")).mode & 0o777, 0o600);
  assert.match((await app.ptc([...args, "-e", "1"])).stderr, /destination_exists/);
  const output = [...PUBLIC, "--output", "out/b.json"];
  assert.match((await app.ptc([...output, ...evals("1", "2")])).stderr, /exactly one/);
  assert.match((await app.ptc([...output, "-e", "inc"])).stderr, /result_invalid/);
  assert.deepEqual(app.list("out"), ["a.json"]);
});

Deno.test("a profile refuses an empty folder, and outputs that overlap its inputs", async () => {
  using app = await projectWithRun();
  Deno.symlinkSync(app.path(".ptc/traces"), app.path("alias"));
  const refusal = async (traces, ...rest) => {
    const { stdout } = await app.ptc([
      ...["repl", "--profile", "run-analysis-v1", "--format", "jsonl", "-e", "1"],
      ...["--resource", `traces=${traces}`, "--session-trace-dir", ...rest],
    ]);
    assert(!stdout.includes(app.dir));
    const { directory_conflict, message } = JSON.parse(stdout);
    return directory_conflict ? Object.values(directory_conflict).join(" ") : message;
  };
  assert.match(await refusal(".ptc", "own"), /holds no run/);
  assert.equal(await refusal(".ptc/traces", "alias"), "resource.traces session_trace same");
  assert.equal(await refusal("alias", "."), "resource.traces session_trace right_contains_left");
  assert.equal(await refusal("alias", "own", "--output", "alias/a"), "resource.traces output same");
  assert.equal(app.list(".ptc/traces").length, 1);
});
