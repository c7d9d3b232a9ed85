/** Applies a selection's `config`, which may only ask for less than is installed. */

import { nearest } from "../json/mod.ts";
import type { Installation, McpInstallation } from "./installation.ts";
import type { Limits } from "./limits.ts";
import type { McpSelection, Selection } from "./plan.ts";

type Refuse = (key: string, message: string, remedy: string) => Error;
type Reader = ReturnType<typeof reader>;

/** What is in force for an installation, given the `requested` config. */
export function narrow(
  installation: Installation,
  requested: Readonly<Record<string, unknown>>,
  limits: Limits,
  refuse: Refuse,
): Selection["config"] {
  const read = reader(requested, refuse);
  const config = configOf(installation, read, limits);
  read.refuseOtherKeys();
  return config;
}

function configOf(installation: Installation, read: Reader, limits: Limits): Selection["config"] {
  switch (installation.source) {
    case "llm": {
      const { ceilings, params } = installation;
      return {
        default: read.flag("default", false),
        max_calls: read.atMost("max_calls", ceilings.max_calls),
        max_request_bytes: read.atMost("max_request_bytes", ceilings.max_request_bytes),
        max_response_bytes: read.atMost("max_response_bytes", ceilings.max_response_bytes),
        request_timeout_ms: Math.min(ceilings.request_timeout_ms, limits.llm_request_timeout_ms),
        max_tokens: Math.min(params.max_tokens ?? Infinity, limits.llm_request_output_tokens),
      };
    }
    case "llm_replay":
      return {
        default: read.flag("default", false),
        max_calls: read.atMost("max_calls", installation.ceilings.max_calls),
        max_entries: read.atMost("max_entries", installation.ceilings.max_entries),
        max_result_bytes: read.atMost("max_result_bytes", installation.ceilings.max_result_bytes),
      };
    case "mcp":
      return serverConfig(installation, read, limits);
    default:
      return {
        expose: installation.source === "ptc_inspection_snapshot" || read.flag("expose", true),
        max_result_bytes: read.atMost(
          "max_result_bytes",
          installation.ceilings.max_result_bytes,
          158,
        ),
        trace: null,
      };
  }
}

function serverConfig(
  server: McpInstallation,
  read: Reader,
  limits: Limits,
): McpSelection["config"] {
  const tools = Object.values(server.tools);
  const installed = tools.map((tool) => tool.as).sort();
  const listed = read.subset("allow", installed, "installed under that public name");
  if (listed?.length === 0) {
    throw read.refuse("allow", "config.allow is empty", "List a tool, or drop the provider.");
  }
  const allow = listed ?? installed;
  const visible = tools.filter((tool) => tool.model_visible && allow.includes(tool.as))
    .map((tool) => tool.as).sort();
  const timeout = read.atMost("timeout_ms", server.ceilings.timeout_ms);
  if (read.has("timeout_ms") && timeout > limits.evaluation_timeout_ms) {
    throw read.refuse(
      "timeout_ms",
      `config.timeout_ms is above limits.evaluation_timeout_ms (${limits.evaluation_timeout_ms})`,
      "Lower it, or raise that limit in the manifest.",
    );
  }
  const config = {
    allow,
    model_visible: read.subset(
      "model_visible",
      visible,
      "both allowed and model_visible in the host document",
    ) ?? visible,
    timeout_ms: Math.min(timeout, limits.evaluation_timeout_ms),
    max_result_bytes: read.atMost("max_result_bytes", server.ceilings.max_result_bytes),
  };
  // First, so that a misspelt `allow` is reported as that.
  read.refuseOtherKeys();
  if (!listed && tools.some((tool) => tool.effect === "write")) {
    throw read.refuse(
      "allow",
      "the installation has a write tool, so config.allow is required",
      `Add "config": {"allow": [...]} with the tools that it needs, from ${sample(installed)}.`,
    );
  }
  return config;
}

function sample(names: readonly string[]): string {
  return names.slice(0, 12).join(", ") + (names.length > 12 ? ", ..." : "");
}

/** Reads keys of a config, and remembers which ones exist. */
function reader(requested: Readonly<Record<string, unknown>>, refuse: Refuse) {
  const known = new Set<string>();
  const take = (key: string): unknown => (known.add(key), requested[key]);
  const mistyped = (key: string, type: string) =>
    refuse(key, `config.${key} must be ${type}`, "Correct it, or leave it out.");
  return {
    refuse,
    has: (key: string): boolean => key in requested,
    flag(key: string, preset: boolean): boolean {
      const value = take(key);
      if (value === undefined || typeof value === "boolean") return value ?? preset;
      throw mistyped(key, "true or false");
    },
    atMost(key: string, ceiling: number, floor = 1): number {
      const value = take(key);
      if (value === undefined) return ceiling;
      if (typeof value !== "number" || !Number.isInteger(value) || value < floor) {
        throw mistyped(key, `an integer of at least ${floor}`);
      }
      if (value <= ceiling) return value;
      const remedy = `Lower it, or raise the installation's ceilings.${key} in the host document.`;
      throw refuse(key, `config.${key} is above the installed ceiling of ${ceiling}`, remedy);
    },
    subset(key: string, names: readonly string[], condition: string): string[] | undefined {
      const value = take(key);
      if (value === undefined) return undefined;
      if (!Array.isArray(value) || new Set(value).size < value.length) {
        throw mistyped(key, "a list of distinct tool names");
      }
      if (value.every((name) => names.includes(name))) return value.toSorted();
      const remedy = names.length
        ? `Choose from ${sample(names)}.`
        : "No tool is; change the host document.";
      throw refuse(key, `config.${key} names a tool that is not ${condition}`, remedy);
    },
    refuseOtherKeys(): void {
      const key = Object.keys(requested).find((key) => !known.has(key));
      if (key === undefined) return;
      const near = nearest(key, known);
      const remedy = near
        ? `Did you mean "${near}"?`
        : `Its keys are ${[...known].join(", ")}; all else belongs to the host.`;
      throw refuse(key, "config has an unknown key", remedy);
    },
  };
}
