/** An application with a live model and a stdio tool server, for tests that drive the command. */

import { join } from "node:path";
import { application, folder, ROOT } from "./ptc.ts";

export const KEY = "sk-canary-0123456789";
export const RUN = ["run", "ptc.json", "--host-config", "host.json"];
export const WITH_KEY = { env: { PTC_TEST_KEY: KEY } };

const TOOLS = ["echo", "slow", "stall", "refuse", "pid"];

/** `model` and `hostLimits` go into the host document, `flags` to the server. */
export function wired(body, server, options = {}) {
  const { limits = {}, hostLimits = {}, model = {}, flags = [] } = options;
  const files = application(body, {
    missions: { default: { providers: ["tools"] } },
    providers: { workflow: [{ name: "model" }], mission: [{ name: "tools" }] },
    limits,
  });
  const libraries = ["agent.core", "kernel", "llm", "runtime"];
  const { components } = files["ptc.json"].workflow;
  components[0].dependencies = libraries;
  components.push(...libraries.map((library) => ({ library })));
  const script = join(ROOT, "fixtures/servers/scripted.ts");
  const install = {
    model: {
      source: "llm",
      installation_revision: "v1",
      model: server.selector,
      credential: "key",
      ...model,
    },
    tools: {
      source: "mcp",
      installation_revision: "v1",
      // A long grace lets the server log its last messages on a busy machine.
      transport: {
        type: "stdio",
        command: "./server",
        args: ["run", "-A", script, ...flags],
        grace_ms: 2000,
      },
      tools: Object.fromEntries(
        TOOLS.map((name) => [name, { as: name, effect: "read", model_visible: true }]),
      ),
    },
  };
  const credentials = { key: { env: "PTC_TEST_KEY" } };
  const app = folder({ ...files, "host.json": { credentials, install, limits: hostLimits } });
  Deno.symlinkSync(Deno.execPath(), app.path("server"));
  return {
    ...app,
    /** Replaces the workflow's body. */
    rewrite: (body) => app.write("main.clj", application(body)["main.clj"]),
  };
}

/** A model with rates and guarantees, as budgets need: 1 microUSD a token, 100 output tokens. */
export const PRICED = {
  pricing: { input: "1", output: "1" },
  params: { max_tokens: 100 },
  usage_guarantees: { tokens: true, cost_currency: "USD" },
  reservation_tariff: { currency: "USD", id: "test" },
};

/** The Lisp form that asks the model about the value of the form `text`. */
export const ask = (text) => `(llm/request {"messages" [{"role" "user" "content" (str ${text})}]})`;

/** The Lisp form that evaluates `source` in the mission. */
export const inMission = (source) => `(kernel/eval-source "default" ${JSON.stringify(source)})`;
