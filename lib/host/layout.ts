/** A project's artifact folder. */

import { PtcError } from "../config/diagnostic.ts";
import { folderOf, joinPath } from "../config/files.ts";
import { lookAt, scratchPath, systemReason } from "./destination.ts";

const FOLDERS = ["traces", "inspection", "results", "envelopes"];

/** Creates the whole layout at once if it is absent, and refuses one that others could read. */
export function ensureLayout(root: string): void {
  const refuse = (file: string, detail: string, remedy: string) =>
    new PtcError("invalid_destination", { file, detail, remedy });
  try {
    if (!lookAt(root)) create(root);
  } catch (error) {
    throw refuse(root, systemReason(error), "Point artifacts.root at a place you may write to.");
  }
  for (const path of [root, ...FOLDERS.map((name) => joinPath(root, name))]) {
    const info = lookAt(path);
    if (!info) throw refuse(path, "The folder is missing.", `Run \`mkdir -m 700 ${path}\`.`);
    if (!info.isDirectory || Deno.realPathSync(path) !== path) {
      throw refuse(path, "It is not a folder, or a link leads to it.", "Move it out of the way.");
    }
    if (info.mode! & 0o077) {
      throw refuse(path, "Other users have access to it.", `Run \`chmod 700 ${path}\`.`);
    }
  }
}

function create(root: string): void {
  const scratch = scratchPath(folderOf(root));
  for (const name of FOLDERS) {
    Deno.mkdirSync(joinPath(scratch, name), { recursive: true, mode: 0o700 });
  }
  try {
    Deno.renameSync(scratch, root);
  } catch (error) {
    Deno.removeSync(scratch, { recursive: true });
    // Another run may have created it meanwhile.
    if (!lookAt(root)) throw error;
  }
}
