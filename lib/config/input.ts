/** Finds and reads a run's input. The kernel parses it. */

import { type JsonObject, stringifyJson } from "../json/mod.ts";
import { type DiagnosticParts, PtcError } from "./diagnostic.ts";
import { fileFault, type Kind, REFERENCE_CODES } from "./document.ts";
import { FileError, orRefuse, readBytes, readStdin, resolvePath } from "./files.ts";
import { besideManifest, MANIFEST, type Manifest } from "./manifest.ts";
import type { Input } from "./plan.ts";

export const MAX_INPUT_BYTES = 64_000_000;

export const INPUT: Kind = {
  noun: "the input",
  source: { kind: "external_input", name: "input.json" },
  codes: REFERENCE_CODES,
};

/** The manifest's input, or the one that `override` names; `-` is standard input. */
export async function loadInput(
  { document, declared }: Manifest,
  override?: string,
): Promise<Input> {
  const read = (path: string, within: string | null, source = INPUT.source): Input => {
    const file = within === null ? path : besideManifest(document, path);
    const content = orRefuse(
      () => readBytes({ path, within }, MAX_INPUT_BYTES),
      (error) =>
        PtcError.from(
          fileFault({ ...INPUT, source }, file, error).diagnostic,
          stdinHint(path, error),
        ),
    );
    return { content, source, file };
  };
  if (override === "-") {
    const content = await readStdin(MAX_INPUT_BYTES).catch((error) => {
      throw error instanceof FileError ? fileFault(INPUT, "stdin", error) : error;
    });
    return { content, source: INPUT.source, file: "stdin" };
  }
  if (override !== undefined) {
    return read(override, isBeneath(document.dir, override) ? document.dir : null);
  }
  if ("path" in declared.input) return read(declared.input.path, document.dir, MANIFEST.source);
  const { value } = (document.value as JsonObject).input as JsonObject;
  return { content: stringifyJson(value), source: MANIFEST.source, file: null };
}

/** JSON text or a pipe in place of a file is a wish for standard input. */
function stdinHint(path: string, { reason }: FileError): DiagnosticParts {
  if (!/^\s*\{/.test(path) && reason !== "not_regular") return {};
  return { remedy: "Name a file, or pipe the JSON in and pass - in its place." };
}

/**
 * Whether a path from the command line names a file of the application, which then wins over the
 * working folder's. A leading `./` or `../` always means the working folder.
 */
export function isBeneath(dir: string, path: string): boolean {
  if (/^\.{0,2}\//.test(path)) return false;
  try {
    resolvePath({ path, within: dir });
    return true;
  } catch {
    return false;
  }
}
