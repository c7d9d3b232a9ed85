/**
 * Runs one stdio server in a process group of its own, and ends that group when the server exits,
 * when told to stop, or when `ptc` is gone. The server gets this program's standard streams, so no
 * message passes through here. docs/mcp.md documents the command line.
 */

import { atDeadline } from "../../lib/lisp/runtime/deadline.ts";
import { SERVER_ENV_PREFIX } from "./launcher_env.ts";

const USAGE = "usage: LAUNCHER --parent PID --grace-ms MS --cwd DIR -- EXECUTABLE [ARG...]";
const PARENT_POLL_MS = 20;
const GROUP_POLL_MS = 5;

/** Never resolves: it exits with the server's status. */
export async function main(args: readonly string[]): Promise<never> {
  const [, parent, , grace, , cwd, , executable, ...serverArgs] = args;
  const flags = [args[0], args[2], args[4], args[6]].join(" ");
  if (flags !== "--parent --grace-ms --cwd --" || !executable) quit(USAGE, 2);

  // Listening before the server exists leaves no moment in which a signal could orphan it.
  const stopping = Promise.withResolvers<void>();
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
    Deno.addSignalListener(name, stopping.resolve);
  }
  const firstParent = Deno.ppid;
  const server = spawn(executable, serverArgs, cwd);
  await Promise.race([stopping.promise, server.status, orphaned(Number(parent), firstParent)]);
  await endGroup(server, Number(grace));
  Deno.exit((await server.status).code);
}

async function orphaned(owner: number, firstParent: number): Promise<void> {
  // A dead parent that nobody has reaped still takes signals, but its children move.
  while (Deno.ppid === firstParent && signal(owner, 0)) await sleep(PARENT_POLL_MS);
}

function spawn(executable: string, args: string[], cwd: string): Deno.ChildProcess {
  const env = Object.fromEntries(
    Object.entries(Deno.env.toObject())
      .filter(([name]) => name.startsWith(SERVER_ENV_PREFIX))
      .map(([name, value]) => [name.slice(SERVER_ENV_PREFIX.length), value]),
  );
  try {
    return new Deno.Command(executable, { args, cwd, env, clearEnv: true, detached: true }).spawn();
  } catch (error) {
    quit((error as Error).message, 126);
  }
}

/** The server has a third of the grace to notice its closed input, then SIGTERM, then SIGKILL. */
async function endGroup(server: Deno.ChildProcess, graceMs: number): Promise<void> {
  // Noticing a dead parent has already used some of the period.
  const killAt = performance.now() + graceMs - 2 * PARENT_POLL_MS;
  await Promise.race([server.status, sleep(graceMs / 3)]);
  if (!signal(-server.pid, "SIGTERM")) return;
  while (performance.now() < killAt) {
    await sleep(GROUP_POLL_MS);
    if (!signal(-server.pid, 0)) return;
  }
  signal(-server.pid, "SIGKILL");
}

/** Whether the process, or with a negative id the group, was there to be signalled. */
function signal(id: number, name: Deno.Signal | 0): boolean {
  try {
    Deno.kill(id, name);
    return true;
  } catch {
    return false;
  }
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => atDeadline(Date.now() + ms, resolve));
}

function quit(message: string, status: number): never {
  console.error(message);
  Deno.exit(status);
}

if (import.meta.main) await main(Deno.args);
