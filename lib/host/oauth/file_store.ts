/** The store of `ptc auth login`: one owner-only file for each grant, shared by all processes. */

import { PtcError } from "../../config/diagnostic.ts";
import { lookAt } from "../../config/file_info.ts";
import { discard, systemReason } from "../disk.ts";
import { userFolder } from "../user_folder.ts";
import type { GrantStore } from "./options.ts";

/** Less than a run's default duration, so that it is this failure which the user is told of. */
const LOCK_WAIT_SECONDS = 20;
const LOCK_POLL_MS = 20;

let store: GrantStore | undefined;
const underLock = new Set<Promise<unknown>>();

/** Resolves once the changes that this process has begun are over. */
export function locksReleased(): Promise<unknown> {
  return Promise.allSettled(underLock);
}

/** It reads the environment when first called, and makes its folder when first written. */
export function fileGrantStore(): GrantStore {
  return store ??= storeIn(userFolder("XDG_STATE_HOME", "oauth"));
}

function storeIn(folder: string | null): GrantStore {
  const fault = (detail: string, remedy: string) =>
    new PtcError("authorization_unavailable", {
      message: "the grant store cannot be used",
      file: folder ?? undefined,
      detail,
      remedy,
    });
  return {
    async get(key) {
      const file = `${folder}/${key}.json`;
      const info = folder === null ? null : lookAt(file);
      if (!info) return null;
      if (!info.isFile || info.mode! & 0o077) {
        throw new PtcError("authorization_required", {
          file,
          detail: "The stored grant is not a plain file that only its owner can read.",
          remedy:
            "`chmod 600` it. If others may have read it, then revoke it with `ptc auth logout`.",
        });
      }
      return await Deno.readTextFile(file).catch(unlessMissing);
    },

    async set(key, value) {
      const file = `${folder}/${key}.json`;
      if (value === null) return void await Deno.remove(file).catch(unlessMissing);
      const scratch = `${folder}/${key}.new`;
      try {
        await Deno.writeTextFile(scratch, `${value}\n`, { createNew: true, mode: 0o600 });
        await flush(scratch);
        await Deno.rename(scratch, file);
      } catch (error) {
        discard(scratch);
        throw error;
      }
      await flush(folder!);
    },

    async lock(key, work) {
      const elsewhere = "Set XDG_STATE_HOME to a folder that you may write to.";
      if (folder === null) throw fault("HOME is not set.", elsewhere);
      await Deno.mkdir(folder, { recursive: true, mode: 0o700 }).catch((error) => {
        throw fault(`${systemReason(error)}.`, elsewhere);
      });
      if ((await Deno.stat(folder)).mode! & 0o022) {
        throw fault("Other users may write to the folder.", "`chmod 700` it.");
      }
      // The system releases the lock when its holder dies. The file stays: others may have it open.
      const path = `${folder}/${key}.lock`;
      using file = await Deno.open(path, { create: true, write: true, mode: 0o600 });
      await takeLock(file, path);
      // A holder that was killed may have left tokens there.
      await Deno.remove(`${folder}/${key}.new`).catch(unlessMissing);
      const done = work();
      underLock.add(done);
      return await done.finally(() => underLock.delete(done));
    },
  };
}

/** The file names its holder, for those who wait in vain. */
async function takeLock(file: Deno.FsFile, path: string): Promise<void> {
  const deadline = performance.now() + LOCK_WAIT_SECONDS * 1000;
  while (!await file.tryLock(true)) {
    if (performance.now() > deadline) {
      const holder = parseInt(await Deno.readTextFile(path)) || "PID";
      throw new PtcError("authorization_unavailable", {
        message: "the grant is locked by another process",
        file: path,
        detail: `Process ${holder} has not let go of it in ${LOCK_WAIT_SECONDS} seconds. ` +
          "It is suspended, or is waiting for the issuer.",
        remedy: `Let it finish, with \`fg\` or \`kill -CONT ${holder}\`, and try again. ` +
          "Ending it frees the lock too, but may cost the login.",
      });
    }
    await new Promise((resolve) => setTimeout(resolve, LOCK_POLL_MS));
  }
  // A full disk must not stop a logout.
  await Deno.writeTextFile(path, `${Deno.pid}\n`).catch(() => {});
}

async function flush(path: string): Promise<void> {
  using file = await Deno.open(path);
  await file.sync();
}

function unlessMissing(error: unknown): null {
  if (error instanceof Deno.errors.NotFound) return null;
  throw error;
}
