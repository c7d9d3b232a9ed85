/** The table of routes in docs/models.md, found by putting each row's example through preflight. */

import { PtcError } from "../../lib/config/diagnostic.ts";
import type { LlmInstallation, LlmSelection } from "../../lib/config/plan.ts";
import { resolveTarget } from "../../providers/llm/address.ts";
import { cachingOf, checkContract } from "../../providers/llm/contract.ts";
import { type Route, ROUTES } from "../../providers/llm/routes.ts";

const PAGE = new URL("../../docs/models.md", import.meta.url);

const MAX_TOKENS = 4096;

const COLUMNS: Readonly<Record<string, Partial<LlmInstallation>>> = {
  temperature: { params: { temperature: 0.5 } },
  top_p: { params: { top_p: 0.5 } },
  seed: { params: { seed: 1 } },
  penalties: { params: { presence_penalty: 0.5, frequency_penalty: 0.5 } },
  reasoning_effort: { params: { reasoning_effort: "low" } },
  json_schema: { structured_output_mode: "json_schema" },
  json_object: { structured_output_mode: "json_object" },
};

const selector = ({ name, example }: Route) =>
  `${name}:${name === "openai-compat" ? "BASE_URL|" : ""}${example}`;

function installationOf(route: Route, changes: Partial<LlmInstallation> = {}): LlmInstallation {
  return {
    model: selector(route),
    base_url: "https://example.invalid",
    params: {},
    structured_output_mode: "unsupported",
    ...changes,
  } as LlmInstallation;
}

async function admits(route: Route, changes: Partial<LlmInstallation>): Promise<boolean> {
  const installation = installationOf(route, changes);
  const selection = { installation, config: { max_tokens: MAX_TOKENS } } as LlmSelection;
  try {
    await checkContract(selection, resolveTarget(installation), MAX_TOKENS);
    return true;
  } catch (error) {
    if (error instanceof PtcError) return false;
    throw error;
  }
}

/** The page with its table of routes brought up to date. */
export async function modelsPage(): Promise<string> {
  const head = ["Selector", "Default address", ...Object.keys(COLUMNS), "cache"];
  const rows = [head, head.map(() => "---")];
  for (const route of ROUTES) {
    const cells = await Promise.all(
      Object.values(COLUMNS).map((changes) => admits(route, changes)),
    );
    rows.push([
      `\`${selector(route).replace("|", "\\|")}\``,
      route.origin ? `\`${route.origin}${route.path}\`` : "none",
      ...cells.map((admitted) => admitted ? "yes" : "no"),
      cachingOf(resolveTarget(installationOf(route))),
    ]);
  }
  const table = rows.map((row) => `| ${row.join(" | ")} |\n`).join("");
  return Deno.readTextFileSync(PAGE).replace(
    /(?<=<!-- deno-fmt-ignore -->\n)(\|.*\n)*/,
    () => table,
  );
}
