import type { Scope as ProgramScope } from "../api.ts";
import type { Library } from "../components/library.ts";
import { Closure, Code } from "../runtime/closure.ts";
import { listAvailable } from "../runtime/host.ts";
import { type Form, Source, type Span } from "../syntax/form.ts";
import { read } from "../syntax/reader.ts";
import type { Result } from "../values/types.ts";
import { analyzeBody } from "./analyze.ts";
import { collectDefined } from "./forms/definitions.ts";
import type { Node } from "./ir.ts";
import { withSuggestion } from "./names.ts";
import { Scope } from "./scope.ts";

/** A program that has been read and analyzed. */
interface Analyzed {
  source: Source;
  forms: readonly Form[];
  body: Node;
}

/** Reads and analyzes a program. Throws a `LispError`. */
export function analyzeProgram(text: string, library: Library, given: ProgramScope): Analyzed {
  const { tools, definitions, sourceName = "program" } = given;
  const source = new Source(sourceName, text);
  const forms = read(source);
  const globals = new Set(definitions?.keys());
  for (const form of forms) collectDefined(form, globals);
  const scope = new Scope({
    source,
    aliases: new Map(),
    globals,
    cell(name) {
      given.onUse?.(name);
      return library.exported(name);
    },
    cellNames: () => library.exports.map(({ ref }) => ref),
    hidden: (name) => library.whyPrivate(name),
    useTool(name, at) {
      if (!tools || tools.has(name)) return;
      const known = [...tools.keys()];
      const message = `tool/${name} is not granted (${listAvailable("tool/", known)})`;
      const refs = known.map((other) => `tool/${other}`);
      throw source.error(at, "unknown_tool", ...withSuggestion(message, `tool/${name}`, refs));
    },
  });
  return { source, forms, body: analyzeBody(forms, scope) };
}

/** The function that runs a top-level body. */
export function topLevel(name: string, source: Source, at: Span, body: Node): () => Result {
  const captures = { parent: undefined, locals: new Set<never>() };
  const code = Code.of({
    name,
    source,
    at,
    params: [],
    variadic: false,
    runsOnce: true,
    captures,
    body,
  });
  return () => new Closure(code, []).run();
}
