import agents from "../../fixtures/scaffold/AGENTS.md" with { type: "text" };
import workflow from "../../fixtures/scaffold/main.clj" with { type: "text" };
import project from "../../fixtures/scaffold/ptc-project.json" with { type: "text" };
import manifest from "../../fixtures/scaffold/ptc.json" with { type: "text" };
import { PtcError } from "../config/diagnostic.ts";
import { folderOf, joinPath } from "../config/files.ts";
import { createFolder, systemReason } from "../host/disk.ts";
import { Destination } from "../host/publish/destination.ts";
import { suggestion } from "./arguments.ts";
import { EXAMPLE_FILES } from "./embedded/examples.ts";
import { answer, type Invocation } from "./invocation.ts";

type Files = Readonly<Record<string, string>>;

const IGNORED = ".env\n.ptc/\n.ptc-private-*\n.ptc-private-result-*\n";

const SCAFFOLD: Files = {
  "AGENTS.md": agents,
  ".gitignore": IGNORED,
  "main.clj": workflow,
  "ptc.json": manifest,
  "ptc-project.json": project,
};

export async function execute(invocation: Invocation): Promise<void> {
  const { args } = invocation;
  const example = args.get("example");
  const files = example === undefined ? SCAFFOLD : exampleFiles(example);
  await createProject(args.operands[0].replace(/(?<=.)\/+$/, ""), files);
  answer(invocation, { created: topNames(files) });
}

export function exampleNames(): string[] {
  return topNames(EXAMPLE_FILES);
}

function topNames(files: Files): string[] {
  return [...new Set(Object.keys(files).map((path) => path.split("/")[0]))];
}

function exampleFiles(example: string): Files {
  const names = exampleNames();
  if (!names.includes(example)) {
    throw new PtcError("example_unknown", {
      detail: `${example} is not an example${suggestion(example, names)}`,
      remedy: `Choose from ${names.join(", ")}.`,
    });
  }
  const files = Object.entries(EXAMPLE_FILES)
    .filter(([path]) => path.startsWith(`${example}/`))
    .map(([path, text]) => [path.slice(example.length + 1), text]);
  return { ".gitignore": IGNORED, ...Object.fromEntries(files) };
}

async function createProject(written: string, files: Files): Promise<void> {
  const { path } = new Destination(written, {
    invalid: "initialization_target_exists",
    exists: "initialization_target_exists",
    missing: "initialization_parent_missing",
    unavailable: "initialization_parent_unusable",
    failed: "initialization_failed",
  });
  try {
    await createFolder(path, (scratch) => {
      for (const [name, text] of Object.entries(files)) {
        const file = joinPath(scratch, name);
        Deno.mkdirSync(folderOf(file), { recursive: true });
        Deno.writeTextFileSync(file, text);
      }
    });
  } catch (error) {
    throw new PtcError("initialization_failed", { file: written, detail: systemReason(error) });
  }
}
