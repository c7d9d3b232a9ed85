/** A project with runs of every kind, and a viewer on it. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { type Reply, startModelServer } from "./model_server.ts";
import { folder, ROOT, spawnPtc } from "./ptc.ts";

export const HOSTILE = `<script>alert(1)</script><img src=x onerror=alert(1)>"'&amp;`;

const MAIN = `(ns main)

(defn average [totals]
  (let [sum (reduce + totals)]
    (quot sum (count totals))))

(defn run [input]
  (if (contains? input "totals")
    (do (println (get input "note"))
        {"average" (average (get input "totals"))})
    (agent.main/run input)))
`;

const priced = (reply: Reply, prompt_tokens: number, completion_tokens: number, ms = 0) => () =>
  new Promise<Reply>((resolve) =>
    setTimeout(() => resolve({ ...reply, usage: { prompt_tokens, completion_tokens } }), ms)
  );

const STOCK = `(def stock
  (pmap #(tool/warehouse.stock {"ms" %}) ["90" "210" "140" "60"]))`;

/** What the model answers in each scenario. `ms` is how long it thinks. */
const answers = (ms: number) => ({
  restock: [
    priced({ text: "I will ask all four warehouses at once.", program: STOCK }, 1180, 96, ms),
    priced(
      { program: `(let [rows (map :value stock)]\n  (str/splitlines rows))` },
      1402,
      61,
      ms * .6,
    ),
    priced(
      {
        program: `;; The carrier is optional.
(tool/carrier.quote {"reason" "no route to Oslo"})
(let [order (tool/orders.find {"id" 12345678901234567890 "weight" 1.0})]
  (return {"restock" ["lamp" "desk"] "order" (:value order)}))`,
      },
      1575,
      118,
      ms * .8,
    ),
  ],
  stuck: [
    priced({ program: STOCK }, 1180, 88, ms),
    priced({ program: `(let [rows (map :value stock)]\n  (inc rows))` }, 1390, 52, ms * .7),
  ],
  hostile: [
    priced(
      {
        text: HOSTILE,
        program: `(println ${JSON.stringify(HOSTILE)})
(tool/orders.find {${JSON.stringify(HOSTILE)} ${JSON.stringify(HOSTILE)}})
(tool/carrier.quote {"reason" ${JSON.stringify(HOSTILE)}})`,
      },
      900,
      40,
    ),
    priced({ program: `(fail ${JSON.stringify(HOSTILE)})` }, 950, 20),
  ],
});

export function projectFile(viewer = {}, artifacts = {}) {
  return {
    kind: "ptc-project",
    version: 1,
    application: { path: "ptc.json" },
    host: { path: "ptc-host.json" },
    artifacts: { root: ".ptc", trace: true, inspection: true, result: true, ...artifacts },
    viewer,
  };
}

function hostDocument(model: string) {
  const tool = (as: string) => ({ as, effect: "read", model_visible: true });
  return {
    limits: { llm_total_tokens: 20_000, llm_cost_microusd: 250_000 },
    install: {
      model: {
        source: "llm",
        installation_revision: "v1",
        accepts_data: ["normal", "private_inspection"],
        model,
        pricing: { input: "3", output: "15" },
        params: { max_tokens: 512 },
        reservation_tariff: { currency: "USD", id: "list" },
        usage_guarantees: { tokens: true, cost_currency: "USD" },
      },
      shop: {
        source: "mcp",
        installation_revision: "v1",
        accepts_data: ["normal", "private_inspection"],
        transport: {
          type: "stdio",
          command: Deno.execPath(),
          args: ["run", "-A", "--no-config", join(ROOT, "fixtures/servers/scripted.ts")],
          start_timeout_ms: 60_000,
        },
        tools: {
          slow: tool("warehouse.stock"),
          echo: tool("orders.find"),
          refuse: tool("carrier.quote"),
        },
      },
    },
  };
}

const MANIFEST = {
  version: 1,
  workflow: {
    components: [{ id: "main", path: "main.clj", dependencies: ["agent.main"] }, {
      library: "agent.main",
    }],
    entry: "main/run",
  },
  input: { value: {} },
  providers: { workflow: [{ name: "model" }], mission: [{ name: "shop" }] },
  missions: { default: { components: [], providers: ["shop"] } },
  limits: { mission_capability_calls: 12, subordinate_evaluations: 8 },
};

/**
 * Runs a project five times: `restock` succeeds after a faulty program and a refused call, `stuck`
 * runs out of turns, `hostile` fails with markup everywhere, `broken` divides by zero in main.clj,
 * and `secret` is private. `ids` has their run ids.
 */
export async function shopProject(thinkingMs = 0) {
  const script = answers(thinkingMs);
  await using model = startModelServer([...script.restock, ...script.stuck, ...script.hostile]);
  const app = folder({
    "main.clj": MAIN,
    "ptc.json": MANIFEST,
    "ptc-host.json": hostDocument(model.selector),
    "ptc-project.json": projectFile(),
  });
  const run = async (input: unknown, option = "--input") => {
    const before = new Set(app.list().includes(".ptc") ? app.list(".ptc/traces") : []);
    const { stderr } = await app.ptc(["run", ".", option, "-"], { stdin: JSON.stringify(input) });
    const trace = app.list(".ptc/traces").find((file) => !before.has(file));
    assert(trace, stderr);
    return trace.split(".")[0];
  };
  const task = "Which items should we restock this week?";
  const ids = {
    restock: await run({ task, agent: { max_turns: 4 } }),
    stuck: await run({ task, agent: { max_turns: 2 } }),
    hostile: await run({ task: HOSTILE, agent: { max_turns: 2 } }),
    broken: await run({ totals: [], note: HOSTILE }),
    secret: await run({ totals: [4, 6], note: "for your eyes only" }, "--private-input"),
  };
  return { ...app, ids, run };
}

/** Starts `ptc viewer` in `dir`, and waits for its address. */
export async function startViewer(
  dir: string,
  args: string[] = [],
  env: Record<string, string> = {},
) {
  const child = spawnPtc(["viewer", ".", ...args], { cwd: dir, env });
  const stderr = new Response(child.stderr).text();
  const reader = child.stdout.getReader();
  const url = new TextDecoder().decode((await reader.read()).value).trim();
  if (!url) assert.fail(await stderr);
  const token = url.split("#token=")[1];
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const request = (path: string, init?: RequestInit) =>
    fetch(new URL(path, url), { headers, ...init });
  const stop = async () => {
    child.kill("SIGINT");
    const { code } = await child.status;
    await Promise.all([reader.cancel(), child.stdin.close()]);
    return { code, stderr: await stderr };
  };
  let stopping: ReturnType<typeof stop>;
  return {
    url,
    request,
    /** The JSON at `api/PATH`. */
    get: async (path: string, init?: RequestInit) => (await request(`api/${path}`, init)).json(),
    stop: () => stopping ??= stop(),
    [Symbol.asyncDispose]: async () => void await (stopping ??= stop()),
  };
}
