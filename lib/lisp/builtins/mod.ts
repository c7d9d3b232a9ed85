import { javaBuiltins } from "../java/mod.ts";
import { type Builtin, Native } from "../runtime/native.ts";
import { collectionBuiltins } from "./collections/mod.ts";
import { describeBuiltins } from "./describe.ts";
import { introspectionBuiltins } from "./introspection.ts";
import { outputBuiltins } from "./output.ts";
import { parallelBuiltins } from "./parallel.ts";
import { scalarBuiltins } from "./scalars/mod.ts";

/** The Clojure namespaces, by every name that they go by. */
const NAMESPACES = new Map([
  ["clojure.core", "clojure.core"],
  ["core", "clojure.core"],
  ["regex", "clojure.core"],
  ["clojure.repl", "clojure.core"],
  ["clojure.string", "clojure.string"],
  ["str", "clojure.string"],
  ["string", "clojure.string"],
  ["clojure.set", "clojure.set"],
  ["set", "clojure.set"],
  ["clojure.walk", "clojure.walk"],
  ["walk", "clojure.walk"],
  ["clojure.math", "Math"],
]);
const JAVA_PACKAGE = /^java\.(?:[a-z]+\.)+(?=[A-Z])/;

let table: Map<string, Builtin> | undefined;
const natives = new Map<Builtin, Native>();

/** Every builtin's declaration. */
export function allBuiltins(): Builtin[] {
  return [
    ...collectionBuiltins,
    ...scalarBuiltins,
    ...javaBuiltins,
    ...parallelBuiltins,
    ...outputBuiltins,
    ...introspectionBuiltins,
    ...describeBuiltins,
  ];
}

function byName(): Map<string, Builtin> {
  if (table) return table;
  table = new Map();
  for (const builtin of allBuiltins()) {
    table.set(builtin.name, builtin);
    if (builtin.aliases) { for (const alias of builtin.aliases) table.set(alias, builtin); }
  }
  return table;
}

/** The declaration that a name refers to, however it is qualified. */
export function findDeclaration(name: string): Builtin | undefined {
  const known = byName();
  const direct = known.get(name) ?? known.get(name.replace(JAVA_PACKAGE, ""));
  if (direct) return direct;
  const slash = name.indexOf("/");
  const namespace = slash > 0 ? NAMESPACES.get(name.slice(0, slash)) : undefined;
  if (!namespace) return undefined;
  return known.get(namespace + name.slice(slash)) ?? known.get(name.slice(slash + 1));
}

/** The builtin that a name refers to, as a value. */
export function findBuiltin(name: string): Native | undefined {
  const builtin = findDeclaration(name);
  if (!builtin) return undefined;
  if (!natives.has(builtin)) natives.set(builtin, new Native(builtin.name, builtin));
  return natives.get(builtin);
}

/** Every name and alias. */
export function builtinNames(): string[] {
  return [...byName().keys()];
}

/** Whether builtins can be named through `namespace`. */
export function isBuiltinNamespace(namespace: string): boolean {
  const prefix = `${namespace.replace(JAVA_PACKAGE, "")}/`;
  return NAMESPACES.has(namespace) || builtinNames().some((name) => name.startsWith(prefix));
}
