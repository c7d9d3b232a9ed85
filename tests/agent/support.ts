/** Runs a workflow through the kernel, against a scripted model and in-memory tools. */
import assert from "node:assert/strict";
import { withDigests } from "../../lib/config/mod.ts";
import { compile, readInput, run } from "../../lib/kernel/mod.ts";
import { plan, stdio } from "../config/helpers.ts";
import { sleep } from "../support/wait.ts";

const LIBRARIES = ["agent.core", "agent.feedback", "agent.native", "agent.prompt", "agent.retry"]
  .concat("cap", "kernel", "llm", "result", "runtime", "workflow.event");
const replay = { source: "llm_replay", installation_revision: "v1", fixtures: "unused.jsonl" };
const live = {
  source: "llm",
  installation_revision: "v1",
  model: "openai-compat:http://127.0.0.1:1/v1|unused",
};

const TOOLS = {
  "store.get": {
    effect: "read",
    description: "Reads one entry.",
    inputSchema: {
      type: "object",
      required: ["key"],
      additionalProperties: false,
      properties: { key: { type: "string", maxLength: 8, description: "Its name." } },
    },
    outputSchema: { type: "object", required: ["n"], properties: { n: { type: "integer" } } },
    answer: ({ key }) => key === "a" ? { n: 1 } : failure("domain_error"),
  },
  "store.put": { effect: "write", answer: put },
  "store.ask": { effect: "read", hidden: true, answer: () => failure("input_required") },
  "store.odd": { effect: "read", hidden: true, inputSchema: { $ref: "#/nowhere" } },
};

async function put({ fails, slow }) {
  if (slow) await sleep(20);
  return fails ? failure("timeout") : {};
}

/** A failed provider call. */
export function failure(reason, rest = {}) {
  return {
    ok: false,
    kind: "provider_error",
    reason,
    retryable: false,
    dispatch: "answered",
    ...rest,
  };
}

/** A response that calls `run_ptc_lisp`. */
export function reply(program, rest = {}) {
  return {
    content: "",
    tool_calls: [{ id: "c1", name: "run_ptc_lisp", args: { program } }],
    ...rest,
  };
}

/**
 * Evaluates `body` as the workflow. Each step of `script` is a program, a response or a failure;
 * a function in its place is asked for one on every request.
 */
export async function workflow(body, script = [], options = {}) {
  const { models = { model: {} }, missions = { default: {} }, tools = false, limits = {} } =
    options;
  const { contract, files = {}, entry = "main/run", input = {}, override } = options;
  const libraries = entry === "main/run" ? LIBRARIES : ["agent.main"];
  const mapped = Object.entries(TOOLS).map(([as, { effect }]) => [as, { as, effect }]);
  const planned = await plan({
    host: {
      install: {
        ...Object.fromEntries(
          Object.keys(models).map((alias) => [alias, options.replay ? replay : live]),
        ),
        store: { ...stdio, tools: Object.fromEntries(mapped) },
      },
    },
    app: {
      workflow: {
        entry,
        components: [
          { id: "main", path: "main.clj", dependencies: libraries },
          ...libraries.map((library) => ({ library })),
        ],
      },
      input: { value: input },
      limits,
      contracts: contract && { result_schema: { path: "result.json" } },
      providers: {
        workflow: Object.entries(models).map(([name, config]) => ({ name, config })),
        mission: tools ? [{ name: "store", config: { allow: Object.keys(TOOLS) } }] : [],
      },
      missions: Object.fromEntries(
        Object.entries(missions).map(([name, mission]) => [name, {
          components: [],
          providers: tools ? ["store"] : [],
          ...mission,
        }]),
      ),
    },
    files: {
      "main.clj": `(ns main)\n(defn run [input] ${body})`,
      "result.json": contract ?? {},
      ...files,
    },
  });
  const { application } = await withDigests(planned);
  const compiled = await compile({ ...application, override: override ?? null });
  const { providers, requests, calls } = scripted(Object.keys(models), tools, script);
  const outcome = await run(compiled, readInput(compiled, planned.input), {
    runId: "test",
    providers,
    trace: true,
  });
  const events = outcome.trace.trim().split("\n").map((line) => JSON.parse(line));
  return {
    ...outcome,
    requests,
    calls,
    stopped: events.at(-1).data,
    annotations: events.filter(({ type }) => type === "workflow-annotation").map((e) =>
      e.data.data
    ),
    /** The last message of request `turn`. */
    told: (turn) => requests[turn].messages.at(-1).content,
    get value() {
      assert.ok(outcome.ok, JSON.stringify(outcome.diagnostic));
      return JSON.parse(outcome.result);
    },
  };
}

/** Calls one entry of `agent.core` with options given as JSON. */
export function agent(entry, cfg, script, options = {}) {
  const body = `(agent.core/${entry} "The task." (:cfg input))`;
  return workflow(body, script, { ...options, input: { cfg } });
}

function scripted(aliases, tools, script) {
  const [requests, calls] = [[], []];
  const text = (schema) => schema ? JSON.stringify(schema) : null;
  const capability = (name, tool) => ({
    name,
    description: tool.description ?? null,
    effect: tool.effect,
    modelVisible: !tool.hidden,
    inputSchema: text(tool.inputSchema),
    outputSchema: text(tool.outputSchema),
  });
  const provider = (alias, capabilities) => ({ alias, capabilities, acquisition: "{}" });
  const descriptions = [
    ...aliases.map((alias) => provider(alias, [capability("llm-request", { effect: "read" })])),
    ...tools ? [provider("store", Object.entries(TOOLS).map((tool) => capability(...tool)))] : [],
  ];
  async function answer({ name, alias, payload }) {
    const args = JSON.parse(payload);
    calls.push(name === "llm-request" ? alias : name);
    if (name !== "llm-request") return TOOLS[name].answer(args);
    requests.push(args);
    const step = typeof script === "function" ? await script(args) : script[requests.length - 1];
    return typeof step === "string" ? reply(step) : step ?? failure("script_ran_out");
  }
  const port = {
    quote: () => Promise.resolve(null),
    async call(call) {
      const result = await answer(call);
      return result.ok === false ? result : { ok: true, payload: JSON.stringify(result) };
    },
    cancel() {},
    close() {},
  };
  return { providers: { port, descriptions }, requests, calls };
}
