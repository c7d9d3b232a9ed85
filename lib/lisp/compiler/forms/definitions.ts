import { define, isDefined, VarName } from "../../runtime/globals.ts";
import {
  type Compound,
  type Form,
  headName,
  keywordName,
  pairs,
  stringValue,
  symbolName,
  walk,
} from "../../syntax/form.ts";
import { analyze } from "../analyze.ts";
import { branch, constant, NIL, type Node, perform } from "../ir.ts";
import { withoutCore } from "../names.ts";
import { bindingName } from "../patterns.ts";
import type { Analyzer, Scope, SpecialForm } from "../scope.ts";
import { analyzeFunction, type Arity, readArities } from "./functions.ts";

/** The parts of a `def` or `defn` form. */
export interface Declaration {
  name: string;
  form: Compound;
  doc?: string;
  metadata?: Compound;
  /** Present for a function. */
  arities?: Arity[];
  value?: Form;
}

/** The heads of the forms that define a name. */
export const DEFINERS: ReadonlySet<string | undefined> = new Set([
  "def",
  "defonce",
  "defn",
  "defn-",
]);

/** Adds the names that `form` may define to `names`. */
export function collectDefined(form: Form, names: Set<string>): void {
  walk(form, (inner) => {
    if (inner.type !== "list" && inner.type !== "lambda") return true;
    const head = withoutCore(symbolName(inner.items[0]) ?? "");
    const count = head === "declare" ? Infinity : DEFINERS.has(head) ? 1 : 0;
    for (let i = 1; i <= count && i < inner.items.length; i++) {
      const name = symbolName(inner.items[i]);
      if (name) names.add(name);
    }
    return head !== "program" && head !== "quote" && head !== "comment";
  });
}

/** Takes a defining form apart. */
export function readDeclaration(form: Compound, scope: Scope): Declaration {
  const [, nameForm = form, ...rest] = form.items;
  const name = bindingName(nameForm, scope);
  const doc = rest.length > 1 ? stringValue(rest[0]) : undefined;
  if (doc !== undefined) rest.shift();
  const metadata = rest.length > 1 && rest[0].type === "map" ? rest.shift() as Compound : undefined;
  if (headName(form)!.includes("defn")) {
    return { name, form, doc, metadata, arities: readArities(rest, form, scope) };
  }
  if (rest.length > 1) {
    throw scope.error(form, `write (def ${name} value), with one value`, "invalid_arity");
  }
  return { name, form, doc, metadata, value: rest[0] };
}

/** The value that a declaration gives its name, if it gives one. */
export function analyzeDeclared(
  declared: Declaration,
  label: string,
  scope: Scope,
): Node | undefined {
  if (declared.arities) return analyzeFunction(label, declared.arities, declared.form, scope);
  return declared.value && analyze(declared.value, scope);
}

function definition(once: boolean): Analyzer {
  return (_args, scope, form) => {
    const declared = readDeclaration(form, scope);
    const value = analyzeDeclared(declared, declared.name, scope);
    const unchanged = constant(new VarName(declared.name));
    if (!value) return unchanged;
    const name = constant(declared.name);
    const set = perform(define, [name, value], form);
    return once ? branch(perform(isDefined, [name], form), unchanged, set) : set;
  };
}

/** Records the aliases of `[namespace :as alias :refer [names]]` specs. Nothing is loaded. */
function addAliases(specs: readonly Form[], scope: Scope): void {
  const { aliases } = scope.unit;
  for (const written of specs) {
    const spec = written.type === "quote" ? written.form : written;
    if (spec.type !== "vector") continue;
    const [first = spec, ...options] = spec.items;
    const namespace = bindingName(first, scope);
    for (const [option, value] of pairs(options)) {
      if (keywordName(option) === "as") aliases.set(`${bindingName(value, scope)}/`, namespace);
      if (keywordName(option) !== "refer" || value.type !== "vector") continue;
      for (const name of value.items.map((item) => bindingName(item, scope))) {
        aliases.set(name, `${namespace}/${name}`);
      }
    }
  }
}

/** Records the aliases in the `(:require …)` clauses of an `ns` form. */
export function addRequired(clauses: readonly Form[], scope: Scope): void {
  for (const clause of clauses) {
    if (clause.type !== "list" || keywordName(clause.items[0]) !== "require") continue;
    addAliases(clause.items.slice(1), scope);
  }
}

/** The forms that define and alias names. */
export function definitionForms(): Record<string, SpecialForm> {
  const value = { usage: "name doc? value", takes: [1] } as const;
  const fn = { usage: "name doc? [params] body*", takes: [2], analyze: definition(false) } as const;
  return {
    "def": {
      ...value,
      doc: "Binds a name for the rest of this evaluation and, if it succeeds, for later ones.",
      analyze: definition(false),
    },
    "defonce": { ...value, doc: "Like def, unless the name is bound.", analyze: definition(true) },
    "defn": { ...fn, doc: "Defines a function." },
    "defn-": { ...fn, doc: "Defines a function that its component does not export." },
    "declare": {
      usage: "name*",
      doc: "Announces names that are defined later.",
      takes: [0],
      analyze: () => NIL,
    },
    "require": {
      usage: "'[namespace :as alias]",
      doc: "Gives a namespace a short name. It loads nothing.",
      takes: [1],
      analyze: (args, scope) => (addAliases(args, scope), NIL),
    },
    "ns": {
      usage: "name doc? metadata? (:require ...)?",
      doc: "Names a component's namespace. In a program, only its aliases count.",
      takes: [1],
      analyze: (args, scope) => (addRequired(args, scope), NIL),
    },
    "import": {
      usage: "class*",
      doc: "Does nothing: the supported Java classes are always in view.",
      takes: [0],
      analyze: () => NIL,
    },
  };
}
