import type { ErrorKind, LispError } from "../runtime/errors.ts";
import { spend } from "../runtime/machine.ts";
import type { Compound, Form, Source, Span } from "../syntax/form.ts";
import type { Captures, Cell, Local, Node, Target } from "./ir.ts";

/** The program or component definition being compiled, and what it can see. */
export interface Unit {
  readonly source: Source;
  /** The component definition, as tool calls report it. */
  readonly origin?: string;
  /** What `require` made short names stand for. Namespace aliases end in a slash. */
  readonly aliases: Map<string, string>;
  /** The names that `def` has bound or may bind at run time. */
  readonly globals: ReadonlySet<string>;
  /** The component definition that a name refers to. */
  cell(name: string): Cell | undefined;
  /** The names for which `cell` answers. */
  cellNames(): string[];
  /** Why a qualified name that exists is out of reach. */
  hidden(name: string): string | undefined;
  /** Records a use of a tool, or throws if it is not granted. */
  useTool(name: string, at: Span): void;
}

/** Analyzes a special form. `tail` is where a `recur` in its tail position would jump. */
export type Analyzer = (args: readonly Form[], scope: Scope, form: Compound, tail?: Target) => Node;

/** A special form, declared once for the analyzer and the documentation. */
export interface SpecialForm {
  /** What follows the name, as in `test then else?`. */
  readonly usage: string;
  readonly doc: string;
  /** The fewest and the most forms that it takes. */
  readonly takes: readonly [number, number?];
  readonly analyze: Analyzer;
}

interface Binding {
  readonly name: string;
  readonly local: Local;
  readonly outer: Binding | undefined;
}

/** The locals in view at one place. */
export class Scope {
  constructor(
    readonly unit: Unit,
    readonly captures: Captures = { parent: undefined, locals: new Set() },
    private readonly bindings: Binding | undefined = undefined,
    private readonly everBound = new Set<string>(),
  ) {}

  /** A new local that has no name yet. */
  fresh(): Local {
    return { owner: this.captures, uses: 0 };
  }

  /** This scope with `name` standing for `local`. */
  with(name: string, local: Local): Scope {
    this.everBound.add(name);
    const bindings = { name, local, outer: this.bindings };
    return new Scope(this.unit, this.captures, bindings, this.everBound);
  }

  /** The scope inside a function written here. */
  inFunction(): Scope {
    const captures = { parent: this.captures, locals: new Set<Local>() };
    return new Scope(this.unit, captures, this.bindings, this.everBound);
  }

  find(name: string): Local | undefined {
    if (!this.everBound.has(name)) return undefined;
    let binding = this.bindings;
    for (; binding && binding.name !== name; binding = binding.outer) spend(1);
    return binding?.local;
  }

  names(): string[] {
    const names = [];
    for (let binding = this.bindings; binding; binding = binding.outer) names.push(binding.name);
    return names;
  }

  /** One use of `local`, which every function between here and its owner captures. */
  use(local: Local): Node {
    local.uses++;
    for (let inner = this.captures; inner !== local.owner; inner = inner.parent!) {
      spend(1);
      inner.locals.add(local);
    }
    return { op: "local", local };
  }

  /** Adds a step to `body` that keeps `value` in a new local. */
  keep(value: Node, body: Node[]): Local {
    const local = this.fresh();
    body.push({ op: "bind", local, value });
    return local;
  }

  error(at: Span, message: string, kind: ErrorKind = "invalid_form"): LispError {
    return this.unit.source.error(at, kind, message);
  }
}
