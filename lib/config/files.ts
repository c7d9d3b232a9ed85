/** Bounded, confined file reading. It is synchronous, which for small files is the faster way. */

import { decodeUtf8 } from "../json/mod.ts";
import type { FileReference } from "./plan.ts";
import { readStream } from "./stream.ts";

const REASONS = {
  not_found: "does not exist",
  not_regular: "is not a regular file",
  unreadable: "cannot be read",
  too_large: "is too large",
  outside: "leads outside the folder that it must stay in",
  invalid_utf8: "is not UTF-8 text",
};

/** Why a file was refused. The message names no path, and completes "the file …". */
export class FileError extends Error {
  constructor(readonly reason: keyof typeof REASONS, message = REASONS[reason], cause?: unknown) {
    super(message, { cause });
  }
}

/** `path` starting from `folder`, unless it is absolute. */
export function joinPath(folder: string, path: string): string {
  if (path.startsWith("/") || folder === ".") return path;
  return folder.endsWith("/") ? folder + path : `${folder}/${path}`;
}

/** The folder that holds the file `path`. */
export function folderOf(path: string): string {
  const slash = path.lastIndexOf("/");
  return slash < 0 ? "." : path.slice(0, slash || 1);
}

/** Whether Deno opens the absolute `path`, one in /dev/shm for instance, only with every permission. */
export function needsAllPermissions(path: string): boolean {
  return /^\/(dev|proc|sys)(\/|$)/.test(path);
}

/** A path in a host document: a relative one stays beneath `hostDir`, an absolute one is free. */
export function hostReference(hostDir: string, path: string): FileReference {
  return { path, within: path.startsWith("/") ? null : hostDir };
}

/**
 * The absolute, symlink-free path of an existing file or folder. With `within`, itself such a
 * path, the reference starts there and must end there.
 */
export function resolvePath({ path, within }: FileReference): string {
  const written = joinPath(within ?? ".", path);
  let real: string;
  try {
    real = Deno.realPathSync(written);
  } catch (cause) {
    // A pipe, such as the shell's `<(…)`, exists and yet has no path.
    throw new FileError(
      attempt(() => Deno.statSync(written)).isFile ? "unreadable" : "not_regular",
      undefined,
      cause,
    );
  }
  if (within === null || real === within || real.startsWith(joinPath(within, ""))) return real;
  throw new FileError("outside");
}

/** The content of a regular file of at most `maxBytes`. */
export function readBytes(reference: FileReference, maxBytes: number): Uint8Array {
  const path = resolvePath(reference);
  // Opening a pipe or a device could block for ever, so look first.
  const info = attempt(() => Deno.statSync(path));
  if (!info.isFile) throw new FileError("not_regular");
  const bytes = info.size > maxBytes ? null : attempt(() => Deno.readFileSync(path));
  if (bytes === null || bytes.length > maxBytes) throw tooLarge(maxBytes);
  return bytes;
}

/** Like `readBytes`, decoded as UTF-8 without its BOM. */
export function readText(reference: FileReference, maxBytes: number): string {
  return decodeText(readBytes(reference, maxBytes));
}

/** A file's bytes as text, without a BOM. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return decodeUtf8(bytes);
  } catch (cause) {
    throw new FileError("invalid_utf8", undefined, cause);
  }
}

/** All of standard input, if it is at most `maxBytes`. */
export async function readStdin(maxBytes: number): Promise<Uint8Array> {
  const bytes = await readStream(Deno.stdin.readable, maxBytes);
  if (!bytes) throw tooLarge(maxBytes);
  return bytes;
}

/** Runs `read`, and throws what `classify` makes of a `FileError`. */
export function orRefuse<T>(read: () => T, classify: (error: FileError) => Error): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof FileError ? classify(error) : error;
  }
}

function tooLarge(maxBytes: number): FileError {
  return new FileError("too_large", `is larger than ${maxBytes} bytes`);
}

function attempt<T>(call: () => T): T {
  try {
    return call();
  } catch (cause) {
    if (cause instanceof Deno.errors.NotCapable && cause.message.includes("all access")) {
      const why = "lies beneath /dev, /proc or /sys, where a confined worker may read nothing";
      throw new FileError("unreadable", why, cause);
    }
    const missing = cause instanceof Deno.errors.NotFound ||
      cause instanceof Deno.errors.NotADirectory;
    throw new FileError(missing ? "not_found" : "unreadable", undefined, cause);
  }
}
