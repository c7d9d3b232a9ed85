import assert from "node:assert/strict";
import { startModelServer } from "../support/model_server.ts";
import { application, folder } from "../support/ptc.ts";
import { serviceAccount, VENDORS } from "../llm/vendors.ts";

const KEY = "sk-declared";

Deno.test("every route runs inside the provider worker's grant, and ignores ambient keys", async () => {
  await using servers = new AsyncDisposableStack();
  const install: Record<string, object> = {};
  const credentials: Record<string, object> = {};
  const received = [];
  for (const [i, [name, [dialect]]] of Object.entries(VENDORS).entries()) {
    const token = { body: { access_token: KEY, expires_in: 3599 } };
    const signsIn = name.startsWith("google_vertex");
    const server = servers.use(
      startModelServer([...signsIn ? [token] : [], { body: dialect.answer(name) }]),
    );
    const address = name.startsWith("openai-compat")
      ? { model: server.selector }
      : { model: name, base_url: server.origin };
    credentials[`m${i}`] = { literal: signsIn ? (await serviceAccount(server.url)).key : KEY };
    install[`m${i}`] = {
      source: "llm",
      installation_revision: "v1",
      credential: `m${i}`,
      ...address,
    };
    received.push(server.requests);
  }
  const aliases = Object.keys(install);
  const request = '{"model" alias "messages" [{"role" "user" "content" "hi"}]}';
  using project = folder({
    "host.json": { credentials, install },
    ...application(
      `(return (mapv (fn [alias] (get-in (tool/llm-request ${request}) [:value "content"])) (get input "aliases")))`,
      { input: { value: { aliases } }, providers: { workflow: aliases.map((name) => ({ name })) } },
    ),
  });
  const env = {
    ANTHROPIC_API_KEY: "ambient",
    OPENAI_API_KEY: "ambient",
    AWS_BEARER_TOKEN_BEDROCK: "ambient",
  };
  const { stdout, stderr } = await project.ptc(["run", "ptc.json", "--host-config", "host.json"], {
    env,
  });
  assert.equal(stdout.trim(), JSON.stringify(Object.keys(VENDORS)), stderr);
  for (const requests of received) {
    assert.match([...requests.at(-1)!.headers].join(), new RegExp(KEY));
  }
});
