/**
 * Components that were compiled when the bundle was built (`scripts/precompile.ts`). A function of
 * one is read and analyzed only if it gets hot, or if its code could not be written down.
 */

import type { ComponentSource, Export, Namespace } from "../api.ts";
import { findBuiltin } from "../builtins/mod.ts";
import { analyzeDeclared, readDeclaration } from "../compiler/forms/definitions.ts";
import type { FnNode, Routine } from "../compiler/ir.ts";
import { namespaceOf } from "../compiler/names.ts";
import { Scope } from "../compiler/scope.ts";
import { pending } from "../runtime/call.ts";
import { Closure, Code } from "../runtime/closure.ts";
import { exit, toolFunction } from "../runtime/host.ts";
import { withoutLimits } from "../runtime/machine.ts";
import * as operations from "../runtime/operations.ts";
import { support } from "../runtime/support.ts";
import { type Compound, Source, type Span } from "../syntax/form.ts";
import { readAt } from "../syntax/reader.ts";
import { keyword } from "../values/keyword.ts";
import type { Callee } from "../values/types.ts";
import { takes } from "./component.ts";
import { Contracted } from "./contract.ts";
import type { Definition, Library } from "./library.ts";
import type { Signature } from "./signature.ts";

/** What precompiled code makes its constants from. */
export const PARTS = { ...operations, exit, findBuiltin, keyword, pending, toolFunction };

/** A function of one arity. */
interface PrecompiledFunction extends Pick<Definition, "ref" | "isPublic" | "effect"> {
  readonly at: Span;
  readonly tools: readonly string[];
  readonly uses: readonly string[];
  readonly signature?: Signature;
  readonly variadic: boolean;
  readonly count: number;
  readonly isLeaf: boolean;
  /** Its code before it is hot, and that code's constants. */
  readonly code?: (...given: unknown[]) => Callee["run"];
  constants?(parts: typeof PARTS, routine: Routine, library: Library): unknown[];
}

/** A whole component. */
export interface Precompiled {
  readonly namespace: Namespace;
  readonly functions: readonly PrecompiledFunction[];
  readonly exports: readonly Omit<Export, "accepts">[];
}

/** Adds a component to `library`, as compiling it would. */
export function addPrecompiled(
  component: ComponentSource,
  { namespace, functions, exports }: Precompiled,
  library: Library,
): void {
  const source = new Source(component.sourceName ?? component.id, component.source);
  for (const one of functions) {
    const { ref, isPublic, effect, signature } = one;
    const closure = new Closure(Code.of(new LateRoutine(one, source, library)), []);
    library.definitions.set(ref, {
      ref,
      value: signature ? new Contracted(closure, signature) : closure,
      isPublic,
      effect,
      tools: new Set(one.tools),
      uses: new Set(),
      text: () => source.slice(one.at),
    });
  }
  for (const { ref, uses } of functions) {
    const user = library.definitions.get(ref)!;
    for (const used of uses) user.uses.add(library.definitions.get(used)!);
  }
  for (const entry of exports) {
    library.exports.push({ ...entry, accepts: (count) => takes(entry.params, count) });
  }
  if (exports.length > 0) library.namespaces.push(namespace);
}

/** A routine that is analyzed only when something asks for more than its precompiled code. */
class LateRoutine implements Routine {
  readonly name: string;
  readonly at: Span;
  readonly variadic: boolean;
  #analyzed?: Routine;

  constructor(
    readonly ahead: PrecompiledFunction,
    readonly source: Source,
    private readonly library: Library,
  ) {
    ({ ref: this.name, at: this.at, variadic: this.variadic } = ahead);
  }

  get params(): Routine["params"] {
    return this.#routine.params;
  }

  get captures(): Routine["captures"] {
    return this.#routine.captures;
  }

  get body(): Routine["body"] {
    return this.#routine.body;
  }

  load(): Callee["run"] | undefined {
    const { code, constants } = this.ahead;
    return code?.(
      ...support().values,
      ...withoutLimits(() => constants!(PARTS, this, this.library)),
    );
  }

  get #routine(): Routine {
    return this.#analyzed ??= withoutLimits(() => this.#analyze());
  }

  #analyze(): Routine {
    const { name: origin, source, library, ahead: { uses } } = this;
    const scope = new Scope({
      source,
      origin,
      aliases: new Map(),
      globals: new Set(),
      // The library has grown since, and a later component's name must not catch a builtin's.
      cell(name) {
        const ref = namespaceOf(name) ? name : `${namespaceOf(origin)}/${name}`;
        return uses.includes(ref) ? library.definitions.get(ref) : undefined;
      },
      cellNames: () => [],
      hidden: () => undefined,
      useTool() {},
    });
    const declared = readDeclaration(readAt(source, this.at.start) as Compound, scope);
    return (analyzeDeclared(declared, origin, scope) as FnNode).routines[0];
  }
}
