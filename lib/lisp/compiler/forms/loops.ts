import { argumentCount } from "../../runtime/call.ts";
import { spend } from "../../runtime/machine.ts";
import * as operations from "../../runtime/operations.ts";
import { type Form, keywordName } from "../../syntax/form.ts";
import { analyze, analyzeBody, callBuiltin } from "../analyze.ts";
import { branch, constant, type Local, NIL, type Node, perform, sequence } from "../ir.ts";
import { bindAll, bindingPairs, destructure } from "../patterns.ts";
import type { Analyzer, Scope, SpecialForm } from "../scope.ts";

const loop: Analyzer = ([bindings, ...forms], outer, form) => {
  const entries = bindingPairs(bindings, outer);
  const before: Node[] = [];
  let scope = outer;
  const args = entries.map(([pattern, value]) => {
    const initial = scope.keep(analyze(value, scope), before);
    scope = destructure(pattern, initial, scope, before);
    return scope.use(initial);
  });
  const target = { locals: entries.map(() => outer.fresh()), used: false };
  const steps: Node[] = [];
  scope = entries.reduce(
    (scope, [pattern], i) => destructure(pattern, target.locals[i], scope, steps),
    outer,
  );
  const body = sequence([...steps, analyzeBody(forms, scope, target)]);
  return sequence([...before, { op: "loop", target, args, body, at: form }]);
};

const recur: Analyzer = (args, scope, form, target) => {
  if (!target) throw scope.error(form, "recur must be the last thing that its loop or fn does");
  if (args.length !== target.locals.length) {
    const message = `recur needs ${argumentCount(target.locals.length)} here, got ${args.length}`;
    throw scope.error(form, message, "arity_mismatch");
  }
  target.used = true;
  return { op: "recur", target, args: args.map((arg) => analyze(arg, scope)) };
};

type Clause = [Form, Form];

function clausesOf(bindings: Form, scope: Scope): Clause[] {
  const clauses = bindingPairs(bindings, scope);
  if (clauses.length > 0 && !keywordName(clauses[0][0])) return clauses;
  throw scope.error(bindings, "expected a name and a collection first, as in [x xs]");
}

/** The nested loops of `for` or `doseq`, around what `innermost` makes. */
function comprehension(clauses: Clause[], outer: Scope, innermost: (scope: Scope) => Node): Node {
  const from = (i: number, scope: Scope, current?: Local): Node => {
    if (i === clauses.length) return innermost(scope);
    const [left, right] = clauses[i];
    const steps: Node[] = [];
    switch (keywordName(left)) {
      case undefined: {
        const source = analyze(right, scope);
        const local = scope.fresh();
        const rest = from(i + 1, destructure(left, local, scope, steps), local);
        return { op: "each", local, source, body: sequence([...steps, rest]), at: right };
      }
      case "let": {
        const rest = from(i + 1, bindAll(right, scope, steps), current);
        return sequence([...steps, rest]);
      }
      case "when":
        return branch(analyze(right, scope), from(i + 1, scope, current));
      case "while": {
        const stop: Node = { op: "break", local: current! };
        return branch(analyze(right, scope), from(i + 1, scope, current), stop);
      }
      default:
        throw scope.error(left, "expected :let, :when or :while");
    }
  };
  return from(0, outer);
}

function collecting(clauses: Clause[], forms: readonly Form[], outer: Scope, at: Form): Node {
  const body: Node[] = [];
  const results = outer.keep(perform(operations.makeVector, [], at), body);
  const loops = comprehension(
    clauses,
    outer,
    (scope) => perform(operations.append, [scope.use(results), analyzeBody(forms, scope)], at),
  );
  return sequence([...body, loops, outer.use(results)]);
}

/** Source that may make an endless sequence. */
const GENERATES = /\((?:range\s*\)|iterate\s|cycle\s|repeat(?:edly)?\s+(?:[^\s()]+\s*\)|#\(|\(fn))/;

/**
 * Loops in place, which is quickest. Where the first collection may be endless, and no `:while` ends
 * it, the loops run for one of its items at a time under `mapcat`, which reads it on demand.
 */
const analyzeFor: Analyzer = ([bindings, ...forms], outer, at) => {
  const clauses = clausesOf(bindings, outer);
  const [[pattern, first], ...others] = clauses;
  const stop = others.find(([left]) => !/^(let|when)$/.test(keywordName(left) ?? ""));
  const { source } = outer.unit;
  spend(source.text.length >>> 6);
  if (keywordName(stop?.[0]) === "while" || !GENERATES.test(source.text)) {
    return collecting(clauses, forms, outer, at);
  }
  const coll = analyze(first, outer);
  const scope = outer.inFunction();
  const item = scope.fresh();
  const steps: Node[] = [];
  steps.push(collecting(others, forms, destructure(pattern, item, scope, steps), at));
  const { captures } = scope;
  const body = sequence(steps);
  const routine = { name: "for", source, at, params: [item], variadic: false, captures, body };
  return callBuiltin("mapcat", [{ op: "fn", routines: [routine] }, coll], first);
};

const dotimes: Analyzer = ([bindings, ...forms], scope, form) => {
  const [entry, extra] = bindingPairs(bindings, scope);
  if (!entry || extra) throw scope.error(bindings, "expected one name and a count, as in [i 10]");
  const before: Node[] = [];
  const count = scope.keep(callBuiltin("long", [analyze(entry[1], scope)], form), before);
  const index = scope.fresh();
  const target = { locals: [index], used: true };
  const steps: Node[] = [];
  const each = analyzeBody(forms, destructure(entry[0], index, scope, steps));
  steps.push(each, { op: "recur", target, args: [callBuiltin("inc", [scope.use(index)], form)] });
  const more = callBuiltin("<", [scope.use(index), scope.use(count)], form);
  const body = branch(more, sequence(steps), NIL);
  return sequence([...before, { op: "loop", target, args: [constant(0)], body, at: form }]);
};

/** The forms that repeat. */
export function loopForms(): Record<string, SpecialForm> {
  return {
    "loop": {
      usage: "[name value ...] body*",
      doc: "Binds like let, and starts again with new values at each recur.",
      takes: [1],
      analyze: loop,
    },
    "recur": {
      usage: "value*",
      doc: "Jumps back to the enclosing loop or fn, from tail position.",
      takes: [0],
      analyze: recur,
    },
    "for": {
      usage: "[name coll ...] body+",
      doc: "Gives a vector of the body's value for each combination. Takes :let, :when and :while.",
      takes: [2],
      analyze: analyzeFor,
    },
    "doseq": {
      usage: "[name coll ...] body*",
      doc: "Evaluates the body for each combination, as for does, and gives nil.",
      takes: [1],
      analyze: ([bindings, ...forms], outer) =>
        comprehension(clausesOf(bindings, outer), outer, (scope) => analyzeBody(forms, scope)),
    },
    "dotimes": {
      usage: "[name n] body*",
      doc: "Evaluates the body with name from 0 below n, and gives nil.",
      takes: [1],
      analyze: dotimes,
    },
  };
}
