/**
 * Many runs in one process. Each use of the embedding API gets a fresh process, which is this file
 * run with the scenario's name, so that its memory is its own.
 */

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { open } from "../../lib/mod.ts";
import { ROOT } from "../bundle.ts";
import { median, ms, printTable, PTC, times } from "./measure.ts";

const WAITING = 10_000;
const FLAT_RUNS = 2_000_000;
const HTTP_RUNS = 30_000;
const AT_ONCE = 64;
const PTC_RUNNER_PER_SECOND = 2200;

const mib = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MiB`;
const rate = (perSecond: number) => `${Math.round(perSecond).toLocaleString("en")} runs/s`;

/** Does `count` tasks, `AT_ONCE` at a time, and gives the tasks per second. */
async function perSecond(count: number, task: (n: number, lane: number) => Promise<void>) {
  let next = 0;
  const start = performance.now();
  await Promise.all(Array.from({ length: AT_ONCE }, async (_, lane) => {
    while (next < count) await task(next++, lane);
  }));
  return count / (performance.now() - start) * 1000;
}

/** Each runs in the application's folder, and gives rows of the table. */
const SCENARIOS: Record<string, () => Promise<string[][]>> = {
  async waiting() {
    await using app = await open("ptc.json", { hostConfig: "ptc-host.json" });
    await Promise.all(Array.from({ length: WAITING }, async (_, n) => {
      const { value, error } = await app.run({ q: `question ${n}` });
      assert.equal(value ?? error?.terminal.detail, `answer ${n}`);
    }));
    const peak = mib(process.resourceUsage().maxRSS * 1024);
    return [[`${WAITING} runs waiting at once on a model`, `${peak} at the peak`, "under 1 GiB"]];
  },

  async hello() {
    await using app = await open("ptc.json");
    const rates: number[] = [];
    const sizes: number[] = [];
    for (let part = 0; part < 20; part++) {
      rates.push(
        await perSecond(FLAT_RUNS / 20, async (n) => {
          assert.equal((await app.run({ who: `${n}` })).json, `{"message":"hi, ${n}"}`);
        }),
      );
      sizes.push(Deno.memoryUsage().rss);
    }
    const speed = median(rates);
    const ratio = `${times(speed / PTC_RUNNER_PER_SECOND)} PtcRunner's published rate`;
    // V8 collects old garbage only every few hundred thousand runs, so the size rises and falls.
    const range = (part: number[]) => `${mib(Math.min(...part))} to ${mib(Math.max(...part))}`;
    return [
      ["hello through the embedding API", `${rate(speed)}, ${ratio}`, "5,000 runs/s"],
      ["Memory after 100,000 and 200,000 runs", sizes.slice(0, 2).map(mib).join(", "), "flat"],
      ["Memory during the first million", range(sizes.slice(0, 10)), "flat"],
      ["Memory during the second million", range(sizes.slice(10)), "flat"],
    ];
  },

  async spinning() {
    await using app = await open("ptc.json");
    const controller = new AbortController();
    const spinning = Array.from({ length: 6 }, () => app.run({ spin: true }, controller));
    const samples: number[] = [];
    for (let n = 0; n < 100; n++) {
      const start = performance.now();
      assert.equal((await app.run({ n })).value, n);
      samples.push(performance.now() - start);
    }
    controller.abort();
    for (const { error } of await Promise.all(spinning)) {
      assert.equal(error?.code, "run_interrupted");
    }
    const figure = `median ${ms(median(samples))}, slowest ${ms(Math.max(...samples))}`;
    return [["A small run beside six that spin", figure, "100 ms"]];
  },
};

async function inOwnProcess(scenario: string, cwd: string): Promise<string[][]> {
  const args = ["run", "-A", "--config", join(ROOT, "deno.json"), import.meta.filename!, scenario];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args,
    cwd,
    stderr: "inherit",
  })
    .output();
  assert(success, `${scenario} failed`);
  return JSON.parse(new TextDecoder().decode(stdout));
}

function writeApplication(dir: string, body: string, manifest: object = {}): string {
  const workflow = { components: [{ id: "main", path: "main.clj" }], entry: "main/run" };
  const document = { version: 1, workflow, input: { value: {} }, ...manifest };
  Deno.mkdirSync(dir);
  Deno.writeTextFileSync(join(dir, "main.clj"), `(ns main)\n(defn run [input] ${body})\n`);
  Deno.writeTextFileSync(join(dir, "ptc.json"), JSON.stringify(document));
  return dir;
}

/** The model answers nobody until every run has asked, which proves that all wait at once. */
async function waiting(dir: string): Promise<string[][]> {
  const everyone = Promise.withResolvers<void>();
  let asked = 0;
  const options = { hostname: "127.0.0.1", port: 0, tcpBacklog: WAITING, onListen() {} };
  const server = Deno.serve(options, async (request) => {
    const { messages: [{ content }] } = await request.json();
    if (++asked === WAITING) everyone.resolve();
    await everyone.promise;
    const message = { role: "assistant", content: content.replace("question", "answer") };
    return Response.json({ choices: [{ index: 0, message, finish_reason: "stop" }] });
  });
  const body = `(let [r (tool/llm-request {"messages" [{"role" "user" "content" (:q input)}]})]
    (if (= :ok (:status r)) (:content (:value r)) (fail r)))`;
  writeApplication(dir, body, {
    providers: { workflow: [{ name: "slow" }] },
    limits: { run_duration_ms: 120_000, workflow_timeout_ms: 120_000 },
  });
  const model = `openai-compat:http://127.0.0.1:${server.addr.port}/v1|slow`;
  const host = { install: { slow: { source: "llm", installation_revision: "v1", model } } };
  Deno.writeTextFileSync(join(dir, "ptc-host.json"), JSON.stringify(host));
  try {
    return await inOwnProcess("waiting", dir);
  } finally {
    everyone.resolve();
    await server.shutdown();
  }
}

/** The client writes to bare sockets: it shares the cores, and `fetch` costs as much as a run. */
async function overHttp(cwd: string, ptc: string): Promise<string[][]> {
  const args = ["serve", "hello=ptc.json", "--port", "0"];
  const env = { PTC_SERVE_TOKEN: "bench" };
  await using child = new Deno.Command(ptc, { args, cwd, env, stdout: "piped" }).spawn();
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  const banner = decoder.decode((await child.stdout.getReader().read()).value);
  const address = { hostname: "127.0.0.1", port: Number(/:(\d+)\n/.exec(banner)![1]) };
  const sockets = await Promise.all(Array.from({ length: AT_ONCE }, () => Deno.connect(address)));
  const buffers = sockets.map(() => new Uint8Array(4096));
  const head = "POST /runs/hello HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer bench\r\n";
  async function post(n: number, lane: number): Promise<void> {
    const body = `{"who":"${n}"}`;
    await sockets[lane].write(
      encoder.encode(`${head}content-length: ${body.length}\r\n\r\n${body}`),
    );
    for (let text = ""; !text.endsWith(`"value":{"message":"hi, ${n}"}}}`);) {
      text += decoder.decode(buffers[lane].subarray(0, (await sockets[lane].read(buffers[lane]))!));
      assert(
        text.startsWith("HTTP/1.1 200") && !/"hi, \d+"/.test(text.replace(`"hi, ${n}"`, "")),
        text,
      );
    }
  }
  await perSecond(HTTP_RUNS / 3, post);
  const speed = await perSecond(HTTP_RUNS, post);
  for (const socket of sockets) socket.close();
  return [["hello over HTTP, client on the same cores", rate(speed), ""]];
}

export async function run(scratch: string, ptc: string = PTC): Promise<void> {
  const hello = join(scratch, "hello");
  cpSync(join(ROOT, "fixtures/workloads/hello"), hello, { recursive: true });
  Deno.writeTextFileSync(join(hello, "input.json"), "{}");
  const spin = "(if (:spin input) (loop [i 0] (recur (inc i))) (:n input))";
  printTable("Many runs in one process", ["Case", "Measured", "Target"], [
    ...await waiting(join(scratch, "waiting")),
    ...await inOwnProcess("hello", hello),
    ...await overHttp(hello, ptc),
    ...await inOwnProcess("spinning", writeApplication(join(scratch, "spin"), spin)),
  ]);
}

if (import.meta.main) console.log(JSON.stringify(await SCENARIOS[Deno.args[0]]()));
