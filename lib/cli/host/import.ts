/** `ptc host import`: an editor's server list as a host document. */

import type { SurveyedTool } from "../../../providers/mcp/survey.ts";
import { UPSTREAM_NAME } from "../../../schemas/mcp.ts";
import { hostFromText } from "../../config/host.ts";
import { type Binding, Bindings, freshName } from "../../config/import/bindings.ts";
import { readServerList, type ServerList, Unconvertible } from "../../config/import/list.ts";
import { isPlainUrl, repeats } from "../../config/secrets.ts";
import { type Conversion, transportOf } from "../../config/import/transport.ts";
import { PtcError } from "../../config/mod.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/mod.ts";
import type { Invocation } from "../invocation.ts";
import { printLine, printNotice } from "../terminal.ts";
import { surveyServer } from "./servers.ts";

const MAX_SERVERS = 128;
const MAX_MAPPED_TOOLS = 128;
const MAX_CATALOG_TOOLS = 4096;
/** An installation needs a tool in order to load, and only its server knows the names. */
const PLACEHOLDER = "REPLACE_WITH_A_TOOL_NAME";
/** Stands for a URL's path and query, where they may be secret: nothing can be bound there. */
const PATH_PLACEHOLDER = "REPLACE_WITH_THE_PATH";

interface Imported {
  readonly alias: string;
  readonly installation: JsonObject;
  readonly bindings: readonly Binding[];
}

export async function execute({ args }: Invocation): Promise<void> {
  const list = readServerList(args.operands[0]);
  if (Object.keys(list.servers).length > MAX_SERVERS) {
    throw new PtcError("host_invalid", {
      message: `the file lists more than ${MAX_SERVERS} servers, the most that a host installs`,
      file: args.operands[0],
      remedy: "Import a copy that lists only those you need.",
    });
  }
  const imported: Imported[] = [];
  const copies = args.has("copy-values");
  for (const [name, entry] of Object.entries(list.servers)) {
    const notes: string[] = [];
    const note = (text: string) => notes.push(`note: ${name}: ${text}`);
    try {
      let server = convert(name, entry, list, imported, { copies, note });
      hostFromText(documentOf([...imported, server]));
      if (args.has("connect")) {
        server = withTools(server, await listTools(server, args.get("env-file")), note);
        hostFromText(documentOf([...imported, server]));
      }
      imported.push(copies ? server : withoutPath(server, note));
      for (const { declaration, advice } of server.bindings) {
        if (advice && "env" in declaration) note(`Set ${declaration.env} to ${advice}.`);
      }
      notes.forEach(printNotice);
    } catch (error) {
      printNotice(`skipped: ${name}: ${reasonFor(error, args.has("verbose"))}`);
    }
  }
  if (!imported.length) {
    throw new PtcError("host_invalid", {
      message: "no entry of the server list could be converted",
      file: args.operands[0],
      remedy: "Each entry's reason is above.",
    });
  }
  if (!args.has("connect")) {
    printNotice(
      `note: No server was started. Replace each ${PLACEHOLDER}, or import with --connect.`,
    );
  }
  printLine(documentOf(imported));
}

function convert(
  name: string,
  entry: Json,
  list: ServerList,
  earlier: readonly Imported[],
  options: Pick<Conversion, "copies" | "note">,
): Imported {
  if (!isJsonObject(entry)) throw new Unconvertible("It is not an object.");
  const alias = freshName(name, earlier.map(({ alias }) => alias));
  const bindings = new Bindings(alias, list, earlier.flatMap(({ bindings }) => bindings));
  const installation = {
    source: "mcp",
    installation_revision: "v1",
    transport: transportOf(entry, { bindings, workspace: list.workspace, ...options }),
    tools: { [PLACEHOLDER]: { as: `${alias}.tool`, effect: "write" } },
  };
  return { alias, installation, bindings: bindings.made };
}

function withoutPath(server: Imported, note: (text: string) => void): Imported {
  const given = server.installation.transport as JsonObject;
  if (typeof given.endpoint !== "string" || isPlainUrl(given.endpoint)) return server;
  // A query that goes unmentioned would be lost, and it may be what makes the server read-only.
  const parts = given.endpoint.includes("?") ? "path and query" : "path";
  note(
    `Its URL's ${parts} may be secret. Replace ${PATH_PLACEHOLDER}, or import with --copy-values.`,
  );
  const transport = { ...given, endpoint: new URL(`/${PATH_PLACEHOLDER}`, given.endpoint).href };
  return { ...server, installation: { ...server.installation, transport } };
}

/** Starts the server with the secrets that the list has, which stay in memory. */
function listTools(server: Imported, envFile: string | undefined): Promise<SurveyedTool[]> {
  const bindings = server.bindings.map((binding) =>
    binding.value ? { ...binding, declaration: { literal: binding.value } } : binding
  );
  const ceilings = { max_catalog_tools: MAX_CATALOG_TOOLS, timeout_ms: 30_000 };
  const installation = { ...server.installation, ceilings };
  const host = hostFromText(documentOf([{ ...server, bindings, installation }]));
  return surveyServer(
    { host, envFile: envFile ? { path: envFile, within: null } : null },
    server.alias,
  );
}

function withTools(
  server: Imported,
  listed: SurveyedTool[],
  note: (text: string) => void,
): Imported {
  const secrets = server.bindings.flatMap(({ value }) => value ?? []);
  const usable = listed.filter(({ name }) => UPSTREAM_NAME.test(name) && !repeats(name, secrets));
  const mapped = usable.slice(0, MAX_MAPPED_TOOLS);
  if (!mapped.length) throw new Unconvertible("The server lists no tool.");
  if (mapped.length < listed.length) {
    note(
      `${mapped.length} of its ${listed.length} tools are mapped: an installation takes ${MAX_MAPPED_TOOLS}, with plain names.`,
    );
  }
  const names: string[] = [];
  const tools = Object.fromEntries(mapped.map(({ name, pin, readOnly }) => {
    const as = freshName(`${server.alias}.${name}`, names);
    names.push(as);
    return [name, { as, effect: readOnly ? "read" : "write", model_visible: true, pin }];
  }));
  const ceilings = { max_catalog_tools: Math.min(listed.length * 2, MAX_CATALOG_TOOLS) };
  const large = ceilings.max_catalog_tools > MAX_MAPPED_TOOLS;
  return { ...server, installation: { ...server.installation, tools, ...large && { ceilings } } };
}

function documentOf(servers: readonly Imported[]): string {
  const bindings = servers.flatMap(({ bindings }) => bindings);
  const credentials = Object.fromEntries(
    bindings.map(({ name, declaration }) => [name, declaration]),
  );
  const install = Object.fromEntries(
    servers.map(({ alias, installation }) => [alias, installation]),
  );
  return JSON.stringify({ ...bindings.length > 0 && { credentials }, install }, null, 2);
}

function reasonFor(error: unknown, verbose: boolean): string {
  if (error instanceof Unconvertible) return error.message;
  if (!(error instanceof PtcError)) throw error;
  const { code, message, terminal: { detail, remedy, verbose: said } } = error.diagnostic;
  const reason = [`${code}: ${message}.`, detail, remedy].filter(Boolean).join(" ");
  return verbose && said ? `${reason}\n${said.replace(/^/gm, "  | ")}` : reason;
}
