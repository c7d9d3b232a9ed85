/** Runs the command under test: the executable in `PTC_BIN`, or else the source. */

import { dirname, join, resolve } from "node:path";

export const ROOT: string = resolve(import.meta.dirname!, "../..");

const bin = Deno.env.get("PTC_BIN");
// Without -q, Deno writes to stderr when another process holds its lock on node_modules.
export const PTC: string[] = bin
  ? [resolve(bin)]
  : [Deno.execPath(), "run", "-qA", "--config", join(ROOT, "deno.json"), join(ROOT, "main.ts")];

export interface Options {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
}

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

/** Starts `ptc`, for tests that signal it or talk to it. */
export function spawnPtc(args: string[], { cwd, env }: Options = {}): Deno.ChildProcess {
  const streams = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  return new Deno.Command(PTC[0], { args: [...PTC.slice(1), ...args], cwd, env, ...streams })
    .spawn();
}

export async function finished(child: Deno.ChildProcess): Promise<Finished> {
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

export async function ptc(args: string[], options: Options = {}): Promise<Finished> {
  const child = spawnPtc(args, options);
  const [result] = await Promise.all([
    finished(child),
    new Response(options.stdin ?? "").body!.pipeTo(child.stdin),
  ]);
  return result;
}

/** Deno's own cache stays where it is when ptc's is moved. */
export async function denoDir(): Promise<string> {
  const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  return JSON.parse(new TextDecoder().decode(info.stdout)).denoDir;
}

/** A temporary folder of files: a string is written as it is, anything else as JSON. */
export function folder(files: Record<string, unknown> = {}) {
  const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "ptc-test-" }));
  const path = (name: string) => join(dir, name);
  const write = (name: string, content: unknown) => {
    Deno.mkdirSync(name.endsWith("/") ? path(name) : dirname(path(name)), { recursive: true });
    if (name.endsWith("/")) return;
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    Deno.writeTextFileSync(path(name), text);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    dir,
    path,
    write,
    read: (name: string) => Deno.readTextFileSync(path(name)),
    list: (name = ".") => [...Deno.readDirSync(path(name))].map((entry) => entry.name).sort(),
    /** Runs `ptc` in the folder. */
    ptc: (args: string[], options: Options = {}) => ptc(args, { cwd: dir, ...options }),
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
}

/** The files of an application whose `run` has this body, with `manifest` merged into ptc.json. */
export function application(body: string, manifest: Record<string, unknown> = {}) {
  return {
    "main.clj": `(ns main)\n(defn run [input]\n  ${body})\n`,
    "ptc.json": {
      version: 1,
      workflow: { components: [{ id: "main", path: "main.clj" }], entry: "main/run" },
      input: { value: {} },
      ...manifest,
    },
  };
}
