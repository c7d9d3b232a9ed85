/** Follows a Markdown page as its reader would: saves its files, and types its commands into bash. */

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { denoDir, folder, PTC } from "./ptc.ts";
import { sleep } from "./wait.ts";

export type Step = { file: string; content: string } | { command: string; shown: string };

/** How long a command in the background may take to print what the page shows. */
const START_MS = 60_000;

/**
 * A `console` block holds commands, each after `$ ` and continued by a backslash or an open quote,
 * with their output. Any other block is a file, named by the last code span before it.
 */
export function stepsOf(page: string): Step[] {
  return [...page.matchAll(/(.*?)^```(\w*)\n(.*?)^```$/gms)].flatMap<Step>(
    ([, before, language, content]) => {
      if (language !== "console") {
        const [, file] = /`([\w./-]+)`:\s*$/.exec(before) ??
          assert.fail(`No name for:\n${content}`);
        return { file, content };
      }
      assert.match(content, /^\$ /);
      return content.split(/^\$ /m).slice(1).map((entry) => {
        const [, command, shown] = /^((?:\\\n|'[^']*'|[^\n])*)\n(.*)$/s.exec(entry)!;
        return { command, shown };
      });
    },
  );
}

/** `…` stands for any text within a line, and alone on a line for any lines. */
function patternOf(shown: string): RegExp {
  const lines = shown.trimEnd().split("\n")
    .map((line) => line === "…" ? "[^]*" : line.split("…").map(RegExp.escape).join(".*"));
  return new RegExp(`^${lines.join("\n")}\n?$`);
}

/** One bash session in an empty folder, with the `ptc` under test on its `PATH`. */
export async function reader() {
  const home = folder({ "work/": "" });
  const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
  // Set here, since a `ptc` that is started as an MCP server inherits neither.
  const caches = `XDG_CACHE_HOME=${quoted(home.path("cache"))} DENO_DIR=${quoted(await denoDir())}`;
  home.write("bin/ptc", `#!/bin/sh\nexport ${caches}\nexec ${PTC.map(quoted).join(" ")} "$@"\n`);
  Deno.chmodSync(home.path("bin/ptc"), 0o755);
  const bash = new Deno.Command("bash", {
    cwd: home.path("work"),
    clearEnv: true,
    env: { HOME: home.dir, TMPDIR: home.dir, PATH: `${home.path("bin")}:${Deno.env.get("PATH")}` },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keys = bash.stdin.getWriter();
  const screen = bash.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const type = (text: string) => keys.write(new TextEncoder().encode(`${text}\n`));
  await type(`trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT`);
  let [status, cwd, count] = [0, home.path("work"), 0];

  async function run(command: string, shown: string): Promise<void> {
    const log = `output-${count++}`;
    home.write(log, "");
    const redirected = `{ ${command}\n} </dev/null >${quoted(home.path(log))} 2>&1`;
    await type(`(exit ${status}); ${redirected}; echo "$? $PWD"`);
    const [, code, dir] = /^(\d+) (.*)\n$/.exec((await screen.read()).value ?? "") ??
      assert.fail(`bash could not read: ${command}`);
    [status, cwd] = [Number(code), dir];
    const matches = () => patternOf(shown).test(home.read(log));
    const deadline = Date.now() + (command.endsWith("&") ? START_MS : 0);
    while (!matches() && Date.now() < deadline) await sleep(25);
    const report = `$ ${command}\n${
      home.read(log)
    }(status ${status}) but the page shows:\n${shown}`;
    assert(matches() && (status !== 0) === shown.startsWith("error: "), report);
  }

  return {
    /** Fails unless each command prints what is shown, and exits with 0 unless that is an error. */
    async follow(steps: Step[]): Promise<void> {
      for (const step of steps) {
        if ("command" in step) await run(step.command, step.shown);
        else {
          Deno.mkdirSync(dirname(join(cwd, step.file)), { recursive: true });
          Deno.writeTextFileSync(join(cwd, step.file), step.content);
        }
      }
    },
    async [Symbol.asyncDispose]() {
      await keys.close();
      await screen.cancel();
      await bash.status;
      home[Symbol.dispose]();
    },
  };
}
