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
    "replay.jsonl": [{ ...line, request_hash: `sha256:${"0".repeat(64)}` }, line]
      .map((entry) => `${JSON.stringify(entry)}\n`).join(""),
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

Deno.test("a key that an env file would garble is refused, and never sent", async () => {
  await using model = startModelServer([{ text: "a" }]);
  using app = folder(project(model.selector));
  for (
    const [value, remedy] of [
      ['"key-1', /Close the quote/],
      ['"key"-1', /whole value in quotes/],
      ["“key-1”", /straight quotes/],
      ["${OTHER}", /not filled in/],
    ]
  ) {
    app.write(".env", `OTHER=1\nPTC_TEST_KEY=${value}\n`);
    const { stderr } = await app.ptc(["run", "."]);
    assert.match(stderr, /environment_file_unreadable[^]*\.env:2/);
    assert.match(stderr, remedy);
  }
  app.write(".env", `PTC_TEST_KEY='"key"-\${1}' # the key\n`);
  await app.ptc(["run", "."]);
  const sent = model.requests.map(({ headers }) => headers.get("authorization"));
  assert.deepEqual(sent, ['Bearer "key"-${1}']);
});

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
