import type { Effect, Visibility } from "../api.ts";
import type { Declaration } from "../compiler/forms/definitions.ts";
import type { Scope } from "../compiler/scope.ts";
import {
  type Compound,
  type Form,
  keywordName,
  pairs,
  stringValue,
  symbolName,
} from "../syntax/form.ts";
import {
  parseSignature,
  parseType,
  type Signature,
  SignatureError,
  type Type,
} from "./signature.ts";

/** What the metadata map of a namespace or definition declares. */
export interface Metadata {
  visibility?: Visibility;
  effect?: Effect;
  /** Tools that it declares it needs, besides those that it names. */
  requires: string[];
  contract?: string;
  signature?: Signature;
  type?: Type;
}

function choice<T extends string>(form: Form, allowed: readonly T[], scope: Scope): T {
  const found = allowed.find((name) => name === (keywordName(form) ?? stringValue(form)));
  if (found) return found;
  throw scope.error(form, `expected one of :${allowed.join(" :")}`);
}

function requirements(form: Form, scope: Scope): string[] {
  const names = form.type === "vector" ? form.items.map(stringValue) : [undefined];
  if (names.every((name) => name?.startsWith("tool:"))) return names.map((name) => name!.slice(5));
  throw scope.error(form, ':requires takes a vector such as ["tool:search"]');
}

function readContract(
  key: string,
  form: Form,
  declared: Declaration,
  scope: Scope,
): Partial<Metadata> {
  const contract = stringValue(form);
  const { arities, name } = declared;
  if (contract === undefined) throw scope.error(form, `:${key} takes a string`);
  if ((key === "signature") !== (arities !== undefined)) {
    throw scope.error(form, "a function takes :signature, and a constant takes :type");
  }
  try {
    if (!arities) return { contract, type: parseType(contract) };
    const signature = parseSignature(contract);
    const params = arities[0].params.items;
    if (arities.length > 1 || params.some((param) => symbolName(param) === "&")) {
      throw new SignatureError("only a function of one fixed arity can have one");
    }
    if (signature.params.length === params.length) return { contract, signature };
    throw new SignatureError(
      `it has ${signature.params.length} parameters, and ${name} has ${params.length}`,
    );
  } catch (error) {
    if (!(error instanceof SignatureError)) throw error;
    throw scope.error(form, `the :${key} of ${name} is invalid: ${error.message}`);
  }
}

/** Reads a metadata map. Keys that mean nothing here are the author's own. */
export function readMetadata(
  map: Compound | undefined,
  scope: Scope,
  declared?: Declaration,
): Metadata {
  const metadata: Metadata = { requires: [] };
  for (const [keyForm, form] of pairs(map?.items ?? [])) {
    const key = keywordName(keyForm) ?? stringValue(keyForm);
    if (key === "visibility") {
      metadata.visibility = choice(form, ["prompt", "discoverable"] as const, scope);
    } else if (key === "effect") {
      metadata.effect = choice(form, ["read", "write", "unknown"] as const, scope);
    } else if (key === "requires") metadata.requires = requirements(form, scope);
    else if (declared && (key === "signature" || key === "type")) {
      Object.assign(metadata, readContract(key, form, declared, scope));
    }
  }
  return metadata;
}
