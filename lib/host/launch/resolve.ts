/** Local preflight of a stdio server: finds its folder, executable and launcher, and runs nothing. */

import { providerSubject, PtcError } from "../../config/diagnostic.ts";
import type { DiagnosticCode } from "../../config/diagnostics.ts";
import { reachable } from "../../config/file_info.ts";
import { joinPath } from "../../config/files.ts";
import type { StdioTransport } from "../../config/installation.ts";
import { ownDeno } from "../self.ts";

export interface LaunchRequest {
  readonly alias: string;
  /** Where the manifest selects it, if one does. */
  readonly destination?: "workflow" | "mission";
  readonly index?: number;
  readonly transport: StdioTransport;
  readonly hostDir: string;
  /** `runtime.stdio_launcher` */
  readonly launcher: string | null;
  /** Whether anything records the executable's SHA-256, which takes longer than most starts. */
  readonly hashed: boolean;
}

/** The absolute paths of the server's folder and executable. Throws a `PtcError`. */
export function resolveLaunch(request: LaunchRequest): { cwd: string; executable: string } {
  const { transport: { command, cwd: folder }, hostDir, launcher } = request;
  const cwd = joinPath(hostDir, folder);
  if (!reachable(cwd)?.isDirectory) {
    throw launchError("environment_unavailable", request, "transport.cwd is not a folder.");
  }
  if (launcher !== null && !isExecutable(launcher)) {
    const detail = "runtime.stdio_launcher is not an executable file.";
    throw launchError("launcher_unavailable", request, detail);
  }
  // A relative entry of PATH would let the current folder decide what gets the credentials.
  const isPath = command.includes("/");
  const folders = isPath
    ? [hostDir, cwd]
    : (Deno.env.get("PATH") ?? "").split(":").filter((entry) => entry.startsWith("/"));
  // Symlinks stay unresolved: a Python venv, or busybox, goes by the name it was started under.
  const candidates = folders.map((entry) => joinPath(entry, command));
  const executable = candidates.find(isExecutable) ?? (command === "deno" ? ownDeno() : null);
  if (executable) return { cwd, executable };
  if (candidates.some(reachable)) {
    const detail = "transport.command names a folder, or a file without permission to execute.";
    throw launchError("executable_unavailable", request, detail);
  }
  const where = isPath ? "relative to the host document or transport.cwd" : "on PATH";
  const advice = /\s/.test(command) ? " It holds a space: arguments belong in transport.args." : "";
  throw launchError(
    "command_not_found",
    request,
    `transport.command is not found ${where}.${advice}`,
  );
}

/** The message names keys, never their values: a command line may hold a secret. */
export function launchError(
  code: DiagnosticCode,
  request: LaunchRequest,
  detail: string,
): PtcError {
  return new PtcError(code, { subject: providerSubject(request, "local"), detail });
}

function isExecutable(path: string): boolean {
  const info = reachable(path);
  return info !== null && info.isFile && (info.mode! & 0o111) !== 0;
}
