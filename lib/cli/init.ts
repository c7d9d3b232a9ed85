import agents from "../../fixtures/scaffold/AGENTS.md" with { type: "text" };
import workflow from "../../fixtures/scaffold/main.clj" with { type: "text" };
import project from "../../fixtures/scaffold/ptc-project.json" with { type: "text" };
import manifest from "../../fixtures/scaffold/ptc.json" with { type: "text" };
import { PtcError } from "../config/diagnostic.ts";
import { folderOf, joinPath } from "../config/files.ts";
import { Destination, lookAt, scratchPath, systemReason } from "../host/destination.ts";
import { answer, type Invocation } from "./invocation.ts";

const SCAFFOLD = {
  "AGENTS.md": agents,
  ".gitignore": ".env\n.ptc/\n.ptc-private-*\n.ptc-private-result-*\n",
  "main.clj": workflow,
  "ptc.json": manifest,
  "ptc-project.json": project,
};

export function execute(invocation: Invocation): void {
  createFolder(invocation.args.operands[0].replace(/(?<=.)\/+$/, ""), SCAFFOLD);
  answer(invocation, { created: Object.keys(SCAFFOLD) });
}

/** Fills a temporary sibling and then renames it, so that no half-made project is left. */
function createFolder(written: string, files: Readonly<Record<string, string>>): void {
  const { path } = new Destination(written, {
    invalid: "initialization_target_exists",
    exists: "initialization_target_exists",
    missing: "initialization_parent_missing",
    unavailable: "initialization_parent_unusable",
    failed: "initialization_failed",
  });
  const scratch = scratchPath(folderOf(path));
  try {
    for (const [name, text] of Object.entries(files)) {
      const file = joinPath(scratch, name);
      Deno.mkdirSync(folderOf(file), { recursive: true });
      Deno.writeTextFileSync(file, text);
    }
    Deno.renameSync(scratch, path);
  } catch (error) {
    if (lookAt(scratch)) Deno.removeSync(scratch, { recursive: true });
    throw new PtcError("initialization_failed", { file: written, detail: systemReason(error) });
  }
}
