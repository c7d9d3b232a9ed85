/** The command reference: the prose of `docs/cli.md`, then a section for each command. */

import { COMMANDS } from "../../lib/cli/commands.ts";
import { optionRows, usage } from "../../lib/cli/help.ts";
import { table } from "./catalog_pages.ts";

const MARKER = "<!-- The rest is generated from lib/cli/commands.ts by scripts/generate.ts. -->";

export function cliPage(): string {
  const [prose] = Deno.readTextFileSync(new URL("../../docs/cli.md", import.meta.url)).split(
    MARKER,
  );
  const sections = Object.entries(COMMANDS).flatMap(([name, command]) => {
    const rows = optionRows(command).map(([form, help]) => [`\`${form}\``, help]);
    const exclusive = (command.exclusive ?? []).map((group) =>
      `Give at most one of ${group.map((option) => `\`--${option}\``).join(", ")}.`
    );
    return [
      `### ptc ${name}`,
      `${command.summary}.`,
      `\`\`\`text\n${usage(name, command)}\n\`\`\``,
      rows.length ? table(["Option", "Meaning"], rows) : "",
      exclusive.join(" "),
    ].filter(Boolean);
  });
  return `${prose}${MARKER}\n\n${sections.join("\n\n")}\n`;
}
