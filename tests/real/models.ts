/**
 * `deno task test:real`: the local routes against a real Ollama and a real `llama-server`, both of
 * which must be on the PATH (from separate conda environments: their libraries clash). The first
 * run downloads a 270 MB model into `.peers/`.
 */

import assert from "node:assert/strict";
import { freePort } from "../support/port.ts";
import { folder, ROOT } from "../support/ptc.ts";
import { ask, askInVain, never, open } from "../llm/setup.ts";
import { sleep } from "../support/wait.ts";

const REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct";
const FILES = [
  "config.json",
  "model.safetensors",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
];
const CACHE = `${ROOT}/.peers/smollm2`;
/** ChatML with tools, which the model's own template lacks. */
const TEMPLATE = `{{ if .Tools }}<|im_start|>system
Tools: {{ .Tools }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

async function download() {
  await Deno.mkdir(`${CACHE}/source`, { recursive: true });
  for (const name of FILES) {
    const path = `${CACHE}/source/${name}`;
    if (await Deno.stat(path).catch(() => null)) continue;
    const response = await fetch(`https://huggingface.co/${REPOSITORY}/resolve/main/${name}`);
    assert(response.ok, `${name}: status ${response.status}`);
    await Deno.writeFile(`${path}.part`, response.body!);
    await Deno.rename(`${path}.part`, path);
  }
  await Deno.writeTextFile(
    `${CACHE}/Modelfile`,
    `FROM ./source\nPARAMETER num_thread 1\nTEMPLATE """${TEMPLATE}"""\n`,
  );
}

async function start(command: string, args: string[], healthUrl: string, env = {}) {
  const child = new Deno.Command(command, { args, env, stdout: "null", stderr: "null" }).spawn();
  const stop = async () => void (child.kill(), await child.status);
  for (let tries = 0; tries < 600; tries++) {
    const response = await fetch(healthUrl).catch(() => null);
    await response?.body?.cancel();
    if (response?.ok) return { [Symbol.asyncDispose]: stop };
    await sleep(100);
  }
  await stop();
  assert.fail(`${command} did not start`);
}

async function output(command: string, args: string[], env = {}) {
  const { code, stdout, stderr } = await new Deno.Command(command, { args, env, cwd: CACHE })
    .output();
  return {
    code,
    stdout: new TextDecoder().decode(stdout),
    stderr: new TextDecoder().decode(stderr),
  };
}

async function exercise(t: Deno.TestContext, model: string, address: { base_url?: string } = {}) {
  const params = { temperature: 0, seed: 1, max_tokens: 24 };
  const usage_guarantees = { tokens: true, cost_currency: null };
  const options = { ...address, credential: undefined, params, usage_guarantees };
  const request = { messages: [{ role: "user", content: "What is the capital of France?" }] };

  await t.step(`${model} completes, and reports usage within its quote`, async () => {
    const { content, tokens } = await ask(await open(model, options), request);
    assert.match(content, /Paris/);
    assert(
      tokens.input > 8 && tokens.input < JSON.stringify(request).length && tokens.output <= 24,
    );
  });

  await t.step(`${model} is probed with one token, and reports truncation`, async () => {
    const short = await open(model, { ...options, params: { max_tokens: 2 } });
    assert.equal((await short.probe!(never)).output, 1);
    assert.equal((await ask(short, request)).output_limit.value, 2);
  });

  await t.step(`${model} gives structured output`, async () => {
    const city = { type: "string", enum: ["Paris", "Oslo"] };
    const schema = {
      type: "object",
      properties: { city },
      required: ["city"],
      additionalProperties: false,
    };
    const enforcing = await open(model, { ...options, structured_output_mode: "json_schema" });
    const { structured_output } = await ask(enforcing, { ...request, schema });
    assert(city.enum.includes(structured_output.city));
  });

  await t.step(`${model} passes doctor, and an agent on it ends in a typed outcome`, async () => {
    const installation = { source: "llm", installation_revision: "v1", model, ...options };
    const manifest = {
      version: 1,
      workflow: { components: [{ library: "agent.main" }], entry: "agent.main/run" },
      missions: { default: {} },
      input: { value: { task: "Return the sum of 2 and 3.", agent: { max_turns: 2 } } },
      providers: { workflow: [{ name: "model" }] },
      limits: { run_duration_ms: 240_000, workflow_timeout_ms: 240_000 },
    };
    using project = folder({
      "host.json": { install: { model: installation } },
      "ptc.json": manifest,
    });
    const ptc = (...words: string[]) =>
      project.ptc([...words, "ptc.json", "--host-config", "host.json"]);
    const doctor = await ptc("doctor", "--connect");
    assert.equal(doctor.code, 0, doctor.stderr);
    assert.equal(JSON.parse(doctor.stdout).usage.llm_usage[0].usage.output, 1);
    const { code, stderr } = await ptc("run");
    if (code !== 0) assert.match(stderr, /turn_limit_exceeded|model_output_truncated/);
  });
}

Deno.test("real local servers", async (t) => {
  await download();
  const ollama = `http://127.0.0.1:${freePort()}`;
  const env = {
    OLLAMA_HOST: ollama,
    HOME: CACHE,
    OLLAMA_MODELS: `${CACHE}/models`,
    OLLAMA_NO_CLOUD: "1",
  };
  await using _ollama = await start("ollama", ["serve"], ollama, env);
  const created = await output("ollama", ["create", "smollm2"], env);
  assert.equal(created.code, 0, created.stderr);
  await exercise(t, "ollama:smollm2", { base_url: ollama });
  await t.step("a model that Ollama lacks is not_found", async () => {
    const absent = await open("ollama:absent", { base_url: ollama, credential: undefined });
    assert.equal((await askInVain(absent)).reason, "not_found");
  });

  // Ollama has converted the weights to the GGUF format that llama.cpp reads.
  const shown = await output("ollama", ["show", "smollm2", "--modelfile"], env);
  const weights = /^FROM (.*)$/m.exec(shown.stdout)![1];
  const port = String(freePort());
  const args = [
    "-m",
    weights,
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "-c",
    "8192",
    "-t",
    "1",
    "--jinja",
  ];
  await using _llama = await start("llama-server", args, `http://127.0.0.1:${port}/health`);
  await exercise(t, `openai-compat:http://127.0.0.1:${port}/v1|smollm2`);
});
