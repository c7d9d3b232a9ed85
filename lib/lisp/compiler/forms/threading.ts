import { type Form, pairs } from "../../syntax/form.ts";
import { analyze, callBuiltin } from "../analyze.ts";
import { branch, type Local, NIL, type Node, sequence } from "../ir.ts";
import { bind } from "../patterns.ts";
import type { Analyzer, Scope, SpecialForm } from "../scope.ts";

type Position = "first" | "last";

/** No source can spell this name. */
const THREADED = " threaded";

function insert(value: Form, step: Form, position: Position): Form {
  const [head, ...args] = step.type === "list" && step.items.length > 0 ? step.items : [step];
  const items = position === "first" ? [head, value, ...args] : [head, ...args, value];
  return { type: "list", items, start: step.start, end: step.end };
}

function through(local: Local, step: Form, position: Position, scope: Scope): Node {
  const value: Form = { type: "symbol", name: THREADED, start: step.start, end: step.end };
  return analyze(insert(value, step, position), scope.with(THREADED, local));
}

function thread(position: Position): Analyzer {
  return ([value, ...steps], scope, _form, tail) =>
    analyze(steps.reduce((value, step) => insert(value, step, position), value), scope, tail);
}

function threadSome(position: Position): Analyzer {
  return ([value, ...steps], scope) => {
    const body: Node[] = [];
    const last = steps.reduce((local, step) => {
      const isNil = callBuiltin("nil?", [scope.use(local)], step);
      return scope.keep(branch(isNil, NIL, through(local, step, position, scope)), body);
    }, scope.keep(analyze(value, scope), body));
    return sequence([...body, scope.use(last)]);
  };
}

function threadIf(position: Position): Analyzer {
  return ([value, ...clauses], scope, form) => {
    if (clauses.length % 2 === 1) throw scope.error(form, "expected tests and steps in pairs");
    const body: Node[] = [];
    const last = pairs(clauses).reduce((local, [test, step]) => {
      const passes = analyze(test, scope);
      const next = branch(passes, through(local, step, position, scope), scope.use(local));
      return scope.keep(next, body);
    }, scope.keep(analyze(value, scope), body));
    return sequence([...body, scope.use(last)]);
  };
}

const threadAs: Analyzer = ([value, name, ...steps], scope) => {
  const body: Node[] = [];
  let node = analyze(value, scope);
  for (const step of steps) {
    scope = bind(name, node, scope, body);
    node = analyze(step, scope);
  }
  return sequence([...body, node]);
};

/** The forms that pass a value through steps. */
export function threadingForms(): Record<string, SpecialForm> {
  const forms: Record<string, SpecialForm> = {
    "as->": {
      usage: "x name step*",
      doc: "Binds name to x, then to the value of each step in turn.",
      takes: [2],
      analyze: threadAs,
    },
  };
  for (const [arrow, position] of [["->", "first"], ["->>", "last"]] as const) {
    const doc = `Passes x through the steps as their ${position} argument`;
    forms[arrow] = { usage: "x step*", doc: `${doc}.`, takes: [1], analyze: thread(position) };
    forms[`some${arrow}`] = {
      usage: "x step*",
      doc: `${doc}, stopping at nil.`,
      takes: [1],
      analyze: threadSome(position),
    };
    forms[`cond${arrow}`] = {
      usage: "x test step ...",
      doc: `${doc}, skipping those whose test fails.`,
      takes: [1],
      analyze: threadIf(position),
    };
  }
  return forms;
}
