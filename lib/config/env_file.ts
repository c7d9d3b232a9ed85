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
/** Stands for a `#` within a word while the text is parsed. It is a noncharacter, so no text has it. */
const HASH = "\uFDD0";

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
  const lines = linesOf(text);
  const last = new Map<string, { index: number; written: string }>();
  lines.forEach((line, index) => {
    const [, name, sign, written] =
      /^\s*(?:(?:export|set)\s+|\$env:)?([\w.-]+)\s*(=?)\s*(.*)/is.exec(line) ?? [];
    if (bound.has(name) && (sign || !last.has(name))) last.set(name, { index, written });
  });
  for (const [name, { index, written }] of last) {
    const remedy = Object.hasOwn(values, name)
      ? misreading(written.trimEnd(), lines.slice(index + 1), values[name])
      : `Write it as ${name}=value, or remove it, and close any quote above it.`;
    if (!remedy) continue;
    const message = "a line of the env file has no clear meaning";
    throw new PtcError("environment_file_unreadable", { message, file, line: index + 1, remedy });
  }
  return Object.fromEntries(Object.entries(values).filter(([name]) => bound.has(name)));
}

/** Every variable that the text of an env file assigns. */
export function parseEnvFile(text: string): Record<string, string> {
  // After `KEY=` and a space, the parser would take the next line, often another secret, as the value.
  const lines = linesOf(text).map((line) => line.replace(/^([^="']+=)\s+$/, "$1"));
  // It would also cut a key at its `#`, where a shell starts a comment only after a space.
  const parsed = parseEnv(lines.join("\n").replace(/(?<=\S)#/g, HASH));
  return Object.fromEntries(
    Object.entries(parsed).map(([name, value]) => [name, value!.replaceAll(HASH, "#")]),
  );
}

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

/** The remedy, if what is `written` after the `=` was read as another `value` than was meant. */
function misreading(written: string, below: string[], value: string): string | undefined {
  if (/^[“”‘’„]/.test(written)) return "Use straight quotes.";
  if (/^"?\$\{\w+\}"?$/.test(written)) return "Write the value out: variables are not filled in.";
  const [quote] = /^["'`]/.exec(written) ?? [];
  if (!quote) return;
  const endsWell = (rest: string) => /^\s*(#|$)/.test(rest);
  if (!written.includes(quote, 1)) {
    // A quote that opens a later value must not close this one, which would take in that secret.
    const closing = below.find((line) => line.includes(quote));
    const closes = closing !== undefined && endsWell(closing.slice(closing.indexOf(quote) + 1));
    return closes && !value.includes(quote) ? undefined : "Close the quote.";
  }
  const text = quote === '"' ? written.replaceAll("\\n", "\n") : written;
  const quoted = quote + value + quote;
  if (!text.startsWith(quoted) || !endsWell(text.slice(quoted.length))) {
    return "Put the whole value in quotes of a kind that it does not hold.";
  }
}
