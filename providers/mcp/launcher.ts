/**
 * Runs one stdio server in a process group of its own, and ends that group when the server exits,
 * when told to stop, or when `ptc` is gone. The server gets this program's standard streams, so no
 * message passes through here. docs/mcp.md documents the command line.
 */

import { endGroup, signalled, sleep } from "./group.ts";
import { GROUP_MARK_ENV, SERVER_ENV_PREFIX } from "./launcher_env.ts";

const USAGE = "usage: LAUNCHER --parent PID --grace-ms MS --cwd DIR -- EXECUTABLE [ARG...]";
const PARENT_POLL_MS = 20;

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
  reportGroup(server.pid);
  await Promise.race([stopping.promise, server.status, orphaned(Number(parent), firstParent)]);
  // Noticing a dead parent has already used some of the period.
  const killAt = Date.now() + Number(grace) - 2 * PARENT_POLL_MS;
  // The server has a third of it to notice its closed input.
  await Promise.race([server.status, sleep(Number(grace) / 3)]);
  await endGroup(server.pid, killAt);
  Deno.exit((await server.status).code);
}

async function orphaned(owner: number, firstParent: number): Promise<void> {
  // A dead parent that nobody has reaped still takes signals, but its children move.
  while (Deno.ppid === firstParent && signalled(owner, 0)) await sleep(PARENT_POLL_MS);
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

function reportGroup(group: number): void {
  const mark = Deno.env.get(GROUP_MARK_ENV);
  try {
    if (mark) Deno.stderr.writeSync(new TextEncoder().encode(`${mark}${group}${mark}`));
  } catch {
    // The parent is gone, and the group must still be ended.
  }
}

function quit(message: string, status: number): never {
  console.error(message);
  Deno.exit(status);
}

if (import.meta.main) await main(Deno.args);
