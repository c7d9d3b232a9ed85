/** The official conformance suite. Needs npm, and on Linux `unshare` and `ip`. */

import { root, tempDir } from "../support.ts";
import { run } from "./run.ts";

const SUITE = "@modelcontextprotocol/conformance";
const VERSION = "0.2.0-alpha.12";
/** docs/mcp.md says why the others are left out. */
const SCENARIOS = [
  ["initialize", "2025-11-25"],
  ["tools_call", "2025-11-25"],
  ["tools_call", "2026-07-28"],
  ["sse-retry", "2025-11-25"],
  ["request-metadata", "2026-07-28"],
  ["http-standard-headers", "2026-07-28"],
  ["http-custom-headers", "2026-07-28"],
  ["http-invalid-tool-headers", "2026-07-28"],
  ["json-schema-ref-no-deref", "2026-07-28"],
  ["json-schema-2020-12-preservation", "2025-11-25"],
  ["json-schema-2020-12-preservation", "2026-07-28"],
];

Deno.test("the client conforms", { ignore: Deno.build.os !== "linux" }, async (test) => {
  using dir = tempDir();
  await run("npm", ["install", "--prefix", dir.path, `${SUITE}@${VERSION}`]);
  const client = `"${Deno.execPath()}" run -A -c "${root}/deno.json" ` +
    `"${root}/tests/mcp/real/conformance_client.ts"`;
  for (const [scenario, revision] of SCENARIOS) {
    // The suite listens on every interface, so it gets a network of its own.
    await test.step(`${scenario} in ${revision}`, () =>
      run("unshare", [
        ...["-rn", "sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"],
        ...[Deno.execPath(), "run", "-A", "--no-config", "--node-modules-dir=manual"],
        ...[`node_modules/${SUITE}/dist/index.js`, "client", "--command", client],
        ...["--scenario", scenario, "--spec-version", revision],
      ], { cwd: dir.path }));
  }
});
