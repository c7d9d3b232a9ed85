import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { loadPlan, openTarget } from "../../lib/config/mod.ts";
import { applyOverride } from "../../lib/config/override_target.ts";
import { hostWith, inFolder, manifest, plan, refusal } from "./helpers.ts";

const text = ({ content }) =>
  typeof content === "string" ? content : new TextDecoder().decode(content);
const sha256 = (source) => `sha256:${createHash("sha256").update(source).digest("hex")}`;
const component = (path) => ({ workflow: { components: [{ id: "main", path }] } });
const project = { kind: "ptc-project", version: 1, application: { path: "ptc.json" } };

Deno.test("a faulty manifest gives its code and pointer", async () => {
  // deno-fmt-ignore
  for (const [app, code, path] of [
    [{ workflow: { entry: undefined } }, "required_property_missing", "/workflow/entry"],
    [{ workflow: { components: [{ id: "main" }] } }, "required_property_missing", "/workflow/components/0/path"],
    [component("../main.clj"), "schema_violation", "/workflow/components/0/path"],
    [component("absent.clj"), "reference_missing", null],
    [{ input: { value: [] } }, "schema_violation", "/input/value"],
    [{ input: { value: undefined, path: "/etc/x" } }, "schema_violation", "/input/path"],
    [{ missions: { m: { providers: ["x"] } } }, "schema_violation", "/missions/*/providers"],
    [{ limits: { provider_cleanup_timeout_ms: 100 } }, "schema_violation", "/limits"],
    [{ limits: { live_provider_tasks: 9 } }, "installed_limit_exceeded", "/limits/live_provider_tasks"],
    [{ limits: { llm_total_tokens: 9 } }, "limit_unavailable", "/limits/llm_total_tokens"],
    ['{"input":{"value":{"a":1,"a":2}}}', "duplicate_property", "/input/value"],
    ["{", "invalid_json", null],
  ]) {
    const fault = await refusal(plan({ app }));
    assert.deepEqual([fault.code, fault.path], [code, path]);
  }
});

Deno.test("a link may not lead out of the manifest's folder", async () => {
  const files = {
    "app/ptc.json": manifest,
    "app/main.clj": { symlink: "../app-other/main.clj" },
    "app-other/main.clj": "",
  };
  assert.match((await refusal(plan({ files, target: "app/ptc.json" }))).message, /outside/);
});

Deno.test("input and mission data keep exact numbers and any key", async () => {
  const data = '{"__proto__":1.0,"n":123456789012345678901}';
  const app = JSON.stringify({
    ...manifest,
    input: { value: "DATA" },
    missions: { m: { data: "DATA" } },
  });
  const planned = structuredClone(await plan({ app: app.replaceAll('"DATA"', data) }));
  assert.deepEqual([text(planned.input), planned.application.missions[0].data], [data, data]);
});

Deno.test("source loses its BOM and carriage returns", async () => {
  const { application } = await plan({ files: { "main.clj": "\ufeff(ns main)\r\n; é\r\n" } });
  assert.equal(application.components[0].source, "(ns main)\n; é\n");
});

Deno.test("an input override replaces the manifest's, which is then not read", async () => {
  const files = {
    "ptc.json": { ...manifest, input: { path: "absent.json" } },
    "main.clj": "",
    "Other Input.json": '{"a":1}',
  };
  await inFolder(files, async (dir) => {
    const target = openTarget(`${dir}/ptc.json`);
    for (const input of ["Other Input.json", `${dir}/Other Input.json`]) {
      assert.equal(text((await loadPlan(target, { input })).input), '{"a":1}');
    }
    assert.equal(
      (await refusal(loadPlan(target, { input: "./Other Input.json" }))).code,
      "reference_missing",
    );
  });
});

Deno.test("a limit is the request, else the lesser of default and ceiling", async () => {
  const host = hostWith({}, {
    limits: {
      protocol_errors: 3,
      workflow_heap_words: 9e6,
      llm_total_tokens: 900,
      local_preflight_timeout_ms: 9000,
    },
  });
  const { limits } =
    (await plan({ host, app: { limits: { run_duration_ms: 60_000 } } })).application;
  assert.partialDeepStrictEqual(limits, {
    run_duration_ms: 60_000,
    protocol_errors: 3,
    workflow_heap_words: 8e6,
    llm_total_tokens: 900,
    llm_cost_microusd: null,
    local_preflight_timeout_ms: 9000,
  });
});

Deno.test("a contract outside the profile is refused at the offending node", async () => {
  const files = { "result.json": { type: "object", properties: { sum: { type: "int" } } } };
  const fault = await refusal(
    plan({ files, app: { contracts: { result_schema: { path: "result.json" } } } }),
  );
  assert.deepEqual([fault.code, fault.path, fault.terminal.line], [
    "contract_invalid",
    "/properties/sum/type",
    5,
  ]);
});

Deno.test("a folder opens its project file, whose host the command line overrides", async () => {
  const files = {
    "ptc-project.json": {
      ...project,
      host: { path: "conf/host.json" },
      artifacts: { root: ".ptc", trace: true },
    },
    "conf/host.json": hostWith({}, { limits: { protocol_errors: 3 } }),
  };
  const own = await plan({ files, target: ".", options: { hostConfig: undefined } });
  assert.equal(own.application.limits.protocol_errors, 3);
  assert.deepEqual([own.hostDir, own.project.artifacts.root], [
    `${own.project.dir}/conf`,
    `${own.project.dir}/.ptc`,
  ]);
  assert.equal((await plan({ files, target: "." })).application.limits.protocol_errors, 64);
  assert.equal((await refusal(plan({ target: "." }))).code, "application_not_found");
});

Deno.test("a faulty project file is reported as one, whatever its name", async () => {
  for (
    const [document, path] of [
      [{ ...project, application: { path: "a/../ptc.json" } }, "/application/path"],
      [{ ...project, artifacts: { root: "out", inspection: true } }, "/artifacts/trace"],
      ['{"kind":"ptc-project","host":{"path":"a","path":"b"}}', "/host"],
    ]
  ) {
    const fault = await refusal(plan({ files: { "dev.json": document }, target: "dev.json" }));
    assert.deepEqual([fault.code, fault.path], ["project_schema_invalid", path]);
  }
});

Deno.test("an override applies only when both of its digests match", async () => {
  const descriptor = {
    target: { environment: "workflow" },
    component_id: "main",
    base_source_hash: sha256("old"),
    source_hash: sha256("new"),
    path: "new.clj",
  };
  const load = (changes) =>
    plan({
      files: { "try/o.json": { ...descriptor, ...changes }, "try/new.clj": "new" },
      options: { overrideDescriptor: "try/o.json" },
    });
  const { override } = (await load({})).application;
  assert.equal(await applyOverride(override, "old"), "new");
  assert.equal((await refusal(applyOverride(override, "changed"))).path, "/base_source_hash");
  assert.equal((await refusal(applyOverride(override, undefined))).path, "/component_id");
  assert.equal((await refusal(load({ source_hash: sha256("other") }))).path, "/source_hash");
  assert.equal((await refusal(load({ path: "../main.clj" }))).path, "/path");
  assert.equal(
    (await refusal(load({ target: { environment: "mission", mission: "m" } }))).path,
    "/target",
  );
});
