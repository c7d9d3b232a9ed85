import type { Export } from "../api.ts";
import { specialForm, specialFormNames } from "../compiler/forms/mod.ts";
import {
  type Builtin,
  callForms,
  keyword,
  keywordMap,
  spend,
  Sym,
  type Value,
  wrongType,
} from "../core.ts";
import { machine } from "../runtime/machine.ts";
import { allBuiltins, findDeclaration } from "./mod.ts";
import { record } from "./output.ts";

function nameOf(value: Value, who: string): string {
  if (value instanceof Sym) return value.name;
  if (typeof value === "string") return value;
  throw wrongType(who, "a name, as a string or a symbol", value);
}

/** The exports that the running program may call. */
function callableExports(): Export[] {
  const { library, options: { tools } } = machine.evaluation!;
  spend(library.exports.length * 4);
  return library.exports.filter((entry) => !tools || entry.tools.every((name) => tools.has(name)));
}

function findExport(ref: string): Export | undefined {
  return callableExports().find((entry) => entry.ref === ref);
}

/** The effects of tools are not known here, so an export that reaches one is never called a read. */
function effectOf(entry: Export): string {
  if (entry.reachedEffects.includes("write")) return "write";
  return entry.tools.length > 0 ? "unknown" : entry.effect ?? "unknown";
}

function builtinDoc(builtin: Builtin): string {
  return `${callForms(builtin.name, builtin).join(" ") || builtin.name}\n${builtin.doc}`;
}

function formDoc(name: string): string | undefined {
  const form = specialForm(name);
  return form && `(${name} ${form.usage})\n${form.doc}`;
}

function documentation(name: string): string {
  const entry = findExport(name);
  if (entry) {
    return [entry.call, entry.contract, `effect: ${effectOf(entry)}`, entry.doc]
      .filter(Boolean).join("\n");
  }
  const builtin = findDeclaration(name);
  return builtin ? builtinDoc(builtin) : formDoc(name) ?? `${name} is not known; try apropos`;
}

function apropos(query: Value): Value {
  const term = nameOf(query, "apropos").trim().toLowerCase();
  if (term === "") return [];
  const texts = [
    ...callableExports().map(({ ref, doc = "" }) => [ref, `${ref} ${doc}`]),
    ...allBuiltins().map((builtin) => [builtin.name, builtinDoc(builtin)]),
    ...specialFormNames().map((name) => [name, formDoc(name)!]),
  ];
  spend((texts.length + term.length) * 16);
  const names = texts.filter(([, text]) => text.toLowerCase().includes(term)).map(([name]) => name);
  return [...new Set(names)].sort();
}

function exportMeta(ref: Value): Value {
  const entry = findExport(nameOf(ref, "export-meta"));
  if (!entry) return null;
  const isFunction = entry.kind === "function";
  const arity = entry.params.includes("&") ? keyword("variadic") : entry.params.length;
  return keywordMap({
    ref: entry.ref,
    namespace: entry.namespace,
    symbol: entry.name,
    kind: keyword(entry.kind),
    call: entry.call,
    doc: entry.doc ?? null,
    visibility: keyword(entry.visibility),
    effect: keyword(effectOf(entry)),
    ...isFunction
      ? { arity, params: entry.params, signature: entry.contract }
      : { type: entry.contract },
  });
}

/** The builtins that describe what a program can call. */
export const introspectionBuiltins: Builtin[] = [
  {
    name: "dir",
    params: ["", "namespace"],
    doc: "The namespaces that have exports, or the exports of one.",
    quotesName: true,
    run(namespace?: Value) {
      const entries = callableExports();
      if (namespace === undefined) return [...new Set(entries.map((e) => e.namespace))].sort();
      const name = nameOf(namespace, "dir");
      return entries.filter((entry) => entry.namespace === name).map((entry) => entry.ref);
    },
  },
  {
    name: "apropos",
    params: ["term"],
    doc: "The exports, builtins and forms whose name or documentation contains the term.",
    run: apropos,
  },
  {
    name: "doc",
    params: ["name"],
    doc: "Prints the documentation of an export, builtin or form.",
    quotesName: true,
    steps: (name) => record([documentation(nameOf(name, "doc"))]),
  },
  {
    name: "export-meta",
    params: ["ref"],
    doc: "A map of an export's call form, documentation, effect and contract, or nil.",
    quotesName: true,
    run: exportMeta,
  },
  {
    name: "source",
    params: ["ref"],
    doc: "Prints the form that defines an export, or a helper that an export uses.",
    quotesName: true,
    steps(ref) {
      const name = nameOf(ref, "source");
      return record([machine.evaluation!.library.sourceOf(name) ?? `no source for ${name}`]);
    },
  },
];
