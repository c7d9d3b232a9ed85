import { type Compound, type Form, keywordName, type Span, symbolName } from "../../syntax/form.ts";
import { analyzeBody } from "../analyze.ts";
import { type FnNode, type Node, type Routine, sequence } from "../ir.ts";
import { bindingName, destructure, splitRest } from "../patterns.ts";
import type { Analyzer, Scope, SpecialForm } from "../scope.ts";

const MAX_PARAMS = 255;

/** The parameters and body of one arity. */
export interface Arity {
  params: Compound;
  body: readonly Form[];
}

/** Reads `[params] body*` or `([params] body*)+`. */
export function readArities(forms: readonly Form[], at: Span, scope: Scope): Arity[] {
  const lists = forms[0]?.type === "list"
    ? forms.map((form) => form.type === "list" ? form.items : [form])
    : [forms];
  return lists.map(([params, ...body]) => {
    if (params?.type !== "vector" || params.items.length > MAX_PARAMS) {
      throw scope.error(params ?? at, `expected a vector of up to ${MAX_PARAMS} parameters`);
    }
    const [first] = body;
    if (
      body.length > 1 && first.type === "map" && /^(pre|post)$/.test(keywordName(first.items[0])!)
    ) {
      throw scope.error(first, ":pre and :post are not supported; use (assert test)");
    }
    return { params, body };
  });
}

function analyzeRoutine(name: string, arity: Arity, at: Span, outer: Scope): Routine {
  const [fixed, rest] = splitRest(arity.params.items, outer);
  const patterns = rest ? [...fixed, rest] : fixed;
  const target = { locals: patterns.map(() => outer.fresh()), used: false };
  const steps: Node[] = [];
  const scope = patterns.reduce(
    (scope, pattern, i) => destructure(pattern, target.locals[i], scope, steps, pattern === rest),
    outer,
  );
  let body = sequence([...steps, analyzeBody(arity.body, scope, target)]);
  let params = target.locals;
  if (target.used) {
    params = params.map(() => outer.fresh());
    body = { op: "loop", target, args: params.map((param) => outer.use(param)), body, at };
  }
  const { captures, unit: { source } } = outer;
  return { name, source, at, params, variadic: rest !== undefined, captures, body };
}

/** A function with the given arities. */
export function analyzeFunction(name: string, arities: Arity[], at: Span, scope: Scope): FnNode {
  const inner = scope.inFunction();
  const routines = arities.map((arity) => analyzeRoutine(name, arity, at, inner));
  const counts = routines.map(({ variadic, params }) => variadic ? -1 : params.length);
  if (new Set(counts).size < counts.length) {
    throw scope.error(at, `two arities of ${name} take the same number of arguments; remove one`);
  }
  return { op: "fn", routines };
}

/** Binds functions that may call themselves and each other. Each is `[name, ...arities]`. */
function bindFunctions(specs: readonly (readonly Form[])[], outer: Scope): [Node, Scope] {
  const names = specs.map(([name]) => bindingName(name, outer));
  const locals = names.map(() => outer.fresh());
  const scope = names.reduce((scope, name, i) => scope.with(name, locals[i]), outer);
  const bindings = specs.map(([at, ...forms], i) =>
    [locals[i], analyzeFunction(names[i], readArities(forms, at, scope), at, scope)] as const
  );
  return [{ op: "letfn", bindings }, scope];
}

const analyzeFn: Analyzer = (args, scope, form) => {
  const name = symbolName(args[0]);
  if (name === undefined) return analyzeFunction("fn", readArities(args, form, scope), form, scope);
  const [bindings, inner] = bindFunctions([args], scope);
  return sequence([bindings, inner.use(inner.find(name)!)]);
};

const letfn: Analyzer = ([specs, ...body], scope, _form, tail) => {
  const refuse = (at: Span): never => {
    throw scope.error(at, "letfn takes a vector of (name [params] body) forms");
  };
  const lists = (specs.type === "vector" ? specs.items : refuse(specs))
    .map((spec) => spec.type === "list" && spec.items.length > 0 ? spec.items : refuse(spec));
  const [bindings, inner] = bindFunctions(lists, scope);
  return sequence([bindings, analyzeBody(body, inner, tail)]);
};

/** `#(…)`, whose parameters are the placeholders that it uses. */
export function analyzeLambda(lambda: Compound, scope: Scope): Node {
  let highest = 0;
  let variadic = false;
  const scan = (form: Form): Form => {
    if (form.type === "lambda") {
      throw scope.error(form, "#(…) cannot be nested; write the inner one as (fn [x] …)");
    }
    if ("items" in form) return { ...form, items: form.items.map(scan) };
    if (form.type !== "symbol" || form.name[0] !== "%") return form;
    if (!/^%(&|[1-9]|1\d|20)?$/.test(form.name)) {
      throw scope.error(form, "placeholders are %, %1 to %20, and %&", "invalid_placeholder");
    }
    if (form.name === "%&") variadic = true;
    else highest = Math.max(highest, Number(form.name.slice(1) || 1));
    return form.name === "%" ? { ...form, name: "%1" } : form;
  };
  const list = scan({ ...lambda, type: "list" });
  const names = Array.from({ length: highest }, (_, i) => `%${i + 1}`);
  if (variadic) names.push("&", "%&");
  const { start, end, items } = lambda;
  const params = names.map((name): Form => ({ type: "symbol", name, start, end }));
  // A lone literal cannot be a call, so `#(42)` gives it.
  const body = items.length === 1 && items[0].type === "literal" ? items : [list];
  const arity: Arity = { params: { type: "vector", items: params, start, end }, body };
  return analyzeFunction("fn", [arity], lambda, scope);
}

/** The forms that make functions. */
export function functionForms(): Record<string, SpecialForm> {
  return {
    "fn": {
      usage: "name? [params] body*",
      doc: "Makes a function. Write ([params] body*) for each of several arities.",
      takes: [1],
      analyze: analyzeFn,
    },
    "letfn": {
      usage: "[(name [params] body*) ...] body*",
      doc: "Binds local functions that may call each other.",
      takes: [1],
      analyze: letfn,
    },
  };
}
