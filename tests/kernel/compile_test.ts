import assert from "node:assert/strict";
import { sha256Hex } from "../../lib/json/mod.ts";
import { compile, readInput, summarize } from "../../lib/kernel/mod.ts";
import {
  answer,
  application,
  component,
  inputOf,
  mission,
  model,
  run,
  thrown,
  valueOf,
} from "./support.ts";

const refused = (body, setup) => thrown(() => compile(application(body, setup), "app"));

Deno.test("a compile error has its span, and for the terminal its file and source line", async () => {
  const { code, source, span, terminal } = await refused(`  (str "é" nope)`);
  assert.equal(code, "undefined_variable");
  assert.deepEqual(source, { kind: "component", name: "main.clj" });
  assert.deepEqual(span, { start_byte: 40, end_byte: 44 });
  const { file, line, column, excerpt } = terminal;
  assert.deepEqual([file, line, column, excerpt], ["app/main.clj", 3, 12, `  (str "é" nope))`]);
});

Deno.test("the remedy for a left-out form is what to write instead", async () => {
  const { message, terminal } = await refused("(try 1)");
  assert.match(message, /does not support/);
  assert.equal(terminal.detail, "try is not available in PTC-Lisp");
  assert.match(terminal.remedy, /^Check values first/);
});

Deno.test("a component graph that is not closed, unique and acyclic is refused", async () => {
  const main = component("main", "(ns main) (defn run [x] x)");
  const cases = [
    [[main, { library: "kernl" }], /Did you mean kernel/],
    [[main, { library: "cap" }, { library: "cap" }], /twice/],
    [[main, component("llm", "(ns mine)"), { library: "agent.core" }], /id of the library llm/],
    [[{ ...main, dependencies: ["kernel"] }], /library.*kernel/],
    [[{ ...main, dependencies: ["b"] }, component("b", "(ns b)", ["main"])], /cycl/],
  ];
  for (const [components, words] of cases) {
    const { code, terminal } = await refused("", { components });
    assert.equal(code, "bundle_invalid");
    assert.match(`${terminal.detail} ${terminal.remedy}`, words);
  }
});

Deno.test("the entry must be a public function of the input", async () => {
  const misspelt = await refused("1", { entry: "main/runn" });
  assert.equal(misspelt.code, "entry_invalid");
  assert.match(misspelt.terminal.detail, /Did you mean main\/run/);
  const components = [component("main", "(ns main) (defn run [a b] a)")];
  assert.equal((await refused("", { components })).code, "entry_invalid");
  const lost = await refused(`(kernel/eval-source "default" "1")`, { missions: [] });
  assert.equal(lost.code, "mission_undeclared");
});

Deno.test("a tool that is not granted stops the run before it starts", async () => {
  for (const tool of ["llm-request", "srv.echo", "kernel-agent-protocol-error"]) {
    const { code, message } = await thrown(() => run(`(tool/${tool} {})`));
    assert.equal(code, "capability_requirement_missing");
    assert.ok(message.includes(tool));
  }
  const missions = [mission("m", { components: [{ library: "kernel" }] })];
  assert.match((await thrown(() => run("1", { missions }))).terminal.remedy, /from the workflow/);
});

Deno.test("only agent.core may call the agent's routes, even where it is selected", async () => {
  const source = "(ns other) (defn run [x] (tool/kernel-agent-protocol-error {}))";
  const { diagnostic, usage } = await run("", {
    components: [component("other", source), { library: "agent.core" }],
    entry: "other/run",
    providers: [model("m", () => answer({}))],
  });
  assert.match(diagnostic.terminal.detail, /only the shipped agent loop/);
  assert.equal(usage.agent_protocol_errors, 0);
});

Deno.test("an override replaces the source it was derived from, and no other", async () => {
  const hash = async (text) => `sha256:${await sha256Hex(text)}`;
  const source = "(ns main) (defn run [x] 2)";
  const override = {
    mission: null,
    componentId: "main",
    baseSourceHash: await hash(application("1").components[0].source),
    sourceHash: await hash(source),
    source,
    provenance: null,
  };
  assert.equal(await valueOf("1", { override }), 2);
  assert.equal((await refused("3", { override })).code, "override_invalid");
});

Deno.test("the summary lists each mission's grants, and hashes follow the source", async () => {
  const components = [component("w", "(ns w) (defn f [] 1) (defn- g [] 2)")];
  const missions = [
    mission("a", { components, data: { b: 1, a: 2, "no form": 3 }, providers: ["srv"] }),
    mission("bare"),
  ];
  const summary = async (body) => summarize(await compile(application(body, { missions })));
  const [one, two] = [await summary("1"), await summary("2")];
  const grants = { data: ["data/a", "data/b"], exports: ["w/f"], providers: ["srv"] };
  assert.deepEqual(one.mission_grants.a, grants);
  assert.equal(one.mission_bundle_hashes.bare, null);
  assert.match(one.workflow_bundle_hash, /^[0-9a-f]{64}$/);
  assert.notEqual(one.workflow_bundle_hash, two.workflow_bundle_hash);
  assert.deepEqual(one.mission_bundle_hashes, two.mission_bundle_hashes);
});

Deno.test("a bad input is refused with its place and without its content", async () => {
  const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const input = { file: "in.schema.json", schema: JSON.stringify(schema) };
  const compiled = await compile(application("1", { contracts: { input, result: null } }));
  const cases = [
    [`{\n"n": "canary"}`, "input_contract_failed", "/n", 2],
    ["{}", "input_contract_failed", "/n", 1],
    ["[]", "input_invalid", null, 1],
    [`{"canary":1,\n"canary":2}`, "duplicate_property", null, 2],
    [`{\n\ncanary`, "invalid_json", null, 3],
  ];
  for (const [text, ...expected] of cases) {
    const failure = await thrown(() => readInput(compiled, inputOf(text)));
    assert.deepEqual([failure.code, failure.path, failure.terminal.line], expected);
    assert.doesNotMatch(JSON.stringify(failure), /canary/);
  }
  const content = new TextEncoder().encode(`\uFEFF{"n": 1}\r\n`);
  assert.deepEqual(readInput(compiled, { ...inputOf(""), content }).value, { n: 1 });
});
