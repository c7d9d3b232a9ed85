import assert from "node:assert/strict";
import { prepareLaunch } from "../../lib/host/launch/mod.ts";
import { selfCommand } from "../../lib/host/self.ts";
import { sha256Hex } from "../../lib/json/mod.ts";
import { livingProcesses } from "../support/processes.ts";
import { ROOT } from "../support/ptc.ts";
import { open, refusal, scripted, stdio, tempDir, until } from "./support.ts";

const running = (pid) => livingProcesses().has(Number(pid));

/** A server behind a shell, beside a background process. None of the three heeds SIGTERM. */
function stubborn(dir) {
  const { command, args } = scripted(["--stubborn"]);
  const script = `trap '' TERM; sleep 60 & echo $$ $! > ${dir}/pids; "$@"; wait`;
  return stdio("sh", ["-c", script, "sh", command, ...args]);
}

const helpers = (dir) => Deno.readTextFileSync(`${dir}/pids`).trim().split(" ").map(Number);

function script(path, body) {
  Deno.writeTextFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

const quoted = (words) => words.map((word) => `'${word}'`).join(" ");

Deno.test("closing ends a whole group that ignores SIGTERM", async () => {
  using dir = tempDir();
  const server = await open(stubborn(dir.path), ["pid"]);
  const pids = [(await server.value("pid")).pid, ...helpers(dir.path)];
  assert.deepEqual(pids.map(running), [true, true, true]);
  await server[Symbol.asyncDispose]();
  await until(() => !pids.some(running), "the group to end");
});

Deno.test("a failed start leaves nothing running", async () => {
  using dir = tempDir();
  assert.equal((await refusal(stubborn(dir.path), ["absent"])).code, "provider_tool_missing");
  await until(() => !helpers(dir.path).some(running), "the group to end");
});

for (const [signal, whole] of [["SIGINT"], ["SIGTERM"], ["SIGKILL"], ["SIGKILL", true]]) {
  Deno.test(`the group ends after ${signal} of its owner${whole ? "'s group" : ""}`, async () => {
    using dir = tempDir();
    const code = `
      import { open } from "${import.meta.resolve("./support.ts")}";
      const server = await open(${JSON.stringify(stubborn(dir.path))}, ["pid"]);
      console.log(String((await server.value("pid")).pid));`;
    const options = { args: ["eval", code], cwd: ROOT, stdout: "piped", detached: true };
    const owner = new Deno.Command(Deno.execPath(), options).spawn();
    const { value } = await owner.stdout.getReader().read();
    const pids = [Number(new TextDecoder().decode(value)), ...helpers(dir.path)];
    assert.deepEqual(pids.map(running), [true, true, true]);
    Deno.kill(whole ? -owner.pid : owner.pid, signal);
    await owner.status;
    await until(() => !pids.some(running), "the group to end");
  });
}

Deno.test("the group ends after SIGKILL of the launcher, and the next call starts anew", async () => {
  using dir = tempDir();
  await using server = await open(stubborn(dir.path), ["pid"]);
  const pids = [(await server.value("pid")).pid, ...helpers(dir.path)];
  const [launcher] = [...livingProcesses()]
    .find(([, line]) => line.includes("--grace-ms") && line.includes(dir.path));
  Deno.kill(launcher, "SIGKILL");
  await until(() => !pids.some(running), "the group to end");
  await until(async () => (await server.call("pid")).ok, "another server");
});

Deno.test("a server gets exactly the compatibility names, the locale and its bindings", async () => {
  const seen = async (inherit_environment) => {
    // Were this to reach the launcher under its own name, the launcher would not start.
    const env = { DENO_V8_FLAGS: { binding: "key" } };
    const transport = stdio("env", [], { env, inherit_environment });
    let text = "";
    const exited = Promise.withResolvers();
    prepareLaunch({ alias: "srv", transport, hostDir: ROOT, launcher: null }).start(
      { DENO_V8_FLAGS: "two\nlines", UNDECLARED: "x" },
      { onStdout: (chunk) => text += new TextDecoder().decode(chunk), onExit: exited.resolve },
    );
    await exited.promise;
    return text.trim().split(/\n(?=\w+=)/).sort();
  };
  const own = ["DENO_V8_FLAGS=two\nlines", "LC_ALL=C.UTF-8"];
  const inherited = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"]
    .filter((name) => Deno.env.has(name))
    .map((name) => `${name}=${Deno.env.get(name)}`);
  assert.deepEqual(await seen(false), own);
  assert.deepEqual(await seen(true), [...own, ...inherited].sort());
});

Deno.test("paths resolve from the host document, and the executable is hashed", async () => {
  using dir = tempDir();
  const { command, args } = scripted();
  Deno.mkdirSync(`${dir.path}/my data`);
  script(`${dir.path}/serve`, `exec ${quoted([command, ...args])}`);
  const transport = stdio("./serve", [], { cwd: "my data" });
  await using server = await open(transport, ["cwd"], { hostDir: dir.path, hashed: true });
  assert.deepEqual(await server.value("cwd"), { text: [`${dir.path}/my data`] });
  const expected = await sha256Hex(Deno.readFileSync(`${dir.path}/serve`));
  assert.equal(server.facts.server_executable_sha256, expected);
});

Deno.test("local preflight tells its failures apart and repeats no value", async () => {
  using dir = tempDir();
  Deno.writeTextFileSync(`${dir.path}/canary.txt`, "");
  for (
    const [code, transport, launcher] of [
      ["command_not_found", stdio("no-such-canary")],
      ["command_not_found", stdio("./canary")],
      ["executable_unavailable", stdio("./canary.txt")],
      ["executable_unavailable", stdio(dir.path)],
      ["environment_unavailable", stdio("sh", [], { cwd: "canary" })],
      ["launcher_unavailable", stdio("sh"), `${dir.path}/canary.txt`],
    ]
  ) {
    const failure = await refusal(transport, ["echo"], { hostDir: dir.path, launcher });
    assert.equal(failure.code, code);
    assert.doesNotMatch(JSON.stringify(failure), /canary/);
  }
});

Deno.test("runtime.stdio_launcher is started with the documented command line", async () => {
  using dir = tempDir();
  const launcher = `${dir.path}/launcher`;
  script(launcher, `printf '%s\\n' "$@" > ${dir.path}/args; exec ${quoted(selfCommand())} "$@"`);
  const transport = scripted([], { cwd: dir.path });
  await using server = await open(transport, ["echo"], { launcher });
  assert.deepEqual(await server.value("echo", { n: 1 }), { n: 1 });
  assert.deepEqual(Deno.readTextFileSync(`${dir.path}/args`).trim().split("\n"), [
    ...["--parent", `${Deno.pid}`, "--grace-ms", "250", "--cwd", dir.path],
    ...["--", transport.command, ...transport.args],
  ]);
});
