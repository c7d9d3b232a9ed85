/** Applications and servers for the tests of `ptc serve` and of the embedding API. */

import { join } from "node:path";
import { application, ROOT, spawnPtc } from "../support/ptc.ts";
import { untilWithin } from "../support/wait.ts";

export const TOKEN = "test-token";
export const SPIN = "(loop [i 0] (recur (inc i)))";

/** An application that asks `selector` once and returns its answer. */
export function asking(selector: string, manifest: Record<string, unknown> = {}) {
  const body = `(let [r (tool/llm-request {"messages" [{"role" "user" "content" (:q input)}]})]
    (if (= :ok (:status r)) (:content (:value r)) (fail r)))`;
  const model = { source: "llm", installation_revision: "v1", model: selector };
  return {
    ...application(body, { providers: { workflow: [{ name: "model" }] }, ...manifest }),
    "host.json": { install: { model } },
  };
}

/** An application that evaluates the input's `program` over the scripted MCP server. */
export function withTools(log = "/dev/null") {
  const body = `(let [r (:value (tool/kernel-eval {"mission" "work" "source" (:program input)}))]
    (if (#{:returned :continued} (:outcome r)) (:value r) (fail r)))`;
  const tool = (name: string) => [name, { as: `s.${name}`, effect: "read", model_visible: true }];
  const args = ["run", "-A", "--no-config", join(ROOT, "fixtures/servers/scripted.ts")];
  const server = {
    source: "mcp",
    installation_revision: "v1",
    transport: { type: "stdio", command: Deno.execPath(), args: [...args, `--log=${log}`] },
    tools: Object.fromEntries(["echo", "pid", "stall", "vanish"].map(tool)),
    ceilings: { timeout_ms: 30_000 },
  };
  return {
    ...application(body, {
      providers: { mission: [{ name: "s" }] },
      missions: { work: { providers: ["s"] } },
    }),
    "host.json": { install: { s: server } },
  };
}

/** A project file for ptc.json that keeps these kinds of artifact. */
export function project(...kept: string[]) {
  const kinds = ["trace", "inspection", "result", "envelope"].map((k) => [k, kept.includes(k)]);
  return {
    "ptc-project.json": {
      kind: "ptc-project",
      version: 1,
      application: { path: "ptc.json" },
      artifacts: { root: ".ptc", ...Object.fromEntries(kinds) },
    },
  };
}

export const until = untilWithin(20_000);

/** Starts `ptc serve` on a free port of 127.0.0.1. An empty `token` lets it make one. */
export async function serve(cwd: string, args: string[], token = TOKEN) {
  const env = { PTC_SERVE_TOKEN: token };
  const child = spawnPtc(["serve", ...args, "--port", "0"], { cwd, env });
  const stderr = new Response(child.stderr).text();
  let stdout = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if (/ at http:.*\n/.test(stdout += text)) break;
  }
  const url = /http:\S+/.exec(stdout)?.[0];
  if (!url) throw new Error(await stderr);
  const headers = { authorization: `Bearer ${token || /TOKEN=(\w+)/.exec(stdout)![1]}` };
  const request = (path: string, init: RequestInit = {}) =>
    fetch(url + path, { ...init, headers: { ...headers, ...init.headers } });
  const metrics = async () => await (await request("/metrics")).text();
  let stopped: Promise<{ code: number; stderr: string }> | undefined;
  const stop = () =>
    stopped ??= (async () => {
      child.kill("SIGTERM");
      await child.stdin.close();
      return { code: (await child.status).code, stderr: await stderr };
    })();
  return {
    url,
    headers,
    stdout,
    pid: child.pid,
    request,
    metrics,
    stop,
    async run(name: string, input: unknown = {}, init: RequestInit = {}) {
      const body = typeof input === "string" ? input : JSON.stringify(input);
      const response = await request(`/runs/${name}`, { method: "POST", body, ...init });
      const text = await response.text();
      const json = response.headers.get("content-type") === "application/json";
      return { status: response.status, text, body: json ? JSON.parse(text) : null };
    },
    /** Resolves once the only application has this many runs under way. */
    active: (count: number) =>
      until(async () => new RegExp(`^ptc_runs_active\\S* ${count}$`, "m").test(await metrics())),
    [Symbol.asyncDispose]: async () => void await stop(),
  };
}

export const HOST = ["--host-config", "host.json"];
export const INFO = { name: "test", version: "1" };
export const MCP = {
  accept: "application/json, text/event-stream",
  "content-type": "application/json",
};

export const counter = {
  ...application(`(if (neg? (:n input)) (fail "hidden reason") {:next (inc (:n input))})`, {
    input: { value: { n: 0 } },
    contracts: { input_schema: { path: "in.json" }, result_schema: { path: "out.json" } },
  }),
  "in.json": {
    description: "Adds one.",
    type: "object",
    properties: { n: { type: "integer" } },
    required: ["n"],
  },
  "out.json": { type: "object", properties: { next: { type: "integer" } } },
};

export const toolCall = (name, args) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;
