/** Reads an env file. Import it lazily: its parser is slow to load. */

import { parseEnv } from "node:util";
import { PtcError } from "./diagnostic.ts";
import { joinPath, orRefuse, readText } from "./files.ts";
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
  const text = orRefuse(() => readText(reference, 1_000_000), (cause) => {
    const file = joinPath(reference.within ?? ".", reference.path);
    return new PtcError(CODES[cause.reason], {
      message: `the env file ${cause.message}`,
      file,
      cause,
    });
  });
  const bound = new Set(
    selections.flatMap((one) => Object.values(one.credentials)).flatMap((from) =>
      "env" in from ? [from.env] : []
    ),
  );
  const assigned = Object.entries(parseEnv(text.replace(/\r\n?/g, "\n")) as Record<string, string>);
  return Object.fromEntries(assigned.filter(([name]) => bound.has(name)));
}
