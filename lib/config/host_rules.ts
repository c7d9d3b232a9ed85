/** The rules of a host document that its schema cannot state. */

import { type JsonPath, member } from "../json/mod.ts";
import { plainUrl } from "./endpoint.ts";
import type {
  Host,
  HttpTransport,
  Installation,
  LlmInstallation,
  McpInstallation,
  OAuthDeclaration,
  StdioTransport,
} from "./installation.ts";
import type { Limits } from "./limits.ts";

/** A value, by its path within an installation; what is wrong with it; and the remedy. */
export type Fault = readonly [path: JsonPath, expected: string, remedy: string];
type Faults = Generator<Fault>;

export const RESERVED_VARIABLES = ["HOME", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
export const RESERVED_HEADER =
  /^(accept|authorization|connection|content-(encoding|length|type)|host|keep-alive|last-event-id|proxy-(authorization|connection)|te|trailer|transfer-encoding|upgrade|mcp-.*)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const SCOPE = /^[\x21\x23-\x5b\x5d-\x7e]+$/;

/** What a live model lacks for the budgets that the host turns on. */
export function* budgetFaults(model: LlmInstallation, limits: Limits): Faults {
  const { tokens, cost_currency } = model.usage_guarantees;
  for (const name of ["llm_total_tokens", "llm_cost_microusd"] as const) {
    if (limits[name] === null) continue;
    const lack = (key: string, value: string, also = ""): Fault => [
      [key],
      `must be ${value} for limits.${name} to be enforced`,
      `Declare it${also} on every live model, or remove the limit.`,
    ];
    const tariff = '{"currency": "USD", "id": ...}';
    if (name === "llm_total_tokens") {
      if (!tokens) yield lack("usage_guarantees", '{"tokens": true, ...}');
    } else if (!tokens || cost_currency === null) {
      const also = model.reservation_tariff ? "" : ` and "reservation_tariff": ${tariff}`;
      yield lack("usage_guarantees", '{"tokens": true, "cost_currency": "USD"}', also);
    } else if (!model.reservation_tariff) {
      yield lack("reservation_tariff", tariff);
    }
  }
}

/** Every other fault of one installation. */
export function* installationFaults(installation: Installation, host: Host): Faults {
  if (installation.source === "mcp") yield* serverFaults(installation, host);
  if (installation.source !== "llm") return;
  yield* undeclared(["credential"], installation.credential, host);
  const ceiling = host.limits.llm_request_timeout_ms;
  if (installation.ceilings.request_timeout_ms > ceiling) {
    yield [
      ["ceilings", "request_timeout_ms"],
      `must be at most limits.llm_request_timeout_ms, which is ${ceiling}`,
      "Lower it, or raise that limit.",
    ];
  }
}

function* undeclared(path: JsonPath, name: string | undefined, host: Host): Faults {
  if (name === undefined || host.credentials.has(name)) return;
  yield [path, "names a credential that is not declared", 'Declare it under "credentials".'];
}

function* serverFaults(server: McpInstallation, host: Host): Faults {
  const { transport, tools, snapshot_identity: identity } = server;
  yield* transport.type === "stdio" ? stdioFaults(transport, host) : httpFaults(transport, host);
  const names = new Set<string>();
  for (const [upstream, tool] of Object.entries(tools)) {
    if (names.has(tool.as)) {
      yield [["tools", upstream, "as"], "repeats a public name", "Give each tool its own."];
    }
    names.add(tool.as);
  }
  if (identity && member(tools, identity.tool)?.effect !== "read") {
    yield [
      ["snapshot_identity", "tool"],
      "must name a mapped read tool",
      'Use its key under "tools", not its public name.',
    ];
  }
}

function* stdioFaults(stdio: StdioTransport, host: Host): Faults {
  for (const key of ["command", "cwd", "args"] as const) {
    if (String(stdio[key]).includes("\0")) {
      yield [["transport", key], "holds a NUL character", "Remove it."];
    }
  }
  for (const [variable, { binding }] of Object.entries(stdio.env)) {
    const path = ["transport", "env", variable];
    if (RESERVED_VARIABLES.includes(variable)) {
      yield [
        path,
        "is a reserved variable",
        `Choose a name other than ${RESERVED_VARIABLES.join(", ")}.`,
      ];
    }
    yield* undeclared([...path, "binding"], binding, host);
  }
}

function* httpFaults(http: HttpTransport, host: Host): Faults {
  for (const [index, auth] of http.auth.entries()) {
    const path = ["transport", "auth", index];
    yield* undeclared([...path, "binding"], auth.binding, host);
    if (auth.scheme !== "api_key") continue;
    if (!HEADER_NAME.test(auth.header)) {
      yield [
        [...path, "header"],
        "is not a header name",
        "Write the name alone, with no colon or space.",
      ];
    } else if (RESERVED_HEADER.test(auth.header)) {
      yield [
        [...path, "header"],
        "is a header reserved for the protocol",
        "Choose another header, or use the bearer or basic scheme.",
      ];
    }
  }
  if (!http.oauth) return;
  for (const [path, ...rest] of oauthFaults(http.oauth, http.endpoint, host)) {
    yield [["transport", "oauth", ...path], ...rest];
  }
}

function httpsUrl(text: string): URL | null {
  return text.startsWith("https:") ? plainUrl(text) : null;
}

function* oauthFaults(oauth: OAuthDeclaration, endpoint: string, host: Host): Faults {
  const { client } = oauth;
  const https = "Write an https URL with no user name or fragment.";
  if (!httpsUrl(oauth.issuer) || oauth.issuer.includes("?")) {
    yield [["issuer"], "must be an https URL without a query", https];
  }
  if (httpsUrl(oauth.resource)?.href !== httpsUrl(endpoint)?.href) {
    yield [
      ["resource"],
      "must be the transport's endpoint",
      "Leave it out: the endpoint is its default.",
    ];
  }
  if (!oauth.scope_ceiling.every((scope) => SCOPE.test(scope))) {
    yield [
      ["scope_ceiling"],
      "holds a malformed scope",
      "Write one scope per item, in ASCII without spaces or quotes.",
    ];
  }
  if (!oauth.default_scopes.every((scope) => oauth.scope_ceiling.includes(scope))) {
    yield [
      ["default_scopes"],
      "goes beyond scope_ceiling",
      "Add the scope there, or remove it here.",
    ];
  }
  for (const [key, origins] of Object.entries(oauth.network)) {
    if (origins.every((origin) => /^https:\/\/[^/?]+\/?$/.test(origin) && httpsUrl(origin))) {
      continue;
    }
    yield [
      ["network", key],
      "must hold only https origins",
      "Write https://HOST or https://HOST:PORT.",
    ];
  }
  const document = client.registration === "client_id_metadata_document";
  if (document && (httpsUrl(client.client_id)?.pathname ?? "/") === "/") {
    yield [
      ["client", "client_id"],
      "must be the URL, with a path, of the client's metadata",
      https,
    ];
  }
  if (client.redirect_uris?.some((uri) => !httpsUrl(uri))) {
    yield [
      ["client", "redirect_uris"],
      "must hold only https URLs",
      "For a callback on this machine, use loopback_redirect.",
    ];
  }
  const path = client.loopback_redirect?.path;
  if (path !== undefined && URL.parse(path, "http://127.0.0.1")?.pathname !== path) {
    yield [
      ["client", "loopback_redirect", "path"],
      "must be a plain absolute path",
      'Write a path such as "/callback".',
    ];
  }
  yield* undeclared(["client", "client_secret_binding"], client.client_secret_binding, host);
}
