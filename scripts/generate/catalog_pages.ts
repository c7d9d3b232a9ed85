/** The manual's pages on limits and diagnostics, from their catalogs. */

import { catalogEntries } from "../../lib/config/diagnostics.ts";
import { limitRows } from "../../lib/config/limits.ts";

/** A Markdown table that the formatter will not pad. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return ["<!-- deno-fmt-ignore -->", ...[header, header.map(() => "---"), ...rows].map(line)].join(
    "\n",
  );
}

const amount = (value: number | null) => value?.toLocaleString("en-US") ?? "off";
const prose = (text: string) => text.replace(/[*[\]]/g, "\\$&");

export function limitsPage(): string {
  const rows = (hostOnly: boolean) =>
    limitRows().filter((row) => row.hostOnly === hostOnly).map((row) => [
      `\`${row.name}\``,
      prose(row.meaning),
      amount(row.effective),
      ...hostOnly ? [] : [amount(row.installed)],
      `${amount(row.min)} to ${amount(row.max)}`,
    ]);
  return `# Limits

<!-- Generated from lib/config/limits.ts by scripts/generate.ts. -->

The host document sets a ceiling for each limit, and the manifest asks for a value within it. A run
whose manifest is silent gets the default, or the ceiling if that is lower. A request above the
ceiling is refused, never clamped.

To raise a limit, ask for it in the manifest, \`ptc.json\`:

\`\`\`json
{ "limits": { "run_duration_ms": 120000, "workflow_timeout_ms": 120000 } }
\`\`\`

To go above the ceiling, also raise it in the host document, \`ptc-host.json\`. That alone changes no run.

\`\`\`json
{ "install": {}, "limits": { "run_duration_ms": 3600000 } }
\`\`\`

- A limit that is off has no bound. A value in the host document turns it on, as both ceiling and
  default; until then a manifest may not name it.
- \`llm_total_tokens\` and \`llm_cost_microusd\` have [prerequisites](host.md#budgets).
- A longer \`llm_request_timeout_ms\` also needs the model's \`ceilings.request_timeout_ms\`.
- An agent that stops early has usually reached \`workflow_timeout_ms\`, \`subordinate_evaluations\`
  or a call quota. The error names the limit, its value and the file to change.

## Limits that a manifest may ask for

${table(["Name", "Bounds", "Default", "Ceiling", "Range"], rows(false))}

## Limits of the host alone

${table(["Name", "Bounds", "Default", "Range"], rows(true))}

Every limit but \`doctor_connectivity_timeout_ms\` is part of \`effective_application_digest\`.
`;
}

export function diagnosticsPage(): string {
  const phases = Map.groupBy(catalogEntries(), (entry) => entry.phase);
  const sections = [...phases].map(([phase, entries]) => {
    const rows = entries.map(({ code, exit, retryable, message, remedy }) => [
      `\`${code}\``,
      retryable ? `${exit}, retryable` : `${exit}`,
      prose(message),
      prose(remedy),
    ]);
    return `## ${phase}\n\n${table(["Code", "Exit", "Meaning", "Remedy"], rows)}\n`;
  });
  return `# Diagnostics

<!-- Generated from lib/config/diagnostics.ts by scripts/generate.ts. -->

A failure has a phase, a code and an exit status. Scripts should branch on the status, or on
\`error.code\` in the envelope: messages may be more exact than those below. An envelope holds no
rejected value, secret or path of the machine. The terminal adds the file, line, column and remedy.

Success exits 0. If the envelope itself cannot be written, the status is 74.

${sections.join("\n")}`;
}
