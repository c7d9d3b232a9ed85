/** Compiles a schema to a tree of closures, resolving its local references. */

import type { JsonPath } from "../syntax.ts";
import { isJsonObject, type Json, type JsonObject, member } from "../value.ts";
import { logicTests } from "./logic.ts";
import { arrayTests, objectTests, withUnevaluated } from "./members.ts";
import { numeric, scalarTests } from "./scalar.ts";
import { SchemaError, type Violation } from "./violation.ts";
import { type SchemaNode, type Test, Walk } from "./walk.ts";

/** Whether `pattern` matches anywhere in `text`. It throws on a bad pattern or a long search. */
type PatternMatcher = (pattern: string, text: string) => boolean;

/** Gives the value's first few violations, and none when it is valid. */
export type Validator = (value: Json) => readonly Violation[];

/**
 * Who wrote a schema. A server's pattern in another dialect, such as Python's, is left for that
 * server to enforce. Nobody would enforce an application's, so its schema is refused.
 */
export type Author = "application" | "server";

const MAX_SCHEMA_DEPTH = 128;
const MAX_OPEN_REFS = 512;
/** A verdict that took more `$ref`s than this is remembered; cheaper ones are worked out again. */
const MEMO_THRESHOLD = 16;
/** `$ref`s followed for each node of the value, past which a schema is taken to be exponential. */
const MAX_REFS_PER_NODE = 2_000;

const accept: Test = () => true;
const reject: Test = (_, walk) => walk.fail("false");

function at(value: Json | undefined, path: JsonPath): Json | undefined {
  for (const key of path) {
    if (!Array.isArray(value) && !isJsonObject(value)) return undefined;
    value = member(value as JsonObject, String(key));
  }
  return value;
}

/** Ends a validation whose verdict would rest on a pattern that cannot be read. */
class Undecided extends Error {}

function isReadable(matches: PatternMatcher, pattern: string): boolean {
  try {
    matches(pattern, "");
    return true;
  } catch {
    return false;
  }
}

function search(matches: PatternMatcher, pattern: string, text: string): boolean {
  try {
    return matches(pattern, text);
  } catch (cause) {
    throw new RangeError("the pattern needs too many steps", { cause });
  }
}

function nodeCount(value: Json): number {
  if (!Array.isArray(value) && !isJsonObject(value)) return 1;
  return Object.values(value).reduce((sum: number, item) => sum + nodeCount(item), 1);
}

/** The paths of the subschemas that `$id` or `$anchor` name, by the reference that reaches them. */
function findNames(
  value: Json,
  path: JsonPath,
  found: Map<string, JsonPath>,
): Map<string, JsonPath> {
  if (path.length > MAX_SCHEMA_DEPTH || !Array.isArray(value) && !isJsonObject(value)) return found;
  for (const [key, item] of Object.entries(value)) {
    if (typeof item !== "string") findNames(item, [...path, key], found);
    else if (key === "$id") found.set(item.replace(/#$/, ""), path);
    else if (key === "$anchor" || key === "$dynamicAnchor") found.set(`#${item}`, path);
  }
  return found;
}

class Compiler {
  private readonly targets = new Map<string, Test>();
  /**
   * References are compiled after their users, so that cycles and long chains need no recursion.
   */
  private readonly pending: (() => void)[] = [];
  private names?: Map<string, JsonPath>;

  constructor(
    private readonly root: Json,
    private readonly matches: PatternMatcher,
    private readonly author: Author,
  ) {}

  run(): Test {
    const test = this.compile(this.root, []);
    for (const resolve of this.pending) resolve();
    return test;
  }

  private compile(schema: Json, path: JsonPath): Test {
    if (typeof schema === "boolean") return schema ? accept : reject;
    if (!isJsonObject(schema)) throw new SchemaError("a schema must be an object", path);
    if (path.length > MAX_SCHEMA_DEPTH) {
      throw new SchemaError(`the schema nests more than ${MAX_SCHEMA_DEPTH} deep`, path);
    }
    const node = this.node(schema, path);
    const tests = [scalarTests, arrayTests, objectTests, logicTests].flatMap((read) => read(node));
    for (const keyword of ["$ref", "$dynamicRef"]) {
      const ref = schema[keyword];
      if (typeof ref === "string") tests.push(this.reference(ref, [...path, keyword]));
      else if (ref !== undefined) node.refuse(keyword);
    }
    return withUnevaluated(node, tests);
  }

  private node(schema: JsonObject, path: JsonPath): SchemaNode {
    const refuse = (keyword: string): never => {
      throw new SchemaError(`the schema has an invalid "${keyword}"`, [...path, keyword]);
    };
    // Serializers write null for a keyword that is not set.
    const read = (...keys: JsonPath) => at(schema, keys) ?? undefined;
    const child = (...keys: JsonPath) => {
      const found = read(...keys);
      return found === undefined ? undefined : this.compile(found, [...path, ...keys]);
    };
    return {
      schema,
      refuse,
      child,
      children(keyword) {
        const all = read(keyword);
        if (all === undefined) return [];
        if (!Array.isArray(all) && !isJsonObject(all)) return refuse(keyword);
        return Object.keys(all).map((key) => [key, child(keyword, key) ?? accept]);
      },
      number: (keyword) =>
        read(keyword) === undefined ? undefined : numeric(read(keyword)) ?? refuse(keyword),
      names(...keys) {
        const all = read(...keys);
        if (all === undefined) return undefined;
        const valid = Array.isArray(all) && all.every((name) => typeof name === "string");
        return valid ? all : refuse(keys[0]);
      },
      matcher: (pattern, keyword) => {
        if (typeof pattern !== "string") return refuse(keyword);
        if (isReadable(this.matches, pattern)) return (text) => search(this.matches, pattern, text);
        if (this.author === "application") return refuse(keyword);
        return (_, walk) => {
          // Under `not`, `oneOf` or `if`, or to choose a property's schema, a guess could refuse.
          if (walk.quiet || keyword !== "pattern") throw new Undecided();
          return true;
        };
      },
    };
  }

  private locate(ref: string): JsonPath | undefined {
    const named = (name: string) => (this.names ??= findNames(this.root, [], new Map())).get(name);
    const [base, fragment = ""] = ref.split("#");
    const start = base ? named(base) : [];
    if (!start || !fragment) return start;
    if (!fragment.startsWith("/")) return named(`#${fragment}`);
    try {
      const keys = decodeURIComponent(fragment).split("/").slice(1);
      return [...start, ...keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))];
    } catch {
      return undefined;
    }
  }

  private reference(ref: string, from: JsonPath): Test {
    const known = this.targets.get(ref);
    if (known) return known;
    const path = this.locate(ref);
    const schema = path && at(this.root, path);
    if (schema === undefined) throw new SchemaError("a reference must point into the schema", from);
    let target: Test;
    this.pending.push(() => target = this.compile(schema, path!));
    const test: Test = (value, walk, seen) => {
      const verdict = seen ? undefined : walk.verdicts?.get(test)?.get(value);
      if (verdict || verdict === false && walk.quiet) return verdict;
      const before = walk.followed++;
      if (++walk.depth > MAX_OPEN_REFS) throw new RangeError("too many open references");
      if (before > MAX_REFS_PER_NODE) {
        walk.size ??= nodeCount(walk.root);
        if (before > MAX_REFS_PER_NODE * walk.size) throw new RangeError("too many references");
      }
      const ok = target(value, walk, seen);
      walk.depth--;
      if (walk.followed - before > MEMO_THRESHOLD) {
        const verdicts = walk.verdicts ??= new Map();
        verdicts.set(test, (verdicts.get(test) ?? new Map()).set(value, ok));
      }
      return ok;
    };
    this.targets.set(ref, test);
    return test;
  }
}

/** Throws a {@linkcode SchemaError} for a malformed schema or a reference that leaves it. */
export function compileSchema(
  schema: Json,
  matches: PatternMatcher,
  author: Author = "application",
): Validator {
  const test = new Compiler(schema, matches, author).run();
  return (value) => {
    const walk = new Walk(value);
    try {
      test(value, walk);
    } catch (error) {
      // Thrown, not reported, so that an enclosing `not` cannot turn it into a pass.
      if (error instanceof RangeError) return [{ path: [], keyword: "depth" }];
      if (!(error instanceof Undecided)) throw error;
    }
    return walk.violations;
  };
}
