/** The progress line, on a real pseudo-terminal. Needs util-linux's `script`. */

import assert from "node:assert/strict";
import { startModelServer } from "../support/model_server.ts";
import { PTC } from "../support/ptc.ts";
import { sleep } from "../support/wait.ts";
import { PRICED, RUN, wired, WITH_KEY } from "../support/wired.ts";

const AGENT = '(return (agent.core/run-value "task" {"max_turns" 3}))';
const SLOW = [
  async () => ({ program: '(tool/slow {"ms" "700"})', ...await sleep(1500) }),
  { program: "(return 7)" },
];

async function onTerminal(app, redirection = "") {
  const line = `${[...PTC, ...RUN].map((word) => `'${word}'`).join(" ")} ${redirection}`;
  const { stdout } = await new Deno.Command("script", {
    args: ["-qec", line, "/dev/null"],
    cwd: app.dir,
    env: { ...WITH_KEY.env, TERM: "xterm" },
    stdin: "piped",
    stdout: "piped",
  }).spawn().output();
  return new TextDecoder().decode(stdout);
}

Deno.test("a long run shows turn, tool, tokens and cost, and clears them before its result", async () => {
  await using server = startModelServer(SLOW);
  using app = wired(AGENT, server, { model: PRICED });
  const frames = (await onTerminal(app)).replace(/.\[\?7[lh]/g, "").split("\r\x1b[K");
  assert(frames.includes("1s | turn 1 | asking model"), frames.join("\n"));
  assert.match(frames.join("\n"), /^\ds \| turn 1 \| calling slow \| 15 tokens \| \$0\.000015$/m);
  assert.equal(frames.at(-1), "7\r\n");
});

Deno.test("a short run shows no progress, and neither does one whose stderr is a pipe", async () => {
  await using server = startModelServer([{ program: "(return 7)" }, ...SLOW]);
  using app = wired(AGENT, server, { model: PRICED });
  assert.equal(await onTerminal(app), "7\r\n");
  assert.equal(await onTerminal(app, "2>&1 | cat"), "7\r\n");
});
