/** Writes every generated file. With `--check` it writes nothing, and fails if one is stale. */

import { envelopeSchema } from "../schemas/envelope.ts";
import { hostSchema } from "../schemas/host.ts";
import { manifestSchema } from "../schemas/manifest.ts";
import { projectSchema } from "../schemas/project.ts";
import { COMMANDS } from "../lib/cli/commands.ts";
import { catalogEntries } from "../lib/config/diagnostics.ts";
import { limitRows, manifestLimitRows } from "../lib/config/limits.ts";
import { functionReference } from "../lib/lisp/reference.ts";
import { diagnosticsPage, limitsPage } from "./generate/catalog_pages.ts";
import { cliPage } from "./generate/cli_page.ts";
import { examplesModule, pagesModule } from "./generate/embedded.ts";
import { jsonSchema } from "./generate/json_schema.ts";
import { modelsPage } from "./generate/model_routes.ts";

/** Each path, from the project's root, with the function that gives its content. */
const GENERATED: Readonly<Record<string, () => string | Promise<string>>> = {
  "schemas/ptc-host-config.schema.json": () =>
    jsonSchema("ptc host document", hostSchema(limitRows())),
  "schemas/ptc-application-manifest.schema.json": () =>
    jsonSchema("ptc application manifest", manifestSchema(manifestLimitRows)),
  "schemas/ptc-project-config.schema.json": () => jsonSchema("ptc project file", projectSchema()),
  "schemas/ptc-command-envelope-v4.schema.json": () => {
    const commands = Object.keys(COMMANDS).filter((name) => "envelope" in COMMANDS[name].options);
    return jsonSchema("ptc command envelope", envelopeSchema(catalogEntries(), commands));
  },
  "docs/cli.md": cliPage,
  "docs/functions.md": functionReference,
  "docs/limits.md": limitsPage,
  "docs/diagnostics.md": diagnosticsPage,
  "docs/models.md": modelsPage,
  // Last, so that they list the pages written above.
  "lib/cli/embedded/pages.ts": pagesModule,
  "lib/cli/embedded/examples.ts": examplesModule,
};

/** Markdown goes through the formatter, so that `deno fmt` leaves it alone. */
async function formatted(path: string, content: string): Promise<string> {
  if (!path.endsWith(".md")) return content;
  const formatter = new Deno.Command(Deno.execPath(), {
    args: ["fmt", "--ext", "md", "-"],
    cwd: new URL("..", import.meta.url),
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const [output] = await Promise.all([
    formatter.output(),
    new Blob([content]).stream().pipeTo(formatter.stdin),
  ]);
  if (!output.success) throw new Error(`deno fmt failed on ${path}`);
  return new TextDecoder().decode(output.stdout);
}

for (const [path, generate] of Object.entries(GENERATED)) {
  const url = new URL(`../${path}`, import.meta.url);
  const content = await formatted(path, await generate());
  if (content === await Deno.readTextFile(url).catch(() => null)) continue;
  if (Deno.args.includes("--check")) {
    console.error(`${path} is stale; run \`deno run -A scripts/generate.ts\``);
    Deno.exitCode = 1;
  } else {
    await Deno.writeTextFile(url, content);
    console.log(`wrote ${path}`);
  }
}
