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
        splitting: name === "provider_worker",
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
}
