import { allBuiltins } from "./builtins/mod.ts";
import { specialForm, specialFormNames } from "./compiler/forms/mod.ts";
import { type Builtin, callForms } from "./runtime/native.ts";

function row(forms: readonly string[], doc: string): string {
  return `| ${forms.map((form) => `\`${form}\``).join(" ")} | ${doc.replaceAll("|", "\\|")} |`;
}

function table(title: string, rows: readonly string[]): string {
  return `## ${title}\n\n| Form | What it does |\n| --- | --- |\n${rows.join("\n")}\n`;
}

function sectionOf({ name }: Builtin): string {
  if (/^(\.|[A-Z]|java\.)/.test(name)) return "Java";
  return /^(.+)\/./.exec(name)?.[1] ?? "Core";
}

function builtinRow(builtin: Builtin): string {
  const { name, aliases, doc } = builtin;
  const also = aliases?.length ? ` Also ${aliases.map((alias) => `\`${alias}\``).join(", ")}.` : "";
  return row(builtin.constant ? [name] : callForms(name, builtin), doc + also);
}

/** The function reference as Markdown, made from the declarations. */
export function functionReference(): string {
  const forms = specialFormNames().sort().map((name) => {
    const { usage, doc } = specialForm(name)!;
    return row([`(${name} ${usage})`], doc);
  });
  const sections = Map.groupBy(allBuiltins().sort((a, b) => a.name < b.name ? -1 : 1), sectionOf);
  const titles = [
    "Core",
    ...[...sections.keys()].filter((t) => t !== "Core" && t !== "Java"),
    "Java",
  ];
  return [
    "# Functions\n\nEvery form and builtin of [PTC-Lisp](ptc-lisp.md). " +
    "This page is generated from their declarations.\n",
    table("Special forms", forms),
    ...titles.map((title) => table(title, sections.get(title)!.map(builtinRow))),
  ].join("\n");
}
