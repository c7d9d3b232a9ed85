/** A project's artifact folder. */

import { PtcError } from "../../config/diagnostic.ts";
import { lookAt } from "../../config/file_info.ts";
import { joinPath } from "../../config/files.ts";
import { createFolder, systemReason } from "../disk.ts";

const FOLDERS = ["traces", "inspection", "results", "envelopes"];

/** Creates the whole layout at once if it is absent, and refuses one that others could read. */
export async function ensureLayout(root: string): Promise<void> {
  try {
    if (!lookAt(root)) await create(root);
    for (const path of [root, ...FOLDERS.map((name) => joinPath(root, name))]) check(path);
  } catch (error) {
    if (error instanceof PtcError) throw error;
    throw refusal(root, systemReason(error), "Point artifacts.root at a place you may write to.");
  }
}

function check(path: string): void {
  const info = lookAt(path);
  if (!info) throw refusal(path, "The folder is missing.", `Run \`mkdir -m 700 ${path}\`.`);
  if (!info.isDirectory || Deno.realPathSync(path) !== path) {
    throw refusal(path, "It is not a folder, or a link leads to it.", "Move it out of the way.");
  }
  if (info.mode! & 0o077) {
    throw refusal(path, "Other users have access to it.", `Run \`chmod 700 ${path}\`.`);
  }
}

async function create(root: string): Promise<void> {
  try {
    await createFolder(root, (scratch) => {
      for (const name of FOLDERS) {
        Deno.mkdirSync(joinPath(scratch, name), { recursive: true, mode: 0o700 });
      }
    });
  } catch (error) {
    // Another run may have created it meanwhile.
    if (!lookAt(root)) throw error;
  }
}

function refusal(file: string, detail: string, remedy: string): PtcError {
  return new PtcError("invalid_destination", { file, detail, remedy });
}
