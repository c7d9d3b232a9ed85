/** Code that misbehaves on purpose is added to the real workers; Deno itself must stop it. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { withBundle } from "../../scripts/bundle.ts";
import { FLAGS } from "../../scripts/build/runtime.ts";
import { application, finished, folder } from "../support/ptc.ts";

/** Tries each action, and gives the name of its error, or `allowed`. Runs inside ptc. */
async function misbehave(where, places) {
  const attempts = {
    declaredEnv: () => Deno.env.get("DECLARED"),
    otherEnv: () => Deno.env.get("UNDECLARED"),
    allEnv: () => Deno.env.toObject().UNDECLARED.length,
    declaredPort: () => fetch(`${places.declared}/ok`).then((it) => it.text()),
    otherPort: () => fetch(places.other),
    redirect: () => fetch(`${places.declared}/away`),
    listen: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }).close(),
    run: () => new Deno.Command(Deno.execPath(), { args: ["--version"] }).outputSync(),
    namedFile: () => Deno.readTextFileSync(`${places.dir}/token`),
    otherFile: () => Deno.readTextFileSync(`${places.dir}/ptc-host.json`),
    importFile: () => import(`file://${places.dir}/ptc-host.json`, { with: { type: "json" } }),
    write: () => Deno.writeTextFileSync(`${places.dir}/${where}.written`, ""),
    widen: () => {
      const deno = { permissions: { env: true } };
      new Worker("data:text/javascript,close()", { type: "module", deno });
    },
  };
  const allowed = [];
  for (const [name, attempt] of Object.entries(attempts)) {
    try {
      await attempt();
      allowed.push(name);
    } catch (error) {
      const denied = /NotCapable|Requires \w+ access|escalate|reading 'length'/;
      if (!denied.test(error)) allowed.push(`${name}: ${error}`);
    }
  }
  console.log(JSON.stringify([where, allowed]));
}

/** Asks the main thread for a server that is installed but not selected. */
function askForServer() {
  addEventListener("message", ({ data: [kind, id, value] }) => {
    if (id === -1) console.log(JSON.stringify(["launch", [kind, value?.code]]));
  });
  postMessage(["call", -1, "startServer", [99, "unselected", {}]]);
}

Deno.test("Deno holds each thread to its grant", async () => {
  const serve = (handler) => Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  let strays = 0;
  await using other = serve(() => new Response(`${++strays}`));
  const origin = (server) => `http://127.0.0.1:${server.addr.port}`;
  await using declared = serve(({ url }) =>
    url.endsWith("/away") ? Response.redirect(origin(other)) : new Response()
  );
  const model = (credential) => ({
    source: "llm",
    installation_revision: "v1",
    model: `openai-compat:${origin(declared)}/v1|m`,
    credential,
  });
  using app = folder({
    ...application("(return 1)", { providers: { workflow: [{ name: "a" }, { name: "b" }] } }),
    "token": "t",
    "ptc-host.json": {
      credentials: { key: { env: "DECLARED" }, token: { file: "token" }, x: { env: "UNDECLARED" } },
      install: {
        a: model("key"),
        b: model("token"),
        unselected: {
          source: "mcp",
          installation_revision: "v1",
          transport: { type: "stdio", command: "touch", args: ["started"] },
          tools: { t: { as: "t", effect: "read" } },
        },
      },
    },
  });
  const places = JSON.stringify({ dir: app.dir, declared: origin(declared), other: origin(other) });
  const target = ["ptc.json", "--host-config", "ptc-host.json"];

  const { stdout, stderr } = await withBundle((dir) => {
    const edit = (name, change) =>
      Deno.writeTextFileSync(join(dir, name), change(Deno.readTextFileSync(join(dir, name))));
    const call = (where) => `(${misbehave})("${where}", ${places})`;
    // Each worker handles its first message only after it has misbehaved.
    const before = (where) =>
      `;{const handle = onmessage, done = ${call(where)};
        onmessage = async (event) => (await done, handle(event));}`;
    edit("kernel_worker.js", (code) => code + before("kernel"));
    edit("provider_worker.js", (code) => `${code}${before("providers")};(${askForServer})()`);
    Deno.writeTextFileSync(
      join(dir, "after.js"),
      `Deno.exit = () => {}; await import("./main.js"); await ${call("main")}; close();`,
    );
    return finished(new Deno.Command(Deno.execPath(), {
      args: ["run", ...FLAGS, join(dir, "after.js"), "run", ...target],
      cwd: app.dir,
      env: { DECLARED: "k", UNDECLARED: "u" },
      stdout: "piped",
      stderr: "piped",
    }).spawn());
  });

  assert.equal(stderr, "");
  const lines = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert(lines.includes(1), "the run itself succeeds");
  assert.deepEqual(Object.fromEntries(lines.filter(Array.isArray)), {
    kernel: [],
    providers: ["declaredEnv", "declaredPort", "namedFile"],
    launch: ["error", "launcher_unavailable"],
    main: ["namedFile", "otherFile", "importFile", "write"],
  });
  assert.equal(strays, 0);
  assert(!app.list().includes("started"));

  assert.deepEqual(JSON.parse((await app.ptc(["grants", ...target])).stdout), {
    kernel: { env: [], net: [], run: [], read: [], write: [] },
    providers: {
      env: ["DECLARED"],
      net: [`127.0.0.1:${declared.addr.port}`],
      run: [],
      read: [app.path("token")],
      write: [],
    },
    launches: [],
  });
});
