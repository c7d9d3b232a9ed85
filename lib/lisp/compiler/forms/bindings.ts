import { analyze, analyzeBody, callBuiltin } from "../analyze.ts";
import { branch, NIL, type Node, sequence } from "../ir.ts";
import { bind, bindAll } from "../patterns.ts";
import type { Analyzer, SpecialForm } from "../scope.ts";

const analyzeLet: Analyzer = ([bindings, ...forms], scope, _form, tail) => {
  const body: Node[] = [];
  const inner = bindAll(bindings, scope, body);
  return sequence([...body, analyzeBody(forms, inner, tail)]);
};

/** A form that binds one value if it passes `test`. Only the `if` kind has an else branch. */
function conditionalBinding(kind: "if" | "when", test?: "some?" | "seq"): Analyzer {
  return ([bindings, ...forms], scope, form, tail) => {
    if (bindings.type !== "vector" || bindings.items.length !== 2) {
      throw scope.error(bindings, "expected one name and one value, as in [x (f)]; nest for more");
    }
    const [pattern, value] = bindings.items;
    const body: Node[] = [];
    const local = scope.keep(analyze(value, scope), body);
    const passes = test ? callBuiltin(test, [scope.use(local)], form) : scope.use(local);
    const bound = test === "seq"
      ? callBuiltin("first", [callBuiltin("seq", [scope.use(local)], form)], form)
      : scope.use(local);
    const then: Node[] = [];
    const inner = bind(pattern, bound, scope, then);
    then.push(analyzeBody(kind === "if" ? forms.slice(0, 1) : forms, inner, tail));
    const otherwise = kind === "if" && forms[1] ? analyze(forms[1], scope, tail) : NIL;
    return sequence([...body, branch(passes, sequence(then), otherwise)]);
  };
}

/** The forms that bind locals. */
export function bindingForms(): Record<string, SpecialForm> {
  return {
    "let": {
      usage: "[name value ...] body*",
      doc: "Binds names or patterns in order, then evaluates the body.",
      takes: [1],
      analyze: analyzeLet,
    },
    "if-let": {
      usage: "[name value] then else?",
      doc: "Gives then with the value bound, or else when the value is nil or false.",
      takes: [2, 3],
      analyze: conditionalBinding("if"),
    },
    "when-let": {
      usage: "[name value] body*",
      doc: "Evaluates the body with the value bound, unless it is nil or false.",
      takes: [1],
      analyze: conditionalBinding("when"),
    },
    "if-some": {
      usage: "[name value] then else?",
      doc: "Gives then with the value bound, or else when the value is nil.",
      takes: [2, 3],
      analyze: conditionalBinding("if", "some?"),
    },
    "when-some": {
      usage: "[name value] body*",
      doc: "Evaluates the body with the value bound, unless it is nil.",
      takes: [1],
      analyze: conditionalBinding("when", "some?"),
    },
    "when-first": {
      usage: "[name coll] body*",
      doc: "Evaluates the body with the first item bound, unless there is none.",
      takes: [1],
      analyze: conditionalBinding("when", "seq"),
    },
  };
}
