import { ROOT } from "../support/ptc.ts";
import { run } from "../support/run.ts";
import { CERT } from "../support/oauth.ts";

// A process reads its trust store once, and this one is shared with other tests.
Deno.test("an embedding program brings its own store and authorization handler", () =>
  run(Deno.execPath(), ["test", "-A", "--no-check", "tests/mcp/oauth_embedding.ts"], {
    cwd: ROOT,
    env: { DENO_CERT: CERT },
  }));
