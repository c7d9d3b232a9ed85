import { LispError } from "../runtime/errors.ts";
import { lookup } from "./seq.ts";
import type { Callee, Value } from "./types.ts";

/** `name` with underscores for hyphens, if it has any. */
export function underscored(name: string): string | undefined {
  return name.includes("-") ? name.replaceAll("-", "_") : undefined;
}

/** V8's own copy of `name`. It reads a member by any other only after a search. */
export function propertyName(name: string): string {
  const holder = Object.create(null);
  holder[name] = true;
  return Object.keys(holder)[0];
}

/** An interned name: compare keywords with `===`. Make one with {@linkcode keyword}. */
export class Keyword implements Callee {
  /** The name with underscores for hyphens, when that differs. */
  readonly underscored: string | undefined;
  /** Its hash code, or 0 until that is needed. */
  code = 0;
  /** The shape of the record that it was last sought in, and the slot that it found there. */
  shape = -1;
  slot = -1;

  /** @param name The text after the colon, with its namespace. */
  constructor(readonly name: string) {
    this.underscored = underscored(name);
  }

  /** Calls it as a function. */
  run(from: Value, otherwise: Value = null): Value {
    const found = lookup(from, this);
    return found === undefined ? otherwise : found;
  }
}

// Programs can make keywords from data, so only the first few short ones are kept for good.
const MAX_KEPT = 8192;
const MAX_KEPT_LENGTH = 64;
/** The engine frees an unused keyword late, and its name with it. */
const MAX_LENGTH = 1024;
const kept = new Map<string, Keyword>();
const collectable = new Map<string, WeakRef<Keyword>>();
let registry: FinalizationRegistry<string> | undefined;

/** The keyword called `name`, if any value holds it. */
export function existingKeyword(name: string): Keyword | undefined {
  return kept.get(name) ?? (registry && collectable.get(name)?.deref());
}

/** The keyword called `name`. */
export function keyword(name: string): Keyword {
  const existing = existingKeyword(name);
  if (existing) return existing;
  if (name.length > MAX_LENGTH) {
    const message =
      `a keyword may have at most ${MAX_LENGTH} characters; keep longer text as a string`;
    throw new LispError("memory_exceeded", message);
  }
  const made = new Keyword(propertyName(name));
  if (kept.size < MAX_KEPT && name.length <= MAX_KEPT_LENGTH) kept.set(name, made);
  else {
    registry ??= new FinalizationRegistry((gone) => {
      if (!collectable.get(gone)?.deref()) collectable.delete(gone);
    });
    collectable.set(name, new WeakRef(made));
    registry.register(made, name);
  }
  return made;
}
