import { withoutCore } from "../names.ts";
import type { Scope, SpecialForm } from "../scope.ts";
import { bindingForms } from "./bindings.ts";
import { controlForms } from "./control.ts";
import { definitionForms } from "./definitions.ts";
import { functionForms } from "./functions.ts";
import { loopForms } from "./loops.ts";
import { threadingForms } from "./threading.ts";

/** No definition can take these names over, though a local can. */
const FIXED = new Set(["def", "do", "fn", "if", "let", "loop", "quote", "recur", "return", "fail"]);

let forms: Map<string, SpecialForm> | undefined;

function table(): Map<string, SpecialForm> {
  return forms ??= new Map(
    [controlForms, bindingForms, functionForms, loopForms, threadingForms, definitionForms]
      .flatMap((group) => Object.entries(group())),
  );
}

/** The special form called `name`, unless `scope` gives that name another meaning. */
export function specialForm(name: string, scope?: Scope): SpecialForm | undefined {
  const form = table().get(withoutCore(name));
  if (!form || !scope) return form;
  const defined = !FIXED.has(name) && (scope.unit.globals.has(name) || scope.unit.cell(name));
  return defined || scope.find(name) ? undefined : form;
}

/** The names of all special forms. */
export function specialFormNames(): string[] {
  return [...table().keys()];
}
