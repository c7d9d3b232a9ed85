import { join } from "node:path";
import { application, ROOT } from "./ptc.ts";

/** The options that open {@linkcode hosted} in a REPL. */
export const HOSTED = ["--manifest", "ptc.json", "--host-config", "host.json"];

/**
 * An application whose mission `review` has a stdio server, which logs its requests to
 * `server.log`. The server of its mission `other` cannot start.
 */
export function hosted(manifest = {}) {
  const server = (command, args, tools) => ({
    source: "mcp",
    installation_revision: "v1",
    transport: { type: "stdio", command, args },
    tools,
    ceilings: { timeout_ms: 120_000 },
  });
  const script = join(ROOT, "fixtures/servers/scripted.ts");
  const components = [{ id: "review", path: "review.clj" }];
  return {
    ...application("input", {
      providers: { mission: [{ name: "tools" }, { name: "broken" }] },
      missions: {
        review: { components, providers: ["tools"], data: { tickets: [1, 2] } },
        other: { providers: ["broken"] },
      },
      // Longer than any test waits, so that only an interrupt can end a form.
      limits: { evaluation_timeout_ms: 120_000 },
      ...manifest,
    }),
    "review.clj": `(ns review)\n(defn pid [] (get-in (tool/s.pid {}) [:value "pid"]))\n`,
    "host.json": {
      install: {
        tools: server(Deno.execPath(), ["run", "-A", "--no-config", script, "--log=server.log"], {
          pid: { as: "s.pid", effect: "read" },
          stall: { as: "s.stall", effect: "read" },
        }),
        broken: server("no-such-command", [], { pid: { as: "b.pid", effect: "read" } }),
      },
    },
  };
}
