import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { FILE_AGENT_ANSWERS } from "../../scripts/example_answers.ts";
import { startModelServer } from "../support/model_server.ts";
import { HOST, serve } from "../serve/support.ts";
import { folder, ptc, ROOT } from "../support/ptc.ts";

const EXAMPLES = join(ROOT, "fixtures/examples");
const ANSWER = {
  best: "lisbon",
  shops: [
    { name: "berlin", revenue: 2 * 240 + 5 * 35 + 4 * 120 },
    { name: "lisbon", revenue: 10 * 115 + 3 * 80 },
    { name: "oslo", revenue: 12 * 38 + 260 },
  ],
  total: 3241,
};

function result({ code, stdout, stderr }) {
  assert.equal(code, 0, `${stderr}\nIf a prompt changed, run scripts/record_examples.ts.`);
  return JSON.parse(stdout);
}

/** A copy of the demo. Its server starts in the checkout, where its package is installed. */
function demo(hostFile = "ptc-host.json", model = {}) {
  const copy = folder();
  cpSync(join(EXAMPLES, "file-agent"), copy.dir, {
    recursive: true,
    filter: (path) => !path.endsWith(".ptc"),
  });
  const host = JSON.parse(copy.read(hostFile));
  const { transport } = host.install.files;
  transport.cwd = ROOT;
  transport.args = transport.args.map((arg) => arg.replace(/(?<=^|=)files$/, copy.path("files")));
  Object.assign(host.install.model, model);
  copy.write(hostFile, host);
  return copy;
}

Deno.test("the demo prints the answer that its README shows", async () => {
  const cwd = join(EXAMPLES, "file-agent");
  const run = await ptc(["run", "ptc.json", "--host-config", "ptc-host.json"], { cwd });
  assert.deepEqual(result(run), ANSWER);
  assert.ok(Deno.readTextFileSync(join(cwd, "README.md")).includes(run.stdout));
});

Deno.test("the demo's answer follows changed and added files", async () => {
  using copy = demo();
  copy.write("files/oslo.csv", "\ufeffitem,quantity,unit_price\r\nsofa,3,900.5\r\n\r\n");
  copy.write("files/århus.csv", "item,quantity,unit_price\nlamp,1,40");
  assert.deepEqual(result(await copy.ptc(["run", "ptc-project.json"])), {
    best: "oslo",
    shops: [...ANSWER.shops.slice(0, 2), { name: "oslo", revenue: 2701.5 }, {
      name: "århus",
      revenue: 40,
    }],
    total: 1135 + 1390 + 2701.5 + 40,
  });
});

Deno.test("another host document runs the demo on a live server, which corrects its program", async () => {
  await using server = startModelServer([...FILE_AGENT_ANSWERS]);
  using copy = demo("ptc-host.live.json", { model: server.selector });
  const run = await copy.ptc(["run", "ptc.json", "--host-config", "ptc-host.live.json"]);
  assert.deepEqual(result(run), ANSWER);
  const [first, second] = server.requests.map(({ body }) => body);
  assert.equal(server.requests.length, 2);
  assert.match(
    first.messages[0].content,
    /\(tool\/files\.read \{"path" :string.*-> \{"content" :string\}/,
  );
  const [assistant, feedback] = second.messages.slice(-2);
  assert.equal(feedback.tool_call_id, assistant.tool_calls[0].id);
  assert.match(feedback.content, /line 5, column 8.*split-lines/s);
  assert.doesNotMatch(server.requests[1].text, /berlin|ptc-test-/);
});

Deno.test("a model that reads outside the server's folder is refused, and tries again", async () => {
  const unwrap = FILE_AGENT_ANSWERS[1].program.split("\n")[0];
  await using server = startModelServer([
    { program: `${unwrap} (ok (tool/files.read {"path" "../ptc.json"}))` },
    FILE_AGENT_ANSWERS[1],
  ]);
  using copy = demo("ptc-host.live.json", { model: server.selector });
  const run = await copy.ptc(["run", "ptc.json", "--host-config", "ptc-host.live.json"]);
  assert.deepEqual(result(run), ANSWER);
  const feedback = server.requests[1].body.messages.at(-1).content;
  assert.match(feedback, /domain_error/);
  assert.doesNotMatch(feedback, /ptc-test-/);
});

Deno.test("every tutorial step gives the result in its README", async () => {
  const cwd = join(EXAMPLES, "kernel-tutorial");
  const rows = [
    ...Deno.readTextFileSync(join(cwd, "README.md")).matchAll(/^\| `(.+?)`.*`(\{.*\})`/gm),
  ];
  assert.equal(rows.length, 5);
  await Promise.all(rows.map(async ([, step, expected]) => {
    const run = await ptc(["run", `${step}/ptc.json`, "--host-config", "ptc-host.replay.json"], {
      cwd,
    });
    assert.deepEqual(result(run), JSON.parse(expected));
  }));
});

Deno.test("the replay example answers its own review, and names the hash of another", async () => {
  const cwd = join(EXAMPLES, "llm-replay");
  const args = ["run", "ptc.json", "--host-config", "ptc-host.json"];
  assert.deepEqual(result(await ptc(args, { cwd })), { sentiment: "negative" });
  const miss = await ptc([...args, "--input", "-"], { cwd, stdin: '{"review":"Fine."}' });
  assert.equal(miss.code, 5);
  assert.match(miss.stderr, /replay_fixture_missing/);
  assert.match(miss.stderr, /sha256:[0-9a-f]{64}/);
});

Deno.test("a rate limit ends an agent, whose error leads to a retry that works", async () => {
  const limited = { status: 429, body: { error: { message: "Slow down" } } };
  await using server = startModelServer([limited, limited, { ...limited, status: 500 }, {
    program: "(return 7)",
  }]);
  const page = (await ptc(["docs", "libraries"])).stdout;
  const [, retrying] = /### Retrying[^]*?```clojure([^]*?)```/.exec(page);
  const components = [{ id: "main", path: "main.clj", dependencies: ["agent.core"] }];
  using app = folder({
    "host.json": {
      install: { model: { source: "llm", installation_revision: "v1", model: server.selector } },
    },
    "ptc.json": {
      version: 1,
      workflow: { components: [...components, { library: "agent.core" }], entry: "main/run" },
      input: { value: { task: "Count." } },
      providers: { workflow: [{ name: "model" }] },
      missions: { default: {} },
    },
  });
  const run = (body) => {
    app.write("main.clj", `(ns main) (defn run [{:keys [task]}] ${body})`);
    return app.ptc(["run", "ptc.json", "--host-config", "host.json"]);
  };
  const { stderr } = await run("(agent.core/run-value task {})");
  assert.match(stderr, /llm_rate_limited[^]*429: Slow down\.\n {2}fix: .*`ptc docs libraries`/);
  assert.equal(server.requests.length, 1);
  assert.equal(result(await run(retrying)), 7);
});

Deno.test("an agent option beside task is refused, or warned of where PtcRunner runs it", async () => {
  await using model = startModelServer(Array(3).fill({ program: "(return 7)" }));
  const input = { task: "Count.", "max-turns": 9, ticket: 12 };
  using app = folder({
    "host.json": {
      install: { model: { source: "llm", installation_revision: "v1", model: model.selector } },
    },
    "ptc.json": {
      version: 1,
      workflow: { components: [{ library: "agent.main" }], entry: "agent.main/run" },
      input: { value: { ...input, agent: {} } },
      providers: { workflow: [{ name: "model" }] },
      missions: { default: {} },
    },
    "alone.json": input,
  });
  const advice = /option max-turns stands beside task[^]*Move it under "agent"/;
  const refused = await app.ptc(["run", "ptc.json", ...HOST, "--input", "alone.json"]);
  assert.match(refused.stderr, /^error: execution\/invalid_agent_config/);
  assert.match(refused.stderr, advice);
  assert.equal(model.requests.length, 0);

  const warned = await app.ptc(["run", "ptc.json", ...HOST]);
  assert.equal(result(warned), 7);
  assert.match(warned.stderr, advice);

  await using server = await serve(app.dir, ["a=ptc.json", ...HOST]);
  for (const _ of [1, 2]) {
    assert.equal((await server.run("a", { ...input, agent: {} })).status, 200);
  }
  assert.equal((await server.stop()).stderr.match(/stands beside task/g).length, 1);
});
