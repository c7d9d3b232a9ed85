import { nearest } from "../../json/text.ts";
import { builtinNames, findBuiltin, isBuiltinNamespace } from "../builtins/mod.ts";
import type { LispError } from "../runtime/errors.ts";
import type { Native } from "../runtime/native.ts";
import { readData, readHistory, toolFunction } from "../runtime/host.ts";
import type { Span } from "../syntax/form.ts";
import type { Value } from "../values/types.ts";
import { specialForm, specialFormNames } from "./forms/mod.ts";
import { constant, type Node, perform } from "./ir.ts";
import { leftOutAdvice } from "./left_out.ts";
import type { Scope } from "./scope.ts";

/** The namespace of a qualified name. */
export function namespaceOf(name: string): string | undefined {
  const slash = name.indexOf("/");
  return slash > 0 ? name.slice(0, slash) : undefined;
}

/** The name without its namespace. */
export function bareName(name: string): string {
  return name.slice((namespaceOf(name)?.length ?? -1) + 1);
}

/** The name without `clojure.core/`, through which special forms can be named too. */
export function withoutCore(name: string): string {
  return name.startsWith("clojure.core/") ? bareName(name) : name;
}

/** The message and details for a name that nothing has, with the nearest of `known`. */
export function withSuggestion(
  message: string,
  name: string,
  known: Iterable<string>,
): [string, LispError["details"]] {
  const suggestion = name.length <= 128 ? nearest(name, known) : undefined;
  if (suggestion === undefined) return [message, { name }];
  return [`${message}; did you mean ${suggestion}?`, { name, suggestion }];
}

function builtinValue(native: Native): Value {
  const { constant } = native.implementation;
  return constant ? constant() : native;
}

function unalias(name: string, { unit }: Scope): string {
  if (unit.aliases.size === 0) return name;
  const namespace = namespaceOf(name);
  if (namespace === undefined) return unit.aliases.get(name) ?? name;
  const full = unit.aliases.get(`${namespace}/`);
  return full === undefined ? name : `${full}/${bareName(name)}`;
}

function unknown(name: string, at: Span, scope: Scope): LispError {
  const { unit } = scope;
  const namespace = namespaceOf(name);
  const cells = unit.cellNames();
  const known = !namespace || isBuiltinNamespace(namespace) ||
    cells.some((cell) => namespaceOf(cell) === namespace);
  const kind = name[0] === "." ? "unsupported_method" : known ? "unbound_var" : "unknown_namespace";
  const hidden = unit.hidden(name);
  if (hidden) return unit.source.error(at, kind, hidden, { name });
  const leftOut = leftOutAdvice(name);
  const advice = leftOut ?? (specialForm(name) && "wrap its use in a fn");
  if (advice) {
    const fault = leftOut ? "is not available in PTC-Lisp" : "is a special form, not a value";
    return unit.source.error(at, kind, `${name} ${fault}; ${advice}`, { name, advice });
  }
  const shown = name.slice(0, 128);
  const message = known ? `${shown} is not defined` : `${shown} is in no available namespace`;
  const prefix = namespace && known && isBuiltinNamespace(namespace) ? namespace : undefined;
  const candidates = prefix
    ? builtinNames().map((other) => `${prefix}/${bareName(other)}`).filter(findBuiltin)
    : [...scope.names(), ...unit.globals, ...cells, ...builtinNames(), ...specialFormNames()];
  return unit.source.error(at, kind, ...withSuggestion(message, name, candidates));
}

/** What a symbol stands for: a local, a definition, something of the host's, or a builtin. */
export function resolve(written: string, at: Span, scope: Scope): Node {
  const local = scope.find(written);
  if (local) return scope.use(local);
  const { unit } = scope;
  if (unit.globals.has(written)) {
    const builtin = findBuiltin(written);
    return { op: "global", name: written, builtin: builtin && builtinValue(builtin), at };
  }
  const name = unalias(written, scope);
  if (name.startsWith("data/")) return perform(readData, [constant(bareName(name))], at);
  if (name.startsWith("tool/")) {
    unit.useTool(bareName(name), at);
    return constant(toolFunction(bareName(name), unit.origin));
  }
  const cell = unit.cell(name);
  if (cell) return { op: "cell", cell, at };
  const builtin = findBuiltin(name);
  if (builtin) return constant(builtinValue(builtin));
  if (/^\*[123]$/.test(name)) return perform(readHistory, [constant(Number(name[1]))], at);
  throw unknown(name, at, scope);
}
