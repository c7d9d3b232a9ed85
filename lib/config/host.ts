/** Loads a host document. Nothing that it names is read, resolved or contacted. */

import { type HostDocument, hostSchema } from "../../schemas/host.ts";
import { NAME } from "../../schemas/parts.ts";
import { isJsonObject, type JsonObject } from "../json/mod.ts";
import { providerSubject, PtcError } from "./diagnostic.ts";
import type { DiagnosticCode } from "./diagnostics.ts";
import {
  decode,
  type Document,
  type DocumentText,
  faultAt,
  fileFault,
  type Kind,
  MAX_DOCUMENT_BYTES,
  parseDocument,
  position,
  readDocument,
} from "./document.ts";
import { endpointFault } from "./endpoint.ts";
import { decodeText, FileError, readStdin } from "./files.ts";
import { budgetFaults, type Fault, installationFaults } from "./host_rules.ts";
import type { Host, Installation } from "./installation.ts";
import { installedLimits, limitRows, type Limits } from "./limits.ts";
import type { FileReference } from "./plan.ts";

const HOST: Kind = {
  noun: "the host document",
  source: { kind: "host", name: "ptc-host.json" },
  codes: {
    missing: "host_unavailable",
    unreadable: "host_unavailable",
    tooLarge: "host_invalid",
    syntax: "host_invalid",
    duplicate: "host_schema_invalid",
  },
};

/** Loads the host document at `file`, or at `reference` if a project file confines it. */
export function loadHost(
  file: string,
  reference: FileReference = { path: file, within: null },
): Host {
  return decodeHost(readDocument(HOST, reference, file));
}

/** Loads a host document from standard input, for a command that follows none of its paths. */
export async function loadPipedHost(): Promise<Host> {
  const text = await readStdin(MAX_DOCUMENT_BYTES).then(decodeText).catch((error) => {
    throw error instanceof FileError ? fileFault(HOST, "stdin", error) : error;
  });
  return hostFromText(text);
}

/** Loads a host document that has no file. Its relative paths start at the working folder. */
export function hostFromText(text: string): Host {
  return decodeHost({ kind: HOST, file: "stdin", dir: Deno.cwd(), text });
}

function decodeHost(text: DocumentText): Host {
  const schema = hostSchema(limitRows());
  const document = parseDocument(text, () => schema);
  checkRevisionsAndEndpoints(document);
  const decoded = decode(document, schema, (violations) => {
    const structural = violations.find(({ path }) => path[0] !== "limits" || path.length === 1);
    return structural
      ? ["host_schema_invalid", structural]
      : ["installed_limit_invalid", violations[0]];
  });
  const limits = installedLimits(decoded.limits);
  const host: Host = {
    file: document.file,
    dir: document.dir,
    credentials: new Map(Object.entries(decoded.credentials ?? {})),
    install: new Map(
      Object.keys(decoded.install).sort().map((
        alias,
      ) => [alias, complete(decoded.install[alias], limits)]),
    ),
    limits,
    stdioLauncher: decoded.runtime?.stdio_launcher ?? null,
  };
  const refuseAny = (code: DiagnosticCode, faults: (one: Installation) => Iterable<Fault>) => {
    for (const [alias, installation] of host.install) {
      for (const [path, expected, remedy] of faults(installation)) {
        const parts = faultAt(document, schema, ["install", alias, ...path], expected);
        throw new PtcError(code, { ...parts, remedy });
      }
    }
  };
  refuseAny(
    "installed_limit_invalid",
    (one) => one.source === "llm" ? budgetFaults(one, limits) : [],
  );
  refuseAny("host_invalid", (one) => installationFaults(one, host));
  return host;
}

/** These two checks come before the schema's, and are the only ones that name an alias. */
function checkRevisionsAndEndpoints(document: Document): void {
  const install = isJsonObject(document.value) ? document.value.install : null;
  const entries = Object.entries(isJsonObject(install) ? install : {})
    .filter((entry): entry is [string, JsonObject] =>
      NAME.test(entry[0]) && isJsonObject(entry[1])
    );
  const refuse = (code: DiagnosticCode, alias: string, ...path: string[]) =>
    new PtcError(code, {
      subject: providerSubject({ alias }, "declaration"),
      ...position(document, ["install", alias, ...path]),
    });
  for (const [alias, { installation_revision }] of entries) {
    if (installation_revision === undefined) throw refuse("installation_revision_missing", alias);
  }
  for (const [alias, { source, transport }] of entries) {
    if (source !== "mcp" || !isJsonObject(transport)) continue;
    const { type, endpoint, auth, oauth, allow_insecure_loopback: allowInsecure = false } =
      transport;
    if (type !== "streamable_http" || typeof endpoint !== "string") continue;
    if (typeof allowInsecure !== "boolean") continue;
    const hasCredentials = isJsonObject(oauth) || (Array.isArray(auth) && auth.length > 0);
    const code = endpointFault(endpoint, { allowInsecure, hasCredentials });
    if (code) throw refuse(code, alias, "transport", "endpoint");
  }
}

/** Fills in the defaults that depend on other values. */
function complete(declared: HostDocument["install"][string], limits: Limits): Installation {
  switch (declared.source) {
    case "llm_replay":
      return declared;
    case "llm": {
      const request_timeout_ms = declared.ceilings.request_timeout_ms ??
        Math.min(120_000, limits.llm_request_timeout_ms);
      return { ...declared, ceilings: { ...declared.ceilings, request_timeout_ms } };
    }
    case "mcp": {
      const { transport } = declared;
      if (transport.type === "stdio") return { ...declared, transport };
      const { oauth, ...http } = transport;
      if (!oauth) return { ...declared, transport: http };
      return { ...declared, transport: { ...http, oauth: { resource: http.endpoint, ...oauth } } };
    }
    default:
      return {
        ...declared,
        data_class: declared.source === "ptc_trace_snapshot" ? "normal" : "private_inspection",
        accepts_data: ["normal", "private_inspection"],
      };
  }
}
