import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { loadPlan, openTarget, PtcError } from "../../lib/config/mod.ts";

export const llm = {
  source: "llm",
  installation_revision: "v1",
  model: "openai:gpt-5-mini",
  credential: "key",
};
export const stdio = {
  source: "mcp",
  installation_revision: "v1",
  transport: { type: "stdio", command: "no-such-server" },
  tools: { echo_text: { as: "ws.echo", effect: "read" } },
};
export const http = {
  ...stdio,
  transport: { type: "streamable_http", endpoint: "https://mcp.example.com/v1" },
};
export const oauth = patch(http, {
  transport: {
    oauth: {
      installation_id: "account",
      issuer: "https://accounts.example.com",
      scope_ceiling: ["docs.read", "docs.write"],
      client: {
        registration: "pre_registered",
        client_id: "local",
        token_endpoint_auth_method: "none",
        grant_types: ["authorization_code"],
        loopback_redirect: { host: "127.0.0.1", path: "/callback" },
      },
    },
  },
});
export const trace = {
  source: "ptc_trace_snapshot",
  installation_revision: "v1",
  directory: "traces",
};
export const manifest = {
  version: 1,
  workflow: { components: [{ id: "main", path: "main.clj" }], entry: "main/run" },
  input: { value: {} },
};

/** `base` with `changes` merged in at every depth; `undefined` removes a key. */
export function patch(base, changes) {
  const isObject = (value) => value?.constructor === Object;
  if (!isObject(base) || !isObject(changes)) return changes;
  const changed = Object.entries(changes).map(([key, value]) => [key, patch(base[key], value)]);
  return { ...base, ...Object.fromEntries(changed) };
}

export function hostWith(install, rest = {}) {
  return { credentials: { key: { env: "PTC_TEST_KEY" } }, install, ...rest };
}

/** Calls `use` with a folder of `files`: text, bytes, `{symlink}`, or any other value as JSON. */
export async function inFolder(files, use) {
  const dir = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    for (const [name, content] of Object.entries(files)) {
      const path = join(dir, name);
      Deno.mkdirSync(dirname(path), { recursive: true });
      if (content?.symlink) Deno.symlinkSync(content.symlink, path);
      else if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
      else {Deno.writeTextFileSync(
          path,
          typeof content === "string" ? content : JSON.stringify(content, null, 2),
        );}
    }
    return await use(dir);
  } finally {
    Deno.removeSync(dir, { recursive: true });
  }
}

/** Plans a one-component application. Paths in `options` start at its folder. */
export function plan(
  { host = hostWith({}), app = {}, files = {}, options = {}, target = "ptc.json" } = {},
) {
  const all = {
    "host.json": host,
    "ptc.json": patch(manifest, app),
    "main.clj": "(ns main)\n",
    ...files,
  };
  return inFolder(all, (dir) => {
    const paths = Object.entries({ hostConfig: "host.json", ...options })
      .map(([key, path]) => [key, path && join(dir, path)]);
    return loadPlan(openTarget(join(dir, target)), Object.fromEntries(paths));
  });
}

/** Plans an application that selects `installation` as `zebra`. */
export function planWith(installation, config = undefined, rest = {}) {
  const destination = installation.source.startsWith("llm") ? "workflow" : "mission";
  const app = { providers: { [destination]: [{ name: "zebra", config }] } };
  return plan(patch({ host: hostWith({ zebra: installation }), app }, rest));
}

/** The diagnostic with which `attempt` fails. */
export async function refusal(attempt) {
  try {
    await (typeof attempt === "function" ? attempt() : attempt);
  } catch (error) {
    if (error instanceof PtcError) return error.diagnostic;
    throw error;
  }
  assert.fail("it was accepted");
}
