/** The main thread's side of a stdio server: starts its launcher and passes the streams on. */

import { endGroup, sleep } from "../../../providers/mcp/group.ts";
import { GROUP_MARK_ENV, SERVER_ENV_PREFIX } from "../../../providers/mcp/launcher_env.ts";
import type { ServerListener, ServerProcess } from "../../../providers/provider.ts";
import { atDeadline } from "../../lisp/runtime/deadline.ts";
import { launcherFile, selfCommand } from "../self.ts";
import { launchError, type LaunchRequest, resolveLaunch } from "./resolve.ts";
import { GroupReport } from "./group_report.ts";
import { StderrTail } from "./stderr.ts";

export type { LaunchRequest };

/** A stdio server that passed local preflight. */
export interface PreparedLaunch {
  /** Starts it once more. Of `env`, only the names that `transport.env` declares are used. */
  start(env: Readonly<Record<string, string>>, listener: ServerListener): ServerProcess;
}

const INHERITED = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
/** It shares our code cache, which other V8 flags would throw away at each start. */
const LAUNCHER_ENV = ["HOME", "PATH", "DENO_DIR", "DENO_V8_FLAGS", "XDG_CACHE_HOME"];
/** How long a launcher may overstay the grace period before it is killed itself. */
const OVERSTAY_MS = 2000;
/** How long to wait for the end of output that a process outside the group keeps open. */
const DRAIN_MS = 200;
const READ_BYTES = 65_536;
/** A read from a full pipe ends at once, so a flood would keep timers and signals waiting. */
const TURN_MS = 10;

/** Local preflight. Reads all that it needs of the environment now. Throws a `PtcError`. */
export function prepareLaunch(request: LaunchRequest): PreparedLaunch {
  const { transport } = request;
  const { cwd, executable } = resolveLaunch(request);
  const [launcher, ...prefix] = request.launcher === null ? selfCommand() : [request.launcher];
  const args = [
    ...prefix,
    ...["--parent", `${Deno.pid}`, "--grace-ms", `${transport.grace_ms}`, "--cwd", cwd],
    ...["--", executable, ...transport.args],
  ];
  const own = {
    ...Object.fromEntries(variables(LAUNCHER_ENV)),
    DENO_DISABLE_NODE_SHIM: "1",
    DENO_NO_UPDATE_CHECK: "1",
  };
  const inherited = transport.inherit_environment ? variables(INHERITED) : [];

  return {
    start(values, listener) {
      const bound = Object.keys(transport.env).map((name) => [name, values[name]]);
      const secrets = bound.map(([, value]) => value);
      if (secrets.some((value) => value.includes("\0"))) {
        const detail = "A credential bound in transport.env holds a NUL, which no variable can.";
        throw launchError("credential_unavailable", request, detail);
      }
      const served = [...inherited, ...bound, ["LC_ALL", "C.UTF-8"]]
        .map(([name, value]) => [SERVER_ENV_PREFIX + name, value]);
      // Another launcher may confine its server, which must then not get to name a group to end.
      const report = request.launcher === null ? new GroupReport() : null;
      let child: Deno.ChildProcess;
      try {
        child = new Deno.Command(launcher, {
          args,
          env: {
            ...own,
            ...report && { [GROUP_MARK_ENV]: report.mark },
            ...Object.fromEntries(served),
          },
          clearEnv: true,
          // In a session of its own, it survives a signal to our whole group, and cleans up.
          detached: true,
          stdin: "piped",
          stdout: "piped",
          stderr: "piped",
        }).spawn();
      } catch (error) {
        const detail = `Starting it failed with ${(error as Error).name}.`;
        throw launchError("launcher_unavailable", request, detail);
      }
      const executableSha256 = digest(request, executable, "executable_unavailable");
      const launcherHash = digest(
        request,
        request.launcher ?? launcherFile(),
        "launcher_unavailable",
      );
      return {
        executableSha256,
        launcherSha256: () => launcherHash,
        ...attach(child, transport, secrets, listener, report),
      };
    },
  };
}

function digest(
  request: LaunchRequest,
  file: string | URL,
  code: "executable_unavailable" | "launcher_unavailable",
): Promise<string | null> {
  if (!request.hashed) return Promise.resolve(null);
  const hash = hashFile(file).catch(() => {
    throw launchError(code, request, "It cannot be read, which recording its SHA-256 needs.");
  });
  // A start that fails for another reason never looks at the hash.
  hash.catch(() => {});
  return hash;
}

function attach(
  child: Deno.ChildProcess,
  transport: LaunchRequest["transport"],
  secrets: readonly string[],
  listener: ServerListener,
  report: GroupReport | null,
): Pick<ServerProcess, "takeStderr" | "write" | "stop"> {
  const stdin = child.stdin.getWriter();
  const pipes = [child.stdout, child.stderr].map((pipe) => pipe.getReader({ mode: "byob" }));
  const [stdout, stderr] = pipes;
  const tail = new StderrTail(transport.stderr_bytes);
  let recent = new StderrTail(transport.stderr_bytes);
  const ignore = () => {};
  // A server is of no use once a pipe has failed. Its exit is what gets reported.
  const giveUp = () => signal("SIGTERM");
  const drained = Promise.all([
    pump(stdout, (chunk) => {
      const taken = listener.onStdout(chunk);
      return taken instanceof Promise ? Promise.race([taken, child.status]) : undefined;
    }).catch(giveUp),
    pump(stderr, (chunk) => {
      const said = report?.takeFrom(chunk) ?? chunk;
      tail.push(said);
      recent.push(said);
    }).catch(giveUp),
  ]);
  function signal(name: Deno.Signal): void {
    try {
      child.kill(name);
    } catch {
      // It has exited already.
    }
  }

  const ended = child.status.then(async (status) => {
    stdin.abort().catch(ignore);
    const cancel = () => pipes.forEach((pipe) => pipe.cancel().catch(ignore));
    const disarm = atDeadline(Date.now() + DRAIN_MS, cancel);
    await drained;
    disarm();
    if (status.signal && report?.group) {
      await endGroup(report.group, Date.now() + transport.grace_ms);
    }
    listener.onExit({ code: status.signal ? null : status.code, stderr: tail.text(secrets) });
  });

  const encoder = new TextEncoder();
  return {
    takeStderr() {
      const taken = { text: recent.text(secrets), truncated: recent.truncated };
      recent = new StderrTail(transport.stderr_bytes);
      return Promise.resolve(taken);
    },
    write(text) {
      stdin.write(encoder.encode(text)).catch(giveUp);
    },
    async stop() {
      stdin.close().catch(ignore);
      signal("SIGTERM");
      const deadline = Date.now() + transport.grace_ms + OVERSTAY_MS;
      const disarm = atDeadline(deadline, () => signal("SIGKILL"));
      await ended;
      disarm();
    },
  };
}

/** Hands on copies: a view of the read buffer would drag all of it into a message or the tail. */
async function pump(
  reader: ReadableStreamBYOBReader,
  onChunk: (chunk: Uint8Array) => void | Promise<unknown>,
): Promise<void> {
  let busyMs = 0;
  let read = await reader.read(new Uint8Array(READ_BYTES));
  for (; !read.done; read = await reader.read(new Uint8Array(read.value.buffer))) {
    const began = performance.now();
    const full = onChunk(read.value.slice());
    busyMs += performance.now() - began;
    if (full) await full;
    if (busyMs < TURN_MS) continue;
    busyMs = 0;
    await sleep(0);
  }
}

function variables(names: readonly string[]): string[][] {
  return names.flatMap((name) => {
    const value = Deno.env.get(name);
    return value === undefined ? [] : [[name, value]];
  });
}

/** In pieces, so that a 100 MB runtime neither fills memory nor holds up the server's messages. */
async function hashFile(path: string | URL): Promise<string> {
  using file = await Deno.open(path);
  const hash = (await import("node:crypto")).createHash("sha256");
  const buffer = new Uint8Array(1 << 20);
  for (let size; (size = await file.read(buffer)) !== null;) hash.update(buffer.subarray(0, size));
  return hash.digest("hex");
}
