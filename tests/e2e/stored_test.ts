import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { folder, ROOT } from "../support/ptc.ts";

const STORED = join(ROOT, "fixtures/stored");
const RUN = ["run", "shop/ptc.json", "--host-config", "shop/ptc-host.json"];
const FOLDERS = ["traces", "inspection"];

function stored(release) {
  const app = folder();
  cpSync(join(STORED, release), app.dir, { recursive: true });
  cpSync(join(STORED, "shop"), app.path("shop"), { recursive: true });
  return { ...app, runId: app.list("traces")[0].replace(".jsonl", "") };
}

for (const release of readdirSync(STORED).filter((name) => /^\d/.test(name))) {
  Deno.test(`a recording of ${release} replays to its result`, async () => {
    using app = stored(release);
    const expected = { code: 0, stdout: app.read("result.json"), stderr: "" };
    assert.deepEqual(await app.ptc([...RUN, "--replay", "recording"]), expected);
  });

  Deno.test(`the model fixture of ${release} answers its request`, async () => {
    using app = stored(release);
    const fixtures = "recording/model.replay.jsonl";
    const model = { source: "llm_replay", installation_revision: "v1", fixtures };
    app.write("host.json", { install: { model } });
    const manifest = JSON.parse(app.read("shop/ptc.json"));
    const providers = { workflow: manifest.providers.workflow };
    app.write("shop/ptc.json", { ...manifest, providers, missions: { default: {} } });
    const form =
      `(get (llm/request {"messages" [{"role" "user" "content" (:task data/input)}]}) "content")`;
    const { stdout, stderr } = await app.ptc(
      ["repl", "--manifest", "shop/ptc.json", "--host-config", "host.json", "-e", form],
    );
    assert.match(stdout, /tool\/echo.*Zoë/, stderr);
  });

  Deno.test(`the trace and inspection file of ${release} open`, async () => {
    using app = stored(release);
    const read = `(fn [name] (get (analysis/read "${app.runId}" {"collection" name}) "items"))`;
    const { stdout, stderr } = await app.ptc([
      ...["repl", "--profile", "private-run-analysis-v1", "--private-unattended"],
      ...FOLDERS.flatMap((name) => ["--resource", `${name}=${name}`]),
      "-e",
      `(let [read ${read} run (first (get (analysis/runs {"view" "full"}) "items"))]
         [(get run "status") (get-in run ["llm_spend" "total_cost" "microunits"])
          (mapv #(get-in % ["result" "status"]) (read "capability_calls"))
          (get-in (first (read "capability_calls")) ["arguments" "id"])
          (count (read "model_exchanges")) (count (read "generated_sources"))
          (get (first (read "execution_prints")) "prints")])`,
    ]);
    assert.equal(
      stdout,
      '["ok" 105 ["ok" "error"] 12345678901234567890 1 2 ["ordered"]]\n',
      stderr,
    );
  });
}
