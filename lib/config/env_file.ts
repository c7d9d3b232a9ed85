/** Reads an env file. Import it lazily: its parser is slow to load. */

import { parseEnv } from "node:util";
import { PtcError } from "./diagnostic.ts";
import { joinPath, orRefuse, readText } from "./files.ts";
import { boundVariables } from "./installation.ts";
import type { FileReference, Selection } from "./plan.ts";

const CODES = {
  not_found: "environment_file_not_found",
  not_regular: "environment_file_not_regular",
  unreadable: "environment_file_unreadable",
  outside: "environment_file_unreadable",
  too_large: "environment_file_too_large",
  invalid_utf8: "environment_file_invalid_utf8",
} as const;

/** The file's values for the variables that `selections` bind. The process is left as it is. */
export function readEnvFile(
  reference: FileReference,
  selections: readonly Pick<Selection, "credentials">[],
): Record<string, string> {
  const file = joinPath(reference.within ?? ".", reference.path);
  const text = orRefuse(
    () => readText(reference, 1_000_000),
    (cause) =>
      new PtcError(CODES[cause.reason], { message: `the env file ${cause.message}`, file, cause }),
  );
  const bound = new Set(boundVariables(selections));
  // After `KEY=` and a space, the parser would take the next line, often another secret, as the value.
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/^([^="']+=)\s+$/, "$1"));
  const values = parseEnv(lines.join("\n")) as Record<string, string>;
  lines.forEach((line, i) => {
    const [start, name] = /^\s*(?:(?:export|set)\s+|\$env:)?([\w.-]+)/i.exec(line) ?? [];
    const remedy = bound.has(name!) && misreading(line.slice(start!.length), name!, values);
    if (!remedy) return;
    const message = "a line of the env file has no clear meaning";
    throw new PtcError("environment_file_unreadable", { message, file, line: i + 1, remedy });
  });
  return Object.fromEntries(Object.entries(values).filter(([name]) => bound.has(name)));
}

/** The remedy, if a line that goes on with `rest` would yield a cut value, or the process's. */
function misreading(rest: string, name: string, values: object): string | undefined {
  if (!Object.hasOwn(values, name)) return `Write it as ${name}=value, or remove it.`;
  if (/^\s*=\s*[^\s"'`#][^\s#]*#/.test(rest)) return "Put a value that holds # in quotes.";
}
