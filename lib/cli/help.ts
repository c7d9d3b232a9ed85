/** Help, generated from the table of commands. */

import { type Command, COMMANDS } from "./commands.ts";

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

export function rootHelp(): string {
  return [
    "ptc runs LLM agents inside limits that an operator sets.",
    "Usage: ptc COMMAND [ARGUMENTS]",
    columns(Object.entries(COMMANDS).map(([name, command]) => [name, command.summary])),
    "`ptc help COMMAND` lists a command's options; `ptc --version` prints the version.",
  ].join("\n\n");
}

export function commandHelp(name: string, command: Command): string {
  const options = Object.entries(command.options).map(([long, spec]): [string, string] => [
    `${spec.short ? `-${spec.short}, ` : ""}--${long} ${spec.value ?? ""}`.trimEnd(),
    spec.help,
  ]);
  const usage = ["ptc", name, ...command.operands, ...(options.length ? ["[OPTIONS]"] : [])];
  const parts = [`${command.summary}.`, `Usage: ${usage.join(" ")}`];
  return (options.length ? [...parts, columns(options)] : parts).join("\n\n");
}
