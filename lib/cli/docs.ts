import { PtcError } from "../config/diagnostic.ts";
import { member } from "../json/mod.ts";
import { suggestion } from "./arguments.ts";
import { PAGES } from "./embedded/pages.ts";
import { columns } from "./help.ts";
import type { Invocation } from "./invocation.ts";
import { printLine } from "./terminal.ts";

/** PtcRunner's names for topics that have another here. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  "agent-library": "libraries",
  "agent-workflow-patterns": "libraries",
  "building-agents": "libraries",
  "components": "manifest",
  "components-and-preludes": "manifest",
  "connecting-tools-with-mcp": "mcp-server",
  "debug": "debugging",
  "debugging-a-failed-run": "debug-a-failure",
  "designing-agent-workflows": "libraries",
  "evaluating-with-replay": "replay-in-ci",
  "getting-started": "first-run",
  "host-configuration": "host",
  "kernel-repl": "repl",
  "manifests-and-capabilities": "manifest",
  "preludes": "libraries",
  "project": "manifest",
  "project-configuration": "manifest",
  "quickstart": "first-run",
  "running-and-debugging": "cli",
  "using-models": "models",
};

export function execute({ args }: Invocation): void {
  const [written] = args.operands;
  if (written === undefined) {
    const rows = Object.entries(PAGES).map(([name, text]) => [name, titleOf(text)] as const);
    // The guides' titles start with their number.
    const guides = rows.filter(([, title]) => /^\d/.test(title))
      .sort(([, a], [, b]) => a < b ? -1 : 1);
    const rest = rows.filter((row) => !guides.includes(row));
    const lists = `Guides:\n${columns(guides)}\n\nReference:\n${columns(rest)}`;
    return printLine(`\`ptc docs PAGE\` prints one of these.\n\n${lists}`);
  }
  // Pages link to each other by file name, so a link can be pasted.
  const name = written.replace(/^.*\/|\.md(#.*)?$/g, "");
  const page = member(PAGES, name) ?? member(PAGES, member(OTHER_NAMES, name) ?? "");
  if (page === undefined) {
    const detail = `${written} is not a page${suggestion(name, Object.keys(PAGES))}`;
    throw new PtcError("docs_page_unknown", { detail });
  }
  printLine(page.trimEnd());
}

function titleOf(page: string): string {
  if (page.startsWith("{")) return `JSON Schema of the ${JSON.parse(page).title}`;
  return /^# (.*)/m.exec(page)?.[1] ?? "";
}
