/** Files that appear whole or not at all, for their owner only, and never replace another. */

import { PtcError } from "../../config/diagnostic.ts";
import type { DiagnosticCode } from "../../config/diagnostics.ts";
import { lookAt } from "../../config/file_info.ts";
import { folderOf, joinPath } from "../../config/files.ts";
import { discard, scratchPath, systemReason } from "../disk.ts";

/** The diagnostics of one kind of artifact. */
export interface DestinationCodes {
  readonly invalid: DiagnosticCode;
  readonly exists: DiagnosticCode;
  readonly missing: DiagnosticCode;
  readonly unavailable: DiagnosticCode;
  /** Given when others must not be able to swap the file. */
  readonly unsafe?: DiagnosticCode;
  readonly failed: DiagnosticCode;
}

/** Takes the steps of publishing, which a full disk or one without hard links refuses. */
function rehearse(folder: string): void {
  const [probe, link] = [scratchPath(folder), scratchPath(folder)];
  try {
    Deno.writeTextFileSync(probe, "\n", { createNew: true, mode: 0o600 });
    Deno.linkSync(probe, link);
    Deno.removeSync(link);
  } finally {
    discard(probe);
  }
}

export class Destination {
  /** Absolute, with the folder's links resolved. */
  readonly path: string;

  /** Refuses now, before anything is spent, a file that could not be written later. */
  constructor(readonly written: string, private readonly codes: DestinationCodes) {
    const refuse = (code: DiagnosticCode, detail?: string) =>
      new PtcError(code, { file: written, detail });
    const name = written.slice(written.lastIndexOf("/") + 1);
    if (["", ".", ".."].includes(name)) throw refuse(codes.invalid, "The path names a folder.");
    try {
      const folder = Deno.realPathSync(folderOf(written));
      this.path = joinPath(folder, name);
      if (lookAt(this.path)) throw refuse(codes.exists);
      const mode = Deno.statSync(folder).mode!;
      if (codes.unsafe && mode & 0o002 && !(mode & 0o1000)) {
        throw refuse(codes.unsafe, "Every user may rename and delete files in its folder.");
      }
      rehearse(folder);
    } catch (error) {
      if (error instanceof PtcError) throw error;
      const missing = error instanceof Deno.errors.NotFound ||
        error instanceof Deno.errors.NotADirectory;
      throw refuse(missing ? codes.missing : codes.unavailable, systemReason(error));
    }
  }

  /**
   * Writes a temporary sibling, then links it: unlike a rename, a link fails if the name is taken.
   * With `recover`, a whole sibling is kept when only the link fails, and the error names it.
   * Resolves with the sibling's path if the file is published, but the sibling will not go.
   */
  async publish(text: string, recover = false): Promise<string | null> {
    const scratch = scratchPath(folderOf(this.path));
    let whole = false;
    try {
      Deno.writeTextFileSync(scratch, text, { createNew: true, mode: 0o600 });
      using file = Deno.openSync(scratch);
      // The one slow step, which must not hold up a server's other runs.
      await file.sync();
      whole = true;
      Deno.linkSync(scratch, this.path);
    } catch (error) {
      const taken = error instanceof Deno.errors.AlreadyExists;
      const kept = recover && whole;
      if (!kept) discard(scratch);
      throw new PtcError(taken ? "destination_collision" : this.codes.failed, {
        file: this.written,
        detail: `${systemReason(error)}.${kept ? ` The content is kept in ${scratch}.` : ""}`,
        cause: { kept },
      });
    }
    return discard(scratch) ? null : scratch;
  }
}
