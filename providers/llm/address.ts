/** Where a model installation sends its requests. This module loads no adapter. */

import { PtcError } from "../../lib/config/diagnostic.ts";
import { hasRealHost } from "../../lib/config/endpoint.ts";
import type { LlmInstallation, LlmSelection } from "../../lib/config/plan.ts";
import { isLoopback, netAddress } from "../http.ts";
import { type Route, ROUTES } from "./routes.ts";

export interface Target {
  readonly route: Route;
  /** The model's name at its vendor. */
  readonly model: string;
  /** Without a query or a final slash. */
  readonly baseUrl: string;
  /** The address's query, which every request repeats. */
  readonly query: string;
  /** Whether the selector may be published. */
  readonly isPublic: boolean;
  readonly isClaude: boolean;
}

export const GOOGLE_TOKEN_URL = "https://oauth2.googleapis.com/token";

/** A credential may name its region, and is read only after the network grant is fixed. */
export const BEDROCK_REGIONS = `af-south-1 ap-east-2 ap-northeast-1 ap-northeast-2 ap-northeast-3
  ap-south-1 ap-south-2 ap-southeast-1 ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5
  ap-southeast-6 ap-southeast-7 ca-central-1 ca-west-1 eu-central-1 eu-central-2 eu-north-1
  eu-south-1 eu-south-2 eu-west-1 eu-west-2 eu-west-3 il-central-1 me-central-1 me-south-1
  mx-central-1 sa-east-1 us-east-1 us-east-2 us-gov-east-1 us-gov-west-1 us-west-1 us-west-2`
  .split(/\s+/);

/** The address of Bedrock in one region. */
export const bedrockUrl = (region: string) => `https://bedrock-runtime.${region}.amazonaws.com`;

function splitAt(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

/** Resolves a selector and its `base_url`. Throws a `PtcError` that repeats neither. */
export function resolveTarget(installation: LlmInstallation): Target {
  const [name, rest] = splitAt(installation.model, ":");
  const [given, model] = name === "openai-compat" ? splitAt(rest, "|") : [undefined, rest];
  const route = ROUTES.find((row) => row.name === name && (row.models?.test(model) ?? true));
  const refuse = (remedy: string) => new PtcError("model_contract_unsupported", { remedy });
  if (!route) {
    const names = [...new Set(ROUTES.map((row) => `${row.name}:`))].join(" ");
    throw new PtcError("adapter_unavailable", { remedy: `Start model with one of ${names}` });
  }
  if (!model) {
    throw refuse(`Write model as ${name}:${given === undefined ? "" : "BASE_URL|"}MODEL.`);
  }
  const url = URL.parse(installation.base_url ?? given ?? route.origin ?? "");
  if (!url || !/^https?:$/.test(url.protocol) || !hasRealHost(url)) {
    throw refuse(`Give the server's http or https address in ${given ? "model" : "base_url"}.`);
  }
  const secret = installation.credential !== undefined || url.username || url.password;
  if (secret && url.protocol === "http:" && !isLoopback(url)) {
    throw refuse("Use https: a credential is sent over plain http only to this machine.");
  }
  if (url.pathname === "/") url.pathname = route.path;
  const query = url.search;
  url.search = url.hash = "";
  return {
    route,
    model,
    baseUrl: url.href.replace(/\/+$/, ""),
    query,
    isPublic: route.catalog !== undefined && installation.base_url === undefined,
    isClaude: route.adapter === "anthropic" || route.catalog !== undefined && /claude/i.test(model),
  };
}

/** The `host:port` addresses that a selection may contact; none if preflight will refuse it. */
export function modelOrigins({ installation }: LlmSelection): string[] {
  let target: Target;
  try {
    target = resolveTarget(installation);
  } catch (error) {
    if (error instanceof PtcError) return [];
    throw error;
  }
  const anyRegion = target.route.adapter === "bedrock" && installation.base_url === undefined;
  const urls = anyRegion ? BEDROCK_REGIONS.map(bedrockUrl) : [target.baseUrl];
  if (target.route.name === "google_vertex") urls.push(GOOGLE_TOKEN_URL);
  return urls.map((url) => netAddress(new URL(url)));
}
