import type { Source, Span } from "../syntax/form.ts";
import type { Callee, Result, Value } from "../values/types.ts";

/** A parameter or binding. */
export interface Local {
  /** The captures of the function that binds it. Absent if no other function can capture it. */
  readonly owner: Captures | undefined;
  uses: number;
  /** It holds a part of a collection only while an `update-in` of that collection runs. */
  readonly borrowed?: boolean;
}

/** The locals of enclosing functions that a function uses. */
export interface Captures {
  readonly parent: Captures | undefined;
  readonly locals: Set<Local>;
}

/** One arity of a function. The last parameter of a variadic one takes the rest. */
export interface Routine {
  readonly name: string;
  readonly source: Source;
  readonly at: Span;
  readonly variadic: boolean;
  /** It is the top level of a program. */
  readonly runsOnce?: boolean;
  readonly params: readonly Local[];
  readonly captures: Captures;
  readonly body: Node;
  /** What is known of a precompiled one. Reading its `params`, `captures` or `body` analyzes it. */
  readonly ahead?: { readonly count: number; readonly isLeaf: boolean };
  /** Its precompiled code as a leaf or a generator, if it has any. */
  load?(): Callee["run"] | undefined;
}

/** A definition in a component, which has its value before any other component runs. */
export interface Cell {
  readonly ref: string;
  value: Value | undefined;
  /** Takes the place of a value that has a cache inside, which evaluations must not share. */
  compute?: () => Result;
}

/** A TypeScript function that emitted code calls directly. */
export interface Operation {
  run(...args: never[]): Result;
  /** It takes its arguments as one array. */
  readonly all?: boolean;
  /** It makes a map of these keys. */
  readonly keys?: readonly Value[];
  /** It may give steps. */
  readonly steps?: boolean;
  /** It allocates nothing worth counting, so the caller need not register what it holds. */
  readonly light?: boolean;
  /** It is light, but what it makes adds up in a loop. */
  readonly grows?: boolean;
  /** The builtin that it is, or whose fast path applies. */
  readonly inline?: string;
  /** It is `reduce`, or a stage such as `map`. */
  readonly iterates?: boolean;
  /** Its form that takes an owner first, and may change the next argument in place. */
  readonly inPlace?: Operation;
}

/** Where a `recur` jumps to. */
export interface Target {
  readonly locals: readonly Local[];
  used: boolean;
}

/** A function, with a routine for each of its arities. */
export interface FnNode {
  readonly op: "fn";
  readonly routines: readonly Routine[];
}

/** What the analyzer makes of a form. A `bind` or `letfn` lasts to the end of its `do`. */
export type Node =
  | { readonly op: "constant"; readonly value: Value }
  | { readonly op: "local"; readonly local: Local }
  | { readonly op: "cell"; readonly cell: Cell; readonly at: Span }
  | { readonly op: "global"; readonly name: string; readonly builtin?: Value; readonly at: Span }
  | { readonly op: "do"; readonly body: readonly Node[] }
  | { readonly op: "bind"; readonly local: Local; readonly value: Node }
  | { readonly op: "letfn"; readonly bindings: readonly (readonly [Local, FnNode])[] }
  | { readonly op: "if"; readonly test: Node; readonly then: Node; readonly otherwise: Node }
  | FnNode
  | {
    readonly op: "call";
    readonly callee: Node;
    readonly args: readonly Node[];
    readonly at: Span;
  }
  | {
    readonly op: "operation";
    readonly operation: Operation;
    readonly args: readonly Node[];
    readonly at: Span;
  }
  | {
    readonly op: "loop";
    readonly target: Target;
    readonly args: readonly Node[];
    readonly body: Node;
    readonly at: Span;
    /** It stands for a builtin, so the limit on iterations does not apply. */
    readonly unlimited?: boolean;
  }
  | { readonly op: "recur"; readonly target: Target; readonly args: readonly Node[] }
  | {
    readonly op: "each";
    readonly local: Local;
    readonly source: Node;
    readonly body: Node;
    readonly at: Span;
  }
  | { readonly op: "break"; readonly local: Local };

export type NodeOf<Op> = Extract<Node, { op: Op }>;

export const NIL: Node = { op: "constant", value: null };

/** A value that is known when compiling. */
export function constant(value: Value): Node {
  return { op: "constant", value };
}

/** Steps in order, with the value of the last. */
export function sequence(body: readonly Node[]): Node {
  return body.length === 0 ? NIL : { op: "do", body };
}

/** `if`. */
export function branch(test: Node, then: Node, otherwise: Node = NIL): Node {
  return { op: "if", test, then, otherwise };
}

/** A direct call of `operation`. An error in it is blamed on `at`. */
export function perform(operation: Operation, args: readonly Node[], at: Span): Node {
  return { op: "operation", operation, args, at };
}

/** `node` with `change` applied to each node directly within it, those of its functions aside. */
export function mapParts(node: Node, change: (part: Node) => Node): Node {
  switch (node.op) {
    case "do":
      return sequence(node.body.map(change));
    case "bind":
      return { op: "bind", local: node.local, value: change(node.value) };
    case "if":
      return branch(change(node.test), change(node.then), change(node.otherwise));
    case "call":
      return { op: "call", callee: change(node.callee), args: node.args.map(change), at: node.at };
    case "operation":
      return perform(node.operation, node.args.map(change), node.at);
    case "recur":
      return { op: "recur", target: node.target, args: node.args.map(change) };
    case "loop":
      return { ...node, args: node.args.map(change), body: change(node.body) };
    case "each":
      return { ...node, source: change(node.source), body: change(node.body) };
    default:
      return node;
  }
}

/** The node may allocate, so what the frame holds must be registered first. */
export const ALLOCATES = 1;
/** The node may run for long, or call something that pauses. */
export const UNBOUNDED = 2;
/** The node loops, or calls a builtin that may be a link of a chain. */
export const ITERATES = 4;
/** The node makes a small value, which matters only in a loop. */
export const GROWS = 8;

const known = new WeakMap<Node, number>();

function allTraits(nodes: readonly Node[]): number {
  let found = 0;
  for (const node of nodes) found |= traits(node);
  return found;
}

/** What running `node` may involve, as a union of the flags above. */
export function traits(node: Node): number {
  switch (node.op) {
    case "bind":
      return traits(node.value);
    case "do":
      return allTraits(node.body);
    case "fn":
      return node.routines[0].captures.locals.size > 0 ? GROWS : 0;
    case "letfn":
      return ALLOCATES;
    case "recur":
      return allTraits(node.args);
    case "call":
      return ALLOCATES | UNBOUNDED | traits(node.callee) | allTraits(node.args);
    case "operation":
      return (node.operation.light ? 0 : ALLOCATES) | (node.operation.steps ? UNBOUNDED : 0) |
        (node.operation.iterates ? ITERATES : 0) | (node.operation.grows ? GROWS : 0) |
        allTraits(node.args);
    case "loop": {
      const body = traits(node.body);
      return UNBOUNDED | ITERATES | allTraits(node.args) | body | (body & GROWS && ALLOCATES);
    }
    case "each":
      return ALLOCATES | UNBOUNDED | ITERATES | traits(node.source) | traits(node.body);
    case "if": {
      let found = known.get(node);
      if (found === undefined) {
        known.set(node, found = traits(node.test) | traits(node.then) | traits(node.otherwise));
      }
      return found;
    }
    default:
      return 0;
  }
}
