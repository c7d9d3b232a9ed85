/** The one place where a credential's value is read. */

import { providerSubject, PtcError } from "../lib/config/diagnostic.ts";
import { hostReference, orRefuse, readText } from "../lib/config/files.ts";
import type { Selection } from "../lib/config/plan.ts";
import { member } from "../lib/json/value.ts";

const MAX_FILE_BYTES = 65_536;

export interface CredentialContext {
  readonly hostDir: string;
  /** What the env file assigns. It wins over the process, even with an empty value. */
  readonly envValues: Readonly<Record<string, string>>;
  /** Values read so far, by name. Share it, so that each credential is read once. */
  readonly resolved?: Map<string, string>;
}

/**
 * The trimmed values that a selection needs in order to start, by name. An OAuth client secret is
 * not among them: it is read when first needed, with `resolveCredential`.
 */
export function resolveCredentials(
  selection: Selection,
  context: CredentialContext,
): Map<string, string> {
  const transport = selection.source === "mcp" ? selection.installation.transport : null;
  const http = transport?.type === "streamable_http" ? transport : null;
  const names = http?.oauth ? [] : Object.keys(selection.credentials);
  const values = new Map(names.map((name) => [name, resolveCredential(selection, name, context)]));
  for (const [name, value] of values) {
    // A cloud route's credential may be a JSON document, which is never sent as it is.
    const inHeader = http !== null || (selection.source === "llm" && !value.startsWith("{"));
    const encoded = http?.auth.every((use) => use.binding !== name || use.scheme === "basic");
    if (!inHeader || !(encoded ? /\p{Cc}/u : /[^\t\x20-\x7e]/).test(value)) continue;
    throw new PtcError("authentication_rejected", {
      message: "the credential holds a line break or another character that a header cannot carry",
      subject: providerSubject({ alias: selection.alias }, "credentials"),
      remedy: `Make the value of credentials.${name} one line of ASCII.`,
    });
  }
  return values;
}

/** The trimmed value of one credential that the selection binds. */
export function resolveCredential(
  selection: Pick<Selection, "alias" | "credentials">,
  name: string,
  { hostDir, envValues, resolved }: CredentialContext,
): string {
  const known = resolved?.get(name);
  if (known !== undefined) return known;
  const declared = selection.credentials[name];
  const refuse = (problem: string, remedy: string, cause?: unknown) =>
    new PtcError("credential_unavailable", {
      subject: providerSubject({ alias: selection.alias }, "credentials"),
      detail: `credentials.${name}: ${problem}.`,
      remedy,
      cause,
    });
  let value: string;
  if ("env" in declared) {
    const fromFile = member(envValues, declared.env);
    value = (fromFile ?? Deno.env.get(declared.env) ?? "").trim();
    if (!value && fromFile !== undefined) {
      throw refuse(
        `the env file leaves ${declared.env} empty`,
        "Give it a value there, or remove the line.",
      );
    }
    if (!value && looksLikeKey(declared.env)) {
      throw refuse(
        "its variable is unset, and its name looks like a key",
        'Write the name of a variable in "env", and export the key under that name.',
      );
    }
    if (!value) {
      throw refuse(
        `the variable ${declared.env} is unset or empty`,
        "Export it, or pass --env-file with a file that sets it.",
      );
    }
  } else if ("file" in declared) {
    value = orRefuse(
      () => readText(hostReference(hostDir, declared.file), MAX_FILE_BYTES).trim(),
      (error) =>
        refuse(
          `its file ${error.message}`,
          "Name a text file beneath the host document's folder, or by its absolute path.",
          error,
        ),
    );
  } else value = declared.literal.trim();
  if (!value) throw refuse("its value is empty", "Put the secret there.");
  if (value.includes("\0")) {
    throw refuse("its value holds a NUL character", "Save it as UTF-8 text.");
  }
  resolved?.set(name, value);
  return value;
}

/** Many keys are valid variable names, and people paste them in place of one. */
function looksLikeKey(name: string): boolean {
  return name.split("_").some((part) => part.length >= 16 && /\d/.test(part));
}
