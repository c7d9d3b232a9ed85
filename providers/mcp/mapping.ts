/** Joins the host's tool mappings with a server's catalog. */

import type { McpSelection, ToolMapping } from "../../lib/config/plan.ts";
import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  nearest,
  sha256Hex,
  stringifyJson,
} from "../../lib/json/mod.ts";
import type { CapabilityDescription } from "../../lib/kernel/provider_port.ts";
import { pinOf } from "./catalog.ts";
import { McpFailure } from "./failure.ts";
import { type Mirrors, mirrorsOf } from "./mirrored.ts";
import { malformed, MODERN } from "./protocol.ts";
import { printable } from "./result.ts";
import type { Session } from "./session.ts";

/** A mapped tool, as the server defines it. */
export interface Tool extends Omit<ToolMapping, "description"> {
  readonly upstream: string;
  readonly description: string | null;
  readonly inputSchema: JsonObject;
  readonly outputSchema: JsonObject | null;
  /** Null unless calls travel over HTTP in the revision that repeats arguments in headers. */
  readonly mirrors: Mirrors | null;
}

const MAX_DESCRIPTION_BYTES = 4096;

/** Every mapped tool, selected or not. Throws when one is missing or no longer matches its pin. */
export async function mapTools({ installation }: McpSelection, session: Session): Promise<Tool[]> {
  const mirrored = installation.transport.type !== "stdio" && session.revision === MODERN;
  const tools: Tool[] = [];
  for (const [upstream, mapping] of Object.entries(installation.tools)) {
    const definition = session.tools.get(upstream);
    if (!definition) throw missing(upstream, mapping, [...session.tools.keys()]);
    if (mapping.pin !== undefined && mapping.pin !== await pinOf(definition)) {
      throw new McpFailure(
        "changed",
        `The definition of the tool mapped as ${mapping.as} differs from its pin. ` +
          "`ptc host pin` shows the new one.",
      );
    }
    const { inputSchema, outputSchema = null, description } = definition;
    if (!isJsonObject(inputSchema) || !(outputSchema === null || isJsonObject(outputSchema))) {
      throw malformed(`gives the tool mapped as ${mapping.as} a schema that is no object`);
    }
    tools.push({
      ...mapping,
      upstream,
      description: mapping.description ??
        (typeof description === "string" ? printable(description, MAX_DESCRIPTION_BYTES) : null),
      inputSchema,
      outputSchema,
      mirrors: mirrored ? mirrorsOf(inputSchema) : null,
    });
  }
  return tools.sort((a, b) => a.as < b.as ? -1 : 1);
}

function missing(upstream: string, mapping: ToolMapping, names: string[]): McpFailure {
  const near = nearest(upstream, names);
  return new McpFailure(
    "tool_missing",
    `The server does not list the tool mapped as ${mapping.as}. ` +
      (near && /^[\w./-]+$/.test(near) ? `Did you mean ${near}? ` : "") +
      "Spell its key under tools as the server does; --verbose lists the server's names.",
    { serverText: `Tools: ${names.join(", ")}` },
  );
}

/** The tool as the kernel sees it. */
export function describeTool(tool: Tool, { config }: McpSelection): CapabilityDescription {
  return {
    name: tool.as,
    description: tool.description,
    effect: tool.effect,
    modelVisible: config.model_visible.includes(tool.as),
    inputSchema: stringifyJson(tool.inputSchema),
    outputSchema: tool.outputSchema && stringifyJson(tool.outputSchema),
  };
}

/** What a trace may say of the server, as JSON text: hashes stand for all that the server wrote. */
export async function publicFacts(
  { installation, config }: McpSelection,
  session: Session,
  selected: readonly Tool[],
): Promise<string> {
  const hash = async (value: Json) => {
    if (value === null) return null;
    return await sha256Hex(typeof value === "string" ? value : canonicalJson(value));
  };
  const tools = await Promise.all(selected.map(async (tool) => ({
    name: tool.as,
    effect: tool.effect,
    error_feedback: tool.error_feedback,
    model_visible: config.model_visible.includes(tool.as),
    upstream_name_hash: await hash(tool.upstream),
    description_hash: await hash(tool.description),
    input_schema_hash: await hash(tool.inputSchema),
    output_schema_hash: await hash(tool.outputSchema),
    http_headers_hash: await hash(tool.mirrors?.size ? [...tool.mirrors.keys()].sort() : null),
  })));
  const { executableSha256, launcherSha256 } = session;
  return canonicalJson({
    protocol: `mcp-${session.revision}`,
    transport: installation.transport.type,
    server_info_hash: await hash(session.serverInfo),
    ...executableSha256 === null ? {} : {
      launcher_protocol_version: 1,
      launcher_sha256: launcherSha256,
      server_executable_sha256: executableSha256,
    },
    tools,
  });
}
