/** Needs Python 3.10 or later, and PyPI. */

import assert from "node:assert/strict";
import { http, open, stdio, tempDir, until } from "../mcp/support.ts";
import { freePort } from "../support/port.ts";
import { ROOT } from "../support/ptc.ts";
import { run } from "../support/run.ts";

const SERVER = `${ROOT}/fixtures/servers/python_sdk.py`;
// Version 1 does not survive `server/discover`, and imports a private name that newer pydantic lacks.
const SDKS = [
  { packages: ["mcp==2.4.1"], revision: "2026-07-28", path: "/mcp" },
  { packages: ["mcp==1.8.1", "pydantic<2.12"], revision: "2024-11-05", path: "/mcp/" },
  { packages: ["mcp==1.6.0", "pydantic<2.12"], revision: "2024-11-05" },
];

for (const { packages, revision, path } of SDKS) {
  Deno.test(`a server on ${packages[0]} counts beyond 2^53`, async () => {
    using dir = tempDir();
    const python = `${dir.path}/bin/python`;
    await run("python3", ["-m", "venv", dir.path]);
    await run(`${dir.path}/bin/pip`, ["install", "--quiet", ...packages]);
    const count = async (transport) => {
      await using server = await open(transport, ["successor"]);
      const { payload } = await server.call("successor", '{"n":9223372036854775806}');
      assert.match(payload, /\b9223372036854775807\b/);
      assert.equal(server.facts.protocol, `mcp-${revision}`);
    };
    await count(stdio(python, [SERVER]));
    if (!path) return;

    const port = freePort();
    const options = { args: [SERVER, `${port}`], stdout: "null", stderr: "null" };
    await using _listening = new Deno.Command(python, options).spawn();
    const dial = () => Deno.connect({ hostname: "127.0.0.1", port });
    await until(() => dial().then((socket) => (socket.close(), true), () => false), "the server");
    await count(http(`http://127.0.0.1:${port}${path}`));
  });
}
