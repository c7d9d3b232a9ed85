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
  const values = parseEnvFile(text);
  linesOf(text).forEach((line, i) => {
    const [start, name] = /^\s*(?:(?:export|set)\s+|\$env:)?([\w.-]+)/i.exec(line) ?? [];
    const remedy = bound.has(name!) && misreading(line.slice(start!.length), name!, values);
    if (!remedy) return;
    const message = "a line of the env file has no clear meaning";
    throw new PtcError("environment_file_unreadable", { message, file, line: i + 1, remedy });
  });
  return Object.fromEntries(Object.entries(values).filter(([name]) => bound.has(name)));
}

/** Every variable that the text of an env file assigns. */
export function parseEnvFile(text: string): Record<string, string> {
  // After `KEY=` and a space, the parser would take the next line, often another secret, as the value.
  const lines = linesOf(text).map((line) => line.replace(/^([^="']+=)\s+$/, "$1"));
  return parseEnv(lines.join("\n")) as Record<string, string>;
}

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

/** The remedy, if a line that goes on with `rest` would yield another value than was meant. */
function misreading(
  rest: string,
  name: string,
  values: Record<string, string>,
): string | undefined {
  if (!Object.hasOwn(values, name)) return `Write it as ${name}=value, or remove it.`;
  const written = rest.replace(/^\s*=/, "").trim();
  const value = values[name];
  if (/^[^\s"'`#][^\s#]*#/.test(written)) return "Put a value that holds # in quotes.";
  if (/^[“‘„]/.test(written)) return "Use straight quotes.";
  if (/^["'`]/.test(value) && written === value) return "Close the quote.";
  if (/^["'`]/.test(written) && /^\s*[^\s#]/.test(afterQuoted(written, value))) {
    return "Put the whole value in quotes of a kind that it does not hold.";
  }
  if (/^"?\$\{\w+\}"?$/.test(written)) return "Write the value out: variables are not filled in.";
}

/** What follows `value` in quotes at the start of `written`, if it starts so. */
function afterQuoted(written: string, value: string): string {
  const quoted = written[0] + value + written[0];
  return written.startsWith(quoted) ? written.slice(quoted.length) : "";
}
