/** Loads the input and result contracts, and checks that they keep to the profile. */

import { pointer, stringifyJson } from "../json/mod.ts";
import { compileContract, SchemaError } from "../json/schema/mod.ts";
import { PtcError } from "./diagnostic.ts";
import { type Kind, parseDocument, position, readDocument, REFERENCE_CODES } from "./document.ts";
import { besideManifest, type Manifest } from "./manifest.ts";
import type { Application, Contract } from "./plan.ts";

/** The contracts that the manifest names. */
export function loadContracts(manifest: Manifest): Application["contracts"] {
  return { input: loadContract(manifest, "input"), result: loadContract(manifest, "result") };
}

function loadContract(manifest: Manifest, role: "input" | "result"): Contract | null {
  const path = manifest.declared.contracts?.[`${role}_schema`]?.path;
  if (path === undefined) return null;
  const kind: Kind = {
    noun: `the ${role} contract`,
    source: { kind: `${role}_contract`, name: path },
    codes: REFERENCE_CODES,
  };
  const file = besideManifest(manifest.document, path);
  const document = parseDocument(readDocument(kind, { path, within: manifest.document.dir }, file));
  try {
    compileContract(document.value);
  } catch (cause) {
    if (!(cause instanceof SchemaError)) throw cause;
    throw new PtcError("contract_invalid", {
      message: `in ${kind.noun}, ${cause.message}`,
      source: kind.source,
      path: pointer(cause.path),
      ...position(document, cause.path),
      cause,
    });
  }
  return { file: path, schema: stringifyJson(document.value) };
}
