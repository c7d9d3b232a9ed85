import * as operations from "../runtime/operations.ts";
import { type Compound, type Form, keywordName, pairs, symbolName } from "../syntax/form.ts";
import { keyword } from "../values/keyword.ts";
import { Sym, type Value } from "../values/types.ts";
import { analyze } from "./analyze.ts";
import { constant, type Local, type Node, perform } from "./ir.ts";
import { bareName, namespaceOf } from "./names.ts";
import type { Scope } from "./scope.ts";

/** The name that a symbol form binds. */
export function bindingName(form: Form, scope: Scope): string {
  const name = symbolName(form);
  if (name !== undefined && !namespaceOf(name) && name !== "&" && name[0] !== ".") return name;
  throw scope.error(form, "expected a plain name here, with no namespace or leading dot");
}

/**
 * Adds steps to `body` that bind the names of `pattern` to the parts of `local`.
 * @param isRest Whether the pattern follows `&`, where a map pattern takes key-value arguments.
 */
export function destructure(
  pattern: Form,
  local: Local,
  scope: Scope,
  body: Node[],
  isRest = false,
): Scope {
  if (pattern.type === "symbol") return scope.with(bindingName(pattern, scope), local);
  if (pattern.type === "vector") return destructureVector(pattern, local, scope, body);
  if (pattern.type === "map") {
    if (isRest) {
      local = scope.keep(perform(operations.restAsMap, [scope.use(local)], pattern), body);
    }
    return destructureMap(pattern, local, scope, body);
  }
  throw scope.error(pattern, "expected a name, a vector or a map to bind", "unsupported_pattern");
}

/** {@linkcode destructure} for the value of a node. */
export function bind(pattern: Form, value: Node, scope: Scope, body: Node[]): Scope {
  return destructure(pattern, scope.keep(value, body), scope, body);
}

/** Splits parameters or a vector pattern at `&`. */
export function splitRest(items: readonly Form[], scope: Scope): [readonly Form[], Form?] {
  const index = items.findIndex((item) => symbolName(item) === "&");
  if (index < 0) return [items];
  if (index !== items.length - 2) throw scope.error(items[index], "& takes exactly one name");
  return [items.slice(0, index), items[index + 1]];
}

function destructureVector(pattern: Compound, whole: Local, scope: Scope, body: Node[]): Scope {
  let { items } = pattern;
  if (keywordName(items.at(-2)) === "as") {
    scope = scope.with(bindingName(items.at(-1)!, scope), whole);
    items = items.slice(0, -2);
  }
  const [fixed, rest] = splitRest(items, scope);
  const vector = scope.keep(
    perform(operations.sequential, [scope.use(whole), constant(rest !== undefined)], pattern),
    body,
  );
  fixed.forEach((item, i) => {
    scope = bind(
      item,
      perform(operations.itemAt, [scope.use(vector), constant(i)], item),
      scope,
      body,
    );
  });
  if (!rest) return scope;
  const others = perform(operations.itemsFrom, [scope.use(vector), constant(fixed.length)], rest);
  return destructure(rest, scope.keep(others, body), scope, body, true);
}

const KEY_MAKERS = new Map<string, (name: string) => Value>([
  ["keys", keyword],
  ["strs", (name) => name],
  ["syms", (name) => new Sym(name)],
]);

function destructureMap(pattern: Compound, whole: Local, scope: Scope, body: Node[]): Scope {
  const entries = pairs(pattern.items);
  const defaults = new Map<string | undefined, Form>();
  for (const [key, value] of entries) {
    if (keywordName(key) === "as") scope = scope.with(bindingName(value, scope), whole);
    if (keywordName(key) !== "or") continue;
    if (value.type !== "map") throw scope.error(value, ":or takes a map, as in :or {limit 10}");
    for (const [name, form] of pairs(value.items)) defaults.set(bindingName(name, scope), form);
  }
  const take = (target: Form, key: Node) => {
    const fallback = defaults.get(symbolName(target));
    const args = [scope.use(whole), key, ...(fallback ? [analyze(fallback, scope)] : [])];
    scope = bind(target, perform(operations.get, args, target), scope, body);
  };
  for (const [key, value] of entries) {
    const directive = keywordName(key);
    if (directive === undefined) take(key, analyze(value, scope));
    if (directive === undefined || directive === "as" || directive === "or") continue;
    const makeKey = KEY_MAKERS.get(bareName(directive));
    if (!makeKey || value.type !== "vector") {
      const message = "a map pattern takes {name :key}, :keys […], :strs […], :or {…} and :as name";
      throw scope.error(key, message, "unsupported_pattern");
    }
    const namespace = namespaceOf(directive);
    for (const item of value.items) {
      const name = symbolName(item) ?? keywordName(item) ?? bindingName(item, scope);
      const target: Form = {
        type: "symbol",
        name: bareName(name),
        start: item.start,
        end: item.end,
      };
      take(target, constant(makeKey(namespace ? `${namespace}/${name}` : name)));
    }
  }
  return scope;
}

/** The pattern and value forms of a binding vector. */
export function bindingPairs(form: Form, scope: Scope): [Form, Form][] {
  if (form.type === "vector" && form.items.length % 2 === 0) return pairs(form.items);
  throw scope.error(form, "expected a vector of names and values in pairs, as in [x 1 y 2]");
}

/** Adds the bindings of a `let` vector to `body`. */
export function bindAll(form: Form, scope: Scope, body: Node[]): Scope {
  for (const [pattern, value] of bindingPairs(form, scope)) {
    scope = bind(pattern, analyze(value, scope), scope, body);
  }
  return scope;
}
