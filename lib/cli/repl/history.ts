/** The scratchpad's forms from earlier sessions: one JSON string a line, for its owner only. */

import { lookAt } from "../../config/file_info.ts";
import { FileError, folderOf, readText } from "../../config/files.ts";
import { scratchPath, systemReason } from "../../host/disk.ts";
import { userFolder } from "../../host/user_folder.ts";
import { printNotice } from "../terminal.ts";

/** How many forms can be recalled. */
export const HISTORY_SIZE = 1_000;
const MAX_FILE_BYTES = 64_000_000;

export interface History {
  /** Oldest first. */
  readonly forms: readonly string[];
  add(form: string): void;
}

/** History is a convenience, so a file that cannot be used costs one warning and no more. */
export function openHistory(): History | undefined {
  const path = userFolder("XDG_CACHE_HOME", "repl-history");
  if (path === null) return undefined;
  let broken = false;
  function attempt<T>(step: () => T): T | undefined {
    try {
      if (!broken) return step();
    } catch (error) {
      broken = true;
      const why = error instanceof FileError ? `it ${error.message}` : systemReason(error);
      printNotice(`warning: history is not kept in ${path}: ${why}`);
    }
  }
  // Appending lets sessions that run side by side keep each other's forms.
  const add = (form: string) =>
    attempt(() => Deno.writeTextFileSync(path, encode(form), { append: true, mode: 0o600 }));
  return { forms: attempt(() => load(path)) ?? [], add };
}

function encode(form: string): string {
  return `${JSON.stringify(form)}\n`;
}

function decode(line: string): string[] {
  try {
    return line.startsWith('"') ? [JSON.parse(line)] : [];
  } catch {
    // A session that was killed while it wrote left half a line.
    return [];
  }
}

function load(path: string): string[] {
  Deno.mkdirSync(folderOf(path), { recursive: true, mode: 0o700 });
  const info = lookAt(path);
  if (!info) return [];
  if (!info.isFile) throw new FileError("not_regular");
  const all = readText({ path, within: null }, MAX_FILE_BYTES).split("\n").flatMap(decode);
  const forms = all.slice(-HISTORY_SIZE);
  if (all.length > 2 * HISTORY_SIZE) {
    const scratch = scratchPath(folderOf(path));
    Deno.writeTextFileSync(scratch, forms.map(encode).join(""), { mode: 0o600 });
    Deno.renameSync(scratch, path);
  }
  return forms;
}
