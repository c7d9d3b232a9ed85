/** Needs Python 3.10 or later, and PyPI. */

import assert from "node:assert/strict";
import { open, stdio, tempDir } from "../mcp/support.ts";
import { ROOT } from "../support/ptc.ts";
import { run } from "../support/run.ts";

const SDKS = {
  "2026-07-28": ["mcp==2.4.1"],
  // This one does not survive the probe, and imports a private name that newer pydantic lacks.
  "2024-11-05": ["mcp==1.6.0", "pydantic<2.12"],
};

for (const [revision, packages] of Object.entries(SDKS)) {
  Deno.test(`a server on ${packages[0]} counts beyond 2^53`, async () => {
    using dir = tempDir();
    await run("python3", ["-m", "venv", dir.path]);
    await run(`${dir.path}/bin/pip`, ["install", "--quiet", ...packages]);
    const transport = stdio(`${dir.path}/bin/python`, [`${ROOT}/fixtures/servers/python_sdk.py`]);
    await using server = await open(transport, ["successor"]);
    const { payload } = await server.call("successor", '{"n":9223372036854775806}');
    assert.match(payload, /\b9223372036854775807\b/);
    assert.equal(server.facts.protocol, `mcp-${revision}`);
  });
}
