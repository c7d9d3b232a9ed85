import assert from "node:assert/strict";
import { withEnvelope } from "../support/envelope.ts";
import { folder } from "../support/ptc.ts";

const read = { as: "files.read", effect: "read" };
const files = {
  source: "mcp",
  installation_revision: "v1",
  transport: { type: "stdio", command: "server", args: ["data"] },
  tools: { read },
};

async function diff(before, after, ...options) {
  using app = folder({ "old.json": before, "new.json": after, "data/": "", "root/": "" });
  return await withEnvelope(app, ["host", "diff", "old.json", "new.json", ...options]);
}

Deno.test("a default written out is no change", async () => {
  const spelt = { ceilings: { timeout_ms: 5000 }, accepts_data: ["normal"], ...files };
  const { code, stdout } = await diff({ install: { files } }, { install: { files: spelt } });
  assert.deepEqual([code, stdout], [0, "No change.\n"]);
});

Deno.test("either document may come from stdin", async () => {
  using app = folder({ "new.json": { install: {} } });
  const stdin = JSON.stringify({ install: { files } });
  const { stdout } = await app.ptc(["host", "diff", "-", "new.json"], { stdin });
  assert.match(stdout, /^narrows +install\/files: removed/);
});

Deno.test("a changed declaration fails until its revision changes too", async () => {
  const wider = { ...files, tools: { read, write: { as: "files.write", effect: "write" } } };
  const stale = await diff({ install: { files } }, { install: { files: wider } });
  assert.equal(stale.code, 3);
  assert.match(stale.stdout, /^WIDENS +install\/files\/tools\/write: added .*effect: "write"/);
  assert.equal(stale.envelope.error.code, "installation_revision_unchanged");
  assert.deepEqual(stale.envelope.result.stale_revisions, ["files"]);

  const revised = { install: { files: { ...wider, installation_revision: "v2" } } };
  const { code, stdout } = await diff({ install: { files } }, revised, "--json");
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(stdout).changes.map(({ direction }) => direction), [
    "neutral",
    "widens",
  ]);
});

Deno.test("a diff shows commands and endpoints, and no secret", async () => {
  const host = (secret, place) => ({
    credentials: { key: { literal: secret }, [`other-${place}`]: { literal: secret } },
    install: {
      files: {
        ...files,
        transport: {
          ...files.transport,
          args: [place, "--api-key", secret, `--token=${secret}`, `postgres://me:${secret}@db/x`]
            .concat(
              "admin",
              secret,
              "-p",
              secret,
              "--verbose",
              secret,
              "--profile",
              secret,
              "--port",
              "80",
            ),
        },
      },
      [place]: {
        ...files,
        transport: {
          type: "streamable_http",
          endpoint: `https://${place}.example/mcp/${secret}?k=${secret}`,
        },
      },
    },
  });
  const { stdout, stderr, text } = await diff(
    host("markerwithanA1", "data"),
    host("swordfishmarker2", "root"),
  );
  assert.match(
    stdout,
    /WIDENS .*args: \["data", .* -> \["root", .*"--token=\(hidden\)", .*"80"\]/,
  );
  assert.match(stdout, /WIDENS +install\/root: added .*https:\/\/root\.example\/mcp/);
  assert.doesNotMatch(stdout + stderr + text, /marker/);
  assert.doesNotMatch(text, /example/);
});
