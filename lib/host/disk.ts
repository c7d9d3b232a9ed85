/** Small file operations that everything which writes has in common. */

import { folderOf, joinPath } from "../config/files.ts";

/** A name in `folder` that no artifact has, and that `.ptc-private-*` ignores. */
export function scratchPath(folder: string): string {
  return joinPath(folder, `.ptc-private-${crypto.randomUUID()}`);
}

/** Removes a scratch file or folder, and says whether it is gone. It never hides another failure. */
export function discard(scratch: string): boolean {
  try {
    Deno.removeSync(scratch, { recursive: true });
    return true;
  } catch (error) {
    return error instanceof Deno.errors.NotFound;
  }
}

/** What the operating system said, without the operation and path that Deno appends. */
export function systemReason(error: unknown): string {
  return String((error as Error).message).replace(/ \(os error.*/s, "");
}

/** Has `fill` make a temporary sibling and then renames it, so that no half-made folder is left. */
export async function createFolder(
  path: string,
  fill: (scratch: string) => void | Promise<void>,
): Promise<void> {
  const scratch = scratchPath(folderOf(path));
  try {
    await fill(scratch);
    Deno.renameSync(scratch, path);
  } catch (error) {
    discard(scratch);
    throw error;
  }
}
