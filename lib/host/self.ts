/** Where this program's other entry points are. Everything that differs between builds is here. */

import metadata from "../../package.json" with { type: "json" };

/** Defined by the bundler, which writes every entry point into one folder. */
declare const PTC_BUNDLED: true | undefined;

/** The source of each entry point, from the project's root. */
export const ENTRIES = {
  main: "main.ts",
  kernel_worker: "lib/host/kernel_worker.ts",
  provider_worker: "lib/host/provider_worker.ts",
  launcher: "providers/mcp/launcher.ts",
} as const;

/** As the first argument, it makes `ptc` the stdio launcher. */
export const LAUNCHER_WORD = "--stdio-launcher";

export const VERSION: string = metadata.version;

export function entryUrl(name: keyof typeof ENTRIES): URL {
  const path = typeof PTC_BUNDLED === "undefined" ? `../../${ENTRIES[name]}` : `./${name}.js`;
  return new URL(path, import.meta.url);
}

/** The words that start our stdio launcher. */
export function selfCommand(): string[] {
  // A compiled binary runs nothing but its own `main.ts`, which passes the rest on.
  if (Deno.build.standalone) return [Deno.execPath(), LAUNCHER_WORD];
  const flags = ["--no-config", "--no-lock", "--no-prompt", "--allow-run", "--allow-env"];
  return [Deno.execPath(), "run", ...flags, entryUrl("launcher").href];
}
