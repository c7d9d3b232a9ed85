/** Help, generated from the table of commands. */

import { type Command, COMMANDS } from "./commands.ts";

/** Two indented columns. */
export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

export function rootHelp(): string {
  return [
    "ptc runs LLM agents inside limits that an operator sets.",
    "Usage: ptc COMMAND [ARGUMENTS]",
    columns(Object.entries(COMMANDS).map(([name, command]) => [name, command.summary])),
    "`ptc help COMMAND` lists a command's options; `ptc --version` prints the version.\n" +
    "To begin, read `ptc docs first-run`. Coding agents: `ptc docs agent-guide`.",
  ].join("\n\n");
}

export function commandHelp(name: string, command: Command): string {
  const options = optionRows(command);
  const parts = [`${command.summary}.`, `Usage: ${usage(name, command)}`];
  return (options.length ? [...parts, columns(options)] : parts).join("\n\n");
}

export function usage(name: string, { operands, options }: Command): string {
  return ["ptc", name, ...operands, ...Object.keys(options).length ? ["[OPTIONS]"] : []].join(" ");
}

/** Each option as it is written, with its meaning. */
export function optionRows({ options }: Command): [form: string, help: string][] {
  return Object.entries(options).map(([long, spec]) => [
    `${spec.short ? `-${spec.short}, ` : ""}--${long} ${spec.value ?? ""}`.trimEnd(),
    spec.help,
  ]);
}
