import { STAGES } from "../builtins/collections/pipeline.ts";
import { findBuiltin } from "../builtins/mod.ts";
import { Native } from "../runtime/native.ts";
import * as operations from "../runtime/operations.ts";
import { type Compound, type Form, pairs, type Span, symbolName } from "../syntax/form.ts";
import { Keyword } from "../values/keyword.ts";
import { MapBuilder } from "../values/map_builder.ts";
import { preview } from "../values/print.ts";
import { FEW_KEYS } from "../values/shapes.ts";
import { Sym, type Value } from "../values/types.ts";
import { analyzeLambda } from "./forms/functions.ts";
import { specialForm } from "./forms/mod.ts";
import { isLight } from "./inline.ts";
import { constant, type Node, perform, sequence, type Target } from "./ir.ts";
import { resolve } from "./names.ts";
import type { Scope } from "./scope.ts";

/** A longer call passes its arguments as a vector, since JavaScript limits their number. */
const MAX_DIRECT_ARGUMENTS = 256;

/** Resolves the names in a form and lowers its special forms. */
export function analyze(form: Form, scope: Scope, tail?: Target): Node {
  switch (form.type) {
    case "literal":
      return constant(form.value);
    case "symbol":
      return resolve(form.name, form, scope);
    case "quote":
      return constant(quoted(form.form, scope));
    case "regex":
      return perform(operations.once(() => regex(form.pattern)), [], form);
    case "lambda":
      return analyzeLambda(form, scope);
    case "list":
      return form.items.length === 0 ? constant([]) : analyzeList(form, scope, tail);
    case "map":
      return analyzeMap(form, scope);
    case "vector":
    case "set": {
      const items = form.items.map((item) => analyze(item, scope));
      if (form.type === "set") refuseDuplicates(form.items, scope);
      const operation = form.type === "set" ? operations.makeSet : operations.makeVector;
      const values = constantValues(items);
      return values ? constant(operation.run(values)) : perform(operation, items, form);
    }
  }
}

/** Analyzes forms that run in order. */
export function analyzeBody(forms: readonly Form[], scope: Scope, tail?: Target): Node {
  return sequence(
    forms.map((form, i) => analyze(form, scope, i === forms.length - 1 ? tail : undefined)),
  );
}

function regex(pattern: string): Value {
  return findBuiltin("re-pattern")!.apply([pattern]) as Value;
}

/** A form as data. Lists become vectors. */
export function quoted(form: Form, scope: Scope): Value {
  if (form.type === "literal") return form.value;
  if (form.type === "symbol") return new Sym(form.name);
  if (form.type === "quote") return [new Sym("quote"), quoted(form.form, scope)];
  if (form.type === "regex" || form.type === "lambda") {
    throw scope.error(form, "a regex or #(…) cannot be quoted; use a vector without the quote");
  }
  const values = form.items.map((item) => quoted(item, scope));
  if (form.type === "map") return operations.makeMap.run(values);
  return form.type === "set" ? operations.makeSet.run(values) : values;
}

function constantValues(nodes: readonly Node[]): Value[] | undefined {
  const values = [];
  for (const node of nodes) {
    if (node.op !== "constant") return undefined;
    values.push(node.value);
  }
  return values;
}

/** Refuses a key that is written twice. Computed keys that turn out equal are merged instead. */
function refuseDuplicates(keys: readonly Form[], scope: Scope): void {
  const seen = new MapBuilder();
  for (const form of keys) {
    const key = form.type === "literal" ? form.value : [scope.unit.source.slice(form)];
    if (seen.get(key)) {
      const text = preview(scope.unit.source.slice(form), 60, false).text;
      throw scope.error(form, `${text} is written twice here; remove one`, "duplicate_key");
    }
    seen.set(key, true);
  }
}

function analyzeMap(form: Compound, scope: Scope): Node {
  const keyForms = pairs(form.items).map(([key]) => key);
  refuseDuplicates(keyForms, scope);
  const items = form.items.map((item) => analyze(item, scope));
  const whole = constantValues(items);
  if (whole) return constant(operations.makeMap.run(whole));
  const keys = keyForms.flatMap((key) => key.type === "literal" ? [key.value] : []);
  if (keys.length < keyForms.length || keys.length > FEW_KEYS) {
    return perform(operations.makeMap, items, form);
  }
  const values = pairs(items).map(([, value]) => value);
  return perform(operations.makeRecord(keys), values, form);
}

function analyzeList(form: Compound, scope: Scope, tail?: Target): Node {
  const [head, ...args] = form.items;
  const name = symbolName(head);
  const special = name === undefined ? undefined : specialForm(name, scope);
  if (special) {
    const [fewest, most = Infinity] = special.takes;
    if (args.length < fewest || args.length > most) {
      const message = `${name} was given ${args.length} forms; write (${name} ${special.usage})`;
      throw scope.error(form, message, "invalid_arity");
    }
    return special.analyze(args, scope, form, tail);
  }
  if (name?.startsWith("data/") && args.length === 0) {
    throw scope.error(form, `${name} is a value; write it without parentheses`, "not_callable");
  }
  const callee = analyze(head, scope);
  const reference = symbolName(args[0]);
  if (reference && nativeOf(callee)?.implementation.quotesName && !scope.find(reference)) {
    const rest = args.slice(1).map((arg) => analyze(arg, scope));
    return call(callee, [constant(new Sym(reference)), ...rest], form);
  }
  return call(callee, args.map((arg) => analyze(arg, scope)), form);
}

function nativeOf(node: Node): Native | undefined {
  return node.op === "constant" && node.value instanceof Native ? node.value : undefined;
}

/** A call, made directly when the callee is known now. */
export function call(callee: Node, args: readonly Node[], at: Span): Node {
  if (callee.op === "constant" && callee.value instanceof Keyword && [1, 2].includes(args.length)) {
    return perform(operations.get, [args[0], callee, ...args.slice(1)], at);
  }
  const native = nativeOf(callee);
  const method = native?.method(args.length);
  if (!native || !method) {
    if (args.length <= MAX_DIRECT_ARGUMENTS) return { op: "call", callee, args, at };
    return callBuiltin("apply", [callee, perform(operations.makeVector, args, at)], at);
  }
  const { name, implementation } = native;
  const known = implementation.folds && constantValues(args);
  if (known) return constant(implementation.runAll!(known));
  if (args.length > 2 && args.length < 16 && /^([-+*]|min|max)$/.test(name)) {
    return args.reduce((left, right) => call(callee, [left, right], at));
  }
  const steps = method === "steps" || method === "stepsAll";
  const operation = {
    run: implementation[method]!,
    all: method === "runAll" || method === "stepsAll",
    steps,
    light: !steps && isLight(name),
    inline: name,
    iterates: steps && (name === "reduce" || STAGES.has(name)),
  };
  return perform(operation, args, at);
}

/** A call of the builtin `name`, whatever the program has bound to that name. */
export function callBuiltin(name: string, args: readonly Node[], at: Span): Node {
  return call(constant(findBuiltin(name)!), args, at);
}
