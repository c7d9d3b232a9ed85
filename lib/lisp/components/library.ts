import type { Export, Namespace } from "../api.ts";
import type { Cell } from "../compiler/ir.ts";

/** One `def` or `defn` of a component. */
export interface Definition extends Cell {
  readonly isPublic: boolean;
  readonly effect: Export["effect"];
  /** The tools and definitions that its own text names. */
  readonly tools: Set<string>;
  readonly uses: Set<Definition>;
  /** Its defining form. */
  text(): string;
}

/** A definition and all that it uses, directly or not. */
export function reachable(from: Iterable<Definition>): Set<Definition> {
  const found = new Set(from);
  for (const definition of found) for (const used of definition.uses) found.add(used);
  return found;
}

/** What the components of a bundle define. */
export class Library {
  readonly definitions = new Map<string, Definition>();
  readonly exports: Export[] = [];
  readonly namespaces: Namespace[] = [];

  /** The public definition called `ref`. */
  exported(ref: string): Definition | undefined {
    const definition = this.definitions.get(ref);
    return definition?.isPublic ? definition : undefined;
  }

  /** Why `ref` cannot be called from outside its component, if that is the trouble. */
  whyPrivate(ref: string): string | undefined {
    const isPrivate = this.definitions.get(ref)?.isPublic === false;
    return isPrivate ? `${ref} is private to its component` : undefined;
  }

  /** The text of an export, or of a helper that one reaches. */
  sourceOf(ref: string): string | undefined {
    const definition = this.definitions.get(ref);
    const exported = this.definitions.values().filter(({ isPublic }) => isPublic);
    return definition && reachable(exported).has(definition) ? definition.text() : undefined;
  }
}
