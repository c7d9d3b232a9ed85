/** Runs one black-box case in a folder of its own, and lists what it finds amiss. */

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ptc } from "../../support/ptc.ts";
import { Expander, isObject, type Json, type JsonObject, text } from "./expand.ts";
import { mismatches, show } from "./match.ts";

export type Case = {
  id: string;
  rule: string;
  /** The case is run once for every element and must pass each time. */
  each?: Json[];
  /** Name to text or JSON value; a name ending in `/` is an empty folder. */
  files: JsonObject;
  symlinks?: Record<string, string>;
  env?: Record<string, string>;
  /** Commands that must succeed first, in the same folder. */
  before?: string[][];
  args: string[];
  expect: Expect;
  /** A second run in a new folder with these patches, and JSON Pointers into both stdouts. */
  compare?: { files?: JsonObject; symlinks?: JsonObject; same?: string[]; different?: string[] };
};

type Expect = {
  /** In these four, a list allows any member. The last three come from the envelope's `error`. */
  exit: number | number[];
  phase?: string | string[];
  code?: string | string[];
  path?: string | string[];
  stdout_json?: Json;
  envelope?: Json;
  /** Searched for in stdout, stderr and the envelope together. */
  contains?: string[];
  never?: string[];
  /** Name to a pattern for the file's text. Here and below, a base name may hold `*`. */
  files?: JsonObject;
  absent_files?: string[];
  /** Whether anything connected to `{{port}}`. */
  dialed?: boolean;
};

function parseJson(source: string): Json | undefined {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

function pointer(value: Json | undefined, path: string): Json | undefined {
  return path.split("/").slice(1).reduce((at, key) => (at as JsonObject | undefined)?.[key], value);
}

function glob(dir: string, name: string): string[] {
  const folder = join(dir, dirname(name));
  if (!existsSync(folder)) return [];
  const parts = basename(name).split("*").map((part) => part.replace(/\W/g, "\\$&"));
  const regex = new RegExp(`^${parts.join(".*")}$`);
  return [...Deno.readDirSync(folder)].filter((entry) => regex.test(entry.name))
    .map((entry) => join(folder, entry.name));
}

async function writeFolder(dir: string, { files, symlinks = {} }: Case): Promise<void> {
  await Deno.mkdir(dir);
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    await Deno.mkdir(name.endsWith("/") ? path : dirname(path), { recursive: true });
    if (name.endsWith("/")) continue;
    const hex = isObject(content) && content.$hex;
    if (typeof hex !== "string") await Deno.writeTextFile(path, text(content));
    else await Deno.writeFile(path, Uint8Array.from(hex.match(/../g)!, (b) => parseInt(b, 16)));
  }
  for (const [name, target] of Object.entries(symlinks)) {
    await Deno.mkdir(dirname(join(dir, name)), { recursive: true });
    await Deno.symlink(target, join(dir, name));
  }
}

/** A loopback listener that only records whether it was reached. */
function listen() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const state = { port: listener.addr.port, dialed: false, close: () => listener.close() };
  (async () => {
    for await (const connection of listener) {
      state.dialed = true;
      connection.close();
    }
  })();
  return state;
}

/** Runs one expanded case in `dir`, which must not exist yet. */
async function execute(test: Case, dir: string) {
  await writeFolder(dir, test);
  for (const args of test.before ?? []) {
    const { code: exit, stderr } = await ptc(args, { cwd: dir, env: test.env });
    if (exit !== 0) throw new Error(`\`${args.join(" ")}\` exited ${exit}: ${show(stderr)}`);
  }
  const envelopePath = `${dir}.envelope.json`;
  const run = await ptc([...test.args, "--envelope", envelopePath], { cwd: dir, env: test.env });
  const envelopeText = await Deno.readTextFile(envelopePath).catch(() => "");
  const [stdout, envelope] = [parseJson(run.stdout), parseJson(envelopeText)];
  const everything = [run.stdout, run.stderr, envelopeText].join("\n");
  const { expect } = test;

  const problems: string[] = [];
  if (![expect.exit].flat().includes(run.code)) {
    problems.push(`exit: expected ${expect.exit}, got ${run.code}; stderr ${show(run.stderr)}`);
  }
  // Only rejected arguments (status 2) may leave no envelope.
  if (envelope === undefined && expect.exit !== 2) problems.push("no JSON envelope was written");
  for (const field of ["phase", "code", "path"] as const) {
    const [wanted, got] = [expect[field], pointer(envelope, `/error/${field}`)];
    if (wanted !== undefined && ![wanted].flat().includes(got as string)) {
      problems.push(`${field}: expected ${show(wanted)}, got ${show(got)}`);
    }
  }
  if (expect.stdout_json !== undefined) {
    problems.push(...mismatches(expect.stdout_json, stdout, "stdout"));
  }
  if (expect.envelope) problems.push(...mismatches(expect.envelope, envelope, "envelope"));
  for (const needle of expect.contains ?? []) {
    if (!everything.includes(needle)) problems.push(`output lacks ${show(needle)}`);
  }
  for (const needle of expect.never ?? []) {
    if (everything.includes(needle)) problems.push(`output discloses ${show(needle)}`);
  }
  for (const [name, pattern] of Object.entries(expect.files ?? {})) {
    const paths = glob(dir, name);
    if (!paths.length) problems.push(`${name} was not written`);
    for (const path of paths) {
      problems.push(...mismatches(pattern, await Deno.readTextFile(path), name));
    }
  }
  for (const name of expect.absent_files ?? []) {
    if (glob(dir, name).length) problems.push(`${name} must not exist`);
  }
  return { problems, stdout };
}

/** Runs a case, and its comparison if it has one, for one element of `each`. */
export async function check(source: Case, shared: JsonObject, item: Json) {
  const root = await Deno.realPath(await Deno.makeTempDir({ prefix: "ptc-case-" }));
  const listener = listen();
  const { each: _each, compare, ...body } = source;
  const run = (folder: string, patch: JsonObject) => {
    const dir = join(root, folder);
    const named = isObject(item) ? item : { it: item };
    const expander = new Expander(shared, { ...named, dir, port: listener.port });
    return execute(expander.merge(expander.expand(body), patch) as Case, dir);
  };
  try {
    const first = await run("first", {});
    const problems = first.problems;
    if (compare) {
      const { same = [], different = [], ...patch } = compare;
      const second = await run("second", patch);
      problems.push(...second.problems.map((problem) => `second run: ${problem}`));
      for (const path of [...same, ...different]) {
        const [a, b] = [pointer(first.stdout, path), pointer(second.stdout, path)];
        if (a === undefined || b === undefined) problems.push(`stdout${path} is missing`);
        else if (isDeepStrictEqual(a, b) !== same.includes(path)) {
          problems.push(`stdout${path} must ${same.includes(path) ? "not change" : "change"}`);
        }
      }
    }
    const { dialed } = source.expect;
    if (dialed !== undefined) problems.push(...mismatches(dialed, listener.dialed, "dialed"));
    return problems;
  } catch (error) {
    return [String(error)];
  } finally {
    listener.close();
    await Deno.remove(root, { recursive: true });
  }
}
