/** A decoded host document: the document's own key names, with every default filled in. */

import type { Limits } from "./limits.ts";

export type DataClass = "normal" | "private_inspection";

export type CredentialDeclaration =
  | { readonly env: string }
  | { readonly file: string }
  | { readonly literal: string };

interface Installed<Source> {
  readonly source: Source;
  readonly installation_revision: string;
  readonly data_class: DataClass;
  /** Sorted, as is every list here whose order means nothing. */
  readonly accepts_data: readonly DataClass[];
}

export interface LlmParams {
  readonly temperature?: number;
  readonly seed?: number;
  readonly max_tokens?: number;
  readonly top_p?: number;
  readonly presence_penalty?: number;
  readonly frequency_penalty?: number;
  readonly reasoning_effort?: "none" | "minimal" | "low" | "medium" | "high";
}

/** Decimal strings, in USD per million tokens. */
export interface Pricing {
  readonly input: string;
  readonly output: string;
  readonly cache_read?: string;
  readonly cache_write?: string;
}

export type StructuredOutputMode = "json_schema" | "json_object" | "unsupported";

export interface UsageGuarantees {
  readonly tokens: boolean;
  readonly cost_currency: "USD" | null;
}

export interface LlmInstallation extends Installed<"llm"> {
  readonly model: string;
  /** Absent only for `ollama:` and `openai-compat:`. */
  readonly credential?: string;
  readonly base_url?: string;
  readonly cache: boolean;
  readonly params: LlmParams;
  readonly pricing?: Pricing;
  readonly structured_output_mode: StructuredOutputMode;
  readonly usage_guarantees: UsageGuarantees;
  readonly reservation_tariff?: { readonly currency: "USD"; readonly id: string };
  readonly ceilings: {
    readonly max_calls: number;
    readonly max_request_bytes: number;
    readonly max_response_bytes: number;
    readonly request_timeout_ms: number;
  };
}

export interface ReplayInstallation extends Installed<"llm_replay"> {
  readonly fixtures: string;
  readonly ceilings: {
    readonly max_calls: number;
    readonly max_entries: number;
    readonly max_result_bytes: number;
  };
}

export interface StdioTransport {
  readonly type: "stdio";
  /** `"auto"`, or one MCP revision. */
  readonly protocol: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, { readonly binding: string }>>;
  readonly inherit_environment: boolean;
  readonly start_timeout_ms: number;
  readonly grace_ms: number;
  readonly stderr_bytes: number;
}

export type HttpAuth =
  | { readonly scheme: "bearer" | "basic"; readonly binding: string }
  | { readonly scheme: "api_key"; readonly binding: string; readonly header: string };

export interface OAuthClient {
  readonly registration: "pre_registered" | "client_id_metadata_document";
  readonly client_id: string;
  readonly token_endpoint_auth_method: "none" | "client_secret_basic";
  /** Present exactly with `client_secret_basic`. */
  readonly client_secret_binding?: string;
  /** Present exactly when `pre_registered`. */
  readonly grant_types?: readonly ("authorization_code" | "refresh_token")[];
  /** Exactly one of these two is present. */
  readonly loopback_redirect?: { readonly host: "127.0.0.1" | "::1"; readonly path: string };
  readonly redirect_uris?: readonly string[];
}

export interface OAuthDeclaration {
  readonly installation_id: string;
  readonly issuer: string;
  /** The endpoint, when the document names no resource. */
  readonly resource: string;
  readonly scope_ceiling: readonly string[];
  readonly default_scopes: readonly string[];
  readonly refresh_access: "none" | "when_supported";
  readonly authorization_timeout_ms: number;
  readonly unknown_expiry_ttl_ms: number;
  readonly network: {
    readonly additional_origins: readonly string[];
    readonly private_network_origins: readonly string[];
  };
  readonly client: OAuthClient;
}

export interface HttpTransport {
  readonly type: "streamable_http";
  /** `"auto"`, or one MCP revision. */
  readonly protocol: string;
  readonly endpoint: string;
  readonly allow_insecure_loopback: boolean;
  readonly auth: readonly HttpAuth[];
  readonly oauth?: OAuthDeclaration;
}

export interface ToolMapping {
  readonly as: string;
  readonly effect: "read" | "write";
  readonly description?: string;
  readonly model_visible: boolean;
  readonly error_feedback: "closed" | "bounded";
  readonly pin?: string;
}

export interface McpInstallation extends Installed<"mcp"> {
  readonly transport: StdioTransport | HttpTransport;
  /** By upstream name. */
  readonly tools: Readonly<Record<string, ToolMapping>>;
  readonly snapshot_identity?: { readonly tool: string; readonly field: string };
  readonly ceilings: {
    readonly timeout_ms: number;
    readonly max_catalog_tools: number;
    readonly max_result_bytes: number;
  };
}

export interface SnapshotInstallation
  extends
    Installed<"ptc_trace_snapshot" | "ptc_private_trace_snapshot" | "ptc_inspection_snapshot"> {
  readonly directory: string;
  readonly ceilings: {
    /** Only for `ptc_inspection_snapshot`. */
    readonly max_files?: number;
    readonly max_source_bytes: number;
    readonly max_result_bytes: number;
  };
}

export type Installation =
  | LlmInstallation
  | ReplayInstallation
  | McpInstallation
  | SnapshotInstallation;

export type Source = Installation["source"];

export interface Host {
  /** The document's path as it was given, for the terminal. */
  readonly file: string;
  /** Its folder, absolute and free of symlinks. */
  readonly dir: string;
  readonly credentials: ReadonlyMap<string, CredentialDeclaration>;
  /** Sorted by alias. */
  readonly install: ReadonlyMap<string, Installation>;
  /** The installed ceilings. */
  readonly limits: Limits;
  readonly stdioLauncher: string | null;
}

/** The one environment in which a source may be selected. */
export function destinationOf(source: Source): "workflow" | "mission" {
  return source === "llm" || source === "llm_replay" ? "workflow" : "mission";
}

/** How an installation is authorized, beyond any credential that it binds. */
export function authorizationMode(installation: Installation): "none" | "oauth" {
  return oauthOf(installation) ? "oauth" : "none";
}

/** The installation's `oauth` block, if it has one. */
export function oauthOf(installation: Installation): OAuthDeclaration | undefined {
  const transport = installation.source === "mcp" ? installation.transport : undefined;
  return transport?.type === "streamable_http" ? transport.oauth : undefined;
}

/** The names of the credentials that an installation binds, an OAuth client secret included. */
export function boundCredentials(installation: Installation): string[] {
  if (installation.source === "llm") {
    return installation.credential === undefined ? [] : [installation.credential];
  }
  if (installation.source !== "mcp") return [];
  const { transport } = installation;
  if (transport.type === "stdio") return Object.values(transport.env).map((use) => use.binding);
  const secret = transport.oauth?.client.client_secret_binding;
  return secret === undefined ? transport.auth.map((use) => use.binding) : [secret];
}

/** The environment variables that the credentials of these selections name. */
export function boundVariables(
  selections: readonly { readonly credentials: Readonly<Record<string, CredentialDeclaration>> }[],
): string[] {
  return selections.flatMap(({ credentials }) => Object.values(credentials))
    .flatMap((from) => "env" in from ? [from.env] : []);
}
