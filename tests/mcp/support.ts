import assert from "node:assert/strict";
import { effectiveLimits } from "../../lib/config/limits.ts";
import { prepareLaunch } from "../../lib/host/launch/mod.ts";
import { check } from "../../providers/mcp/mod.ts";
import { ROOT } from "../support/ptc.ts";
import { untilWithin } from "../support/wait.ts";

/** A decoded stdio transport. */
export function stdio(command, args = [], rest = {}) {
  return {
    type: "stdio",
    protocol: "auto",
    command,
    args,
    cwd: ".",
    env: {},
    inherit_environment: true,
    start_timeout_ms: 30_000,
    grace_ms: 250,
    stderr_bytes: 65_536,
    ...rest,
  };
}

export const denoRun = (script, args = [], rest = {}) =>
  stdio(Deno.execPath(), ["run", "-A", "--quiet", script, ...args], rest);

export const SCRIPTED = `${ROOT}/fixtures/servers/scripted.ts`;
export const scripted = (flags = [], rest = {}) => denoRun(SCRIPTED, flags, rest);

export const official = (name) =>
  `${ROOT}/node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;

/** A decoded Streamable HTTP transport. */
export const http = (endpoint, rest = {}) => ({
  type: "streamable_http",
  protocol: "auto",
  endpoint,
  allow_insecure_loopback: true,
  auth: [],
  ...rest,
});

/**
 * Acquires an installation as the provider worker would. `tools` lists upstream names, or gives
 * each its mapping's particulars; the public name is the upstream one behind `t.`.
 */
export async function open(transport, tools, options = {}) {
  const { secrets = {}, hostDir = ROOT, signal = new AbortController().signal } = options;
  const given = Array.isArray(tools) ? tools.map((name) => [name, {}]) : Object.entries(tools);
  const mappings = given.map(([name, rest]) => [
    name,
    { as: `t.${name}`, effect: "read", model_visible: false, error_feedback: "closed", ...rest },
  ]);
  const ceilings = {
    timeout_ms: 20_000,
    max_catalog_tools: 128,
    max_result_bytes: 1_000_000,
    ...options.ceilings,
  };
  const selection = {
    alias: "srv",
    destination: "mission",
    index: 0,
    installation: {
      transport,
      tools: Object.fromEntries(mappings),
      ceilings,
      snapshot_identity: options.identity,
    },
    config: {
      allow: options.allow ?? mappings.map(([, mapping]) => mapping.as),
      model_visible: [],
      ...ceilings,
    },
  };
  const { launcher = null, hashed = false } = options;
  const server = transport.type === "stdio" &&
    prepareLaunch({ alias: "srv", transport, hostDir, launcher, hashed });
  const context = { hostDir, limits: effectiveLimits() };
  const provider = await (await check(selection, context)).acquire({
    ...context,
    signal,
    credential: (name) => secrets[name],
    mask: (text) => Object.values(secrets).reduce((rest, it) => rest.replaceAll(it, "***"), text),
    launch: (env, listener) => Promise.resolve(server.start(env, listener)),
  });
  const call = (name, args = {}, signal = new AbortController().signal) => {
    const payload = typeof args === "string" ? args : JSON.stringify(args);
    return provider.call({ alias: "srv", name: `t.${name}`, payload }, signal);
  };
  return {
    description: provider.description,
    facts: JSON.parse(provider.description.acquisition),
    call,
    async value(name, args) {
      const result = await call(name, args);
      assert.ok(result.ok, JSON.stringify(result));
      return JSON.parse(result.payload);
    },
    [Symbol.asyncDispose]: () => provider.close(),
  };
}

/** The diagnostic with which `open` fails. */
export async function refusal(...args) {
  let opened;
  try {
    opened = await open(...args);
  } catch (error) {
    if (!error.diagnostic) throw error;
    return error.diagnostic;
  }
  await opened[Symbol.asyncDispose]();
  assert.fail("the installation was acquired");
}

/** How a call failed, in a form that reads well in an assertion. */
export const how = ({ reason, dispatch, retryable }) =>
  `${reason} ${dispatch} ${retryable ? "retryable" : "final"}`;

export function tempDir() {
  const path = Deno.realPathSync(Deno.makeTempDirSync());
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** The messages that a scripted server logged. */
export const logged = (file) => Deno.readTextFileSync(file).trim().split("\n").map(JSON.parse);

export const until = untilWithin(15_000);
