/** Where this program's other entry points are. Everything that differs between builds is here. */

import metadata from "../../package.json" with { type: "json" };

/** Defined by the bundler, which writes every entry point into one folder. */
declare const PTC_BUNDLED: true | undefined;

/** The source of each entry point, from the project's root. */
export const ENTRIES = {
  main: "main.ts",
  kernel_worker: "lib/host/workers/kernel_worker.ts",
  provider_worker: "lib/host/workers/provider_worker.ts",
  launcher: "providers/mcp/launcher.ts",
} as const;

/** As the first argument, it makes `ptc` the stdio launcher. */
export const LAUNCHER_WORD = "--stdio-launcher";

export const VERSION: string = metadata.version;

export function entryUrl(name: keyof typeof ENTRIES): URL {
  if (typeof PTC_BUNDLED !== "undefined") return new URL(`./${name}.js`, import.meta.url);
  // Deno denies a confined worker its text imports when a link leads to the checkout.
  const url = new URL(`../../${ENTRIES[name]}`, import.meta.url);
  url.pathname = Deno.realPathSync(url).replaceAll("%", "%25");
  return url;
}

/** The Deno that runs this program. A compiled binary runs nothing but its own `main.ts`. */
export function ownDeno(): string | null {
  return Deno.build.standalone ? null : Deno.execPath();
}

/** The file that holds our stdio launcher. */
export function launcherFile(): string | URL {
  return Deno.build.standalone ? Deno.execPath() : entryUrl("launcher");
}

/** The words that start our stdio launcher. */
export function selfCommand(): string[] {
  const deno = ownDeno();
  if (deno === null) return [Deno.execPath(), LAUNCHER_WORD];
  const flags = ["--no-config", "--no-lock", "--no-prompt", "--allow-run", "--allow-env"];
  return [deno, "run", ...flags, entryUrl("launcher").href];
}
