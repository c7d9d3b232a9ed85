/** The official conformance suite. Needs npm, and on Linux `unshare` and `ip`. */

import { tempDir } from "../mcp/support.ts";
import { ROOT } from "../support/ptc.ts";
import { run } from "../support/run.ts";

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
/** Likewise docs/oauth.md. */
const AUTH_SCENARIOS = [
  ...[
    ...["metadata-default", "metadata-var1", "metadata-var3", "basic-cimd", "pre-registration"],
    ...["scope-from-www-authenticate", "scope-from-scopes-supported", "scope-step-up"],
    ...["scope-retry-limit", "token-endpoint-auth-basic", "token-endpoint-auth-none"],
  ].flatMap((name) => [[name, "2025-11-25"], [name, "2026-07-28"]]),
  ...[
    ...["resource-mismatch", "metadata-issuer-mismatch", "offline-access-scope"],
    ...["offline-access-not-supported", "iss-supported", "iss-not-advertised"],
    ...["iss-supported-missing", "iss-wrong-issuer", "iss-unexpected", "iss-normalized"],
  ].map((name) => [name, "2026-07-28"]),
  ["2025-03-26-oauth-metadata-backcompat", "2025-03-26"],
].map(([name, revision]) => [`auth/${name}`, revision]);

Deno.test("the client conforms", { ignore: Deno.build.os !== "linux" }, async (test) => {
  using dir = tempDir();
  await run("npm", ["install", "--prefix", dir.path, `${SUITE}@${VERSION}`]);
  for (const [scenario, revision] of [...SCENARIOS, ...AUTH_SCENARIOS]) {
    const client = `"${Deno.execPath()}" run -A -c "${ROOT}/deno.json" ` +
      `"${ROOT}/tests/mcp/conformance/${scenario.startsWith("auth/") ? "oauth_" : ""}client.ts"`;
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
