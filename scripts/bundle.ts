/** Bundles every entry point into one folder of plain JavaScript. */

import { join, resolve } from "node:path";
import * as esbuild from "esbuild";
import { ENTRIES } from "../lib/host/self.ts";

export const ROOT: string = resolve(import.meta.dirname!, "..");

export async function bundle(outdir: string): Promise<void> {
  // Each entry gets its own chunks: sharing them would only add files for each thread to open.
  await Promise.all(
    Object.entries(ENTRIES).map(([name, source]) =>
      esbuild.build({
        absWorkingDir: ROOT,
        entryPoints: { [name]: join(ROOT, source) },
        outdir,
        bundle: true,
        splitting: true,
        chunkNames: `${name}-[hash]`,
        format: "esm",
        platform: "node",
        mainFields: ["module", "main"],
        target: "esnext",
        minify: true,
        legalComments: "none",
        define: { PTC_BUNDLED: "true" },
        logLevel: "warning",
      })
    ),
  );
  await esbuild.stop();

  // Deno reads every chunk that a literal `import()` names before it starts. The main thread may
  // read files, so it can do without; a worker is allowed its chunks only because they are named.
  for (const { name } of Deno.readDirSync(outdir)) {
    if (!name.startsWith("main")) continue;
    const code = Deno.readTextFileSync(join(outdir, name));
    const hidden = code.replace(/\bimport\(("\.\/main-\w+\.js")\)/g, "import(String($1))");
    Deno.writeTextFileSync(join(outdir, name), hidden);
  }
}

/** Calls `use` with a temporary folder that holds the bundle, and the sorted names of its files. */
export async function withBundle<T>(use: (dir: string, names: string[]) => T): Promise<Awaited<T>> {
  const scratch = Deno.makeTempDirSync({ prefix: "ptc-build-" });
  // A compiled binary records the folder's name.
  const dir = join(scratch, "ptc");
  try {
    await bundle(dir);
    return await use(dir, [...Deno.readDirSync(dir)].map(({ name }) => name).sort());
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}
