import assert from "node:assert/strict";
import { withEnvelope } from "../support/envelope.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, folder } from "../support/ptc.ts";

const ASK = '{"messages" [{"role" "user" "content" "hi"}]}';
const REQUEST = '{"messages":[{"content":"hi","role":"user"}]}';
const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(REQUEST));
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

function project(selector) {
  const installation_revision = "v1";
  const body =
    `(let [ask (fn [model] (:content (:value (tool/llm-request (assoc ${ASK} "model" model)))))]
    (ask "live") ; a comment
    [(:city input) (ask "replay") "two\nlines"])`;
  const { "main.clj": source, "ptc.json": manifest } = application(body, {
    input: { path: "input.json" },
    providers: { workflow: [{ name: "live" }, { name: "replay" }] },
  });
  const request_hash = `sha256:${new Uint8Array(digest).toHex()}`;
  const line = { schema_version: 1, request_hash, response: { content: "sí" } };
  return {
    "main.clj": source,
    "ptc.json": json(manifest),
    "input.json": json({ city: "Malmö" }),
    "replay.jsonl": `${JSON.stringify(line)}\n`,
    ".env": "# The model's key\nOTHER=1\nPTC_TEST_KEY=key-1\n",
    "ptc-host.json": json({
      credentials: { key: { env: "PTC_TEST_KEY" } },
      install: {
        live: { source: "llm", installation_revision, model: selector, credential: "key" },
        replay: { source: "llm_replay", installation_revision, fixtures: "replay.jsonl" },
      },
    }),
    "ptc-project.json": json({
      kind: "ptc-project",
      version: 1,
      application: { path: "ptc.json" },
      host: { path: "ptc-host.json", env_file: { path: ".env" } },
    }),
  };
}

const EDITORS = {
  "a BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "blank lines and trailing spaces": (text) => `\n \n${text.trimEnd()} \t\n\n`,
  "CR line ends": (text) => text.replaceAll("\n", "\r"),
  "no last line end": (text) => text.trimEnd(),
};

for (const [habit, save] of Object.entries(EDITORS)) {
  Deno.test(`every kind of file may be saved with ${habit}`, async () => {
    await using model = startModelServer([{ text: "a" }]);
    const files = Object.entries(project(model.selector));
    using app = folder(Object.fromEntries(files.map(([name, text]) => [name, save(text)])));
    const { stdout, stderr } = await app.ptc(["run", "."]);
    assert.equal(stdout, '["Malmö","sí","two\\nlines"]\n', stderr);
    assert.equal(model.requests[0].headers.get("authorization"), "Bearer key-1");
  });
}

Deno.test("a BOM and CRLF change no digest, and a span still finds its form", async () => {
  using app = folder(application('["é"\n  (inc 1)]'));
  const clean = await app.ptc(["validate", "ptc.json"]);
  app.write("main.clj", EDITORS["a BOM and CRLF"](app.read("main.clj")));
  assert.deepEqual(await app.ptc(["validate", "ptc.json"]), clean);

  const broken = new TextEncoder().encode(
    EDITORS["a BOM and CRLF"](application('["é"\n  (absent 1)]')["main.clj"]),
  );
  Deno.writeFileSync(app.path("main.clj"), broken);
  const { span } = (await withEnvelope(app, ["validate", "ptc.json"])).envelope.error;
  assert.equal(new TextDecoder().decode(broken.subarray(span.start_byte, span.end_byte)), "absent");
});
