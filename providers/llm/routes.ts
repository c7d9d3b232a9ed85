/** The routes that a model selector can name. */

import type { LlmParams } from "../../lib/config/installation.ts";

export interface Route {
  /** The selector's prefix, without the colon. */
  readonly name: string;
  /** Limits the row to some models; the first row that fits is taken. */
  readonly models?: RegExp;
  /** A model of this row, for the manual and the tests. */
  readonly example: string;
  readonly adapter:
    | "anthropic"
    | "azure"
    | "bedrock"
    | "compatible"
    | "fireworks"
    | "google"
    | "groq"
    | "openai"
    | "openrouter"
    | "vertex_claude"
    | "vertex_gemini"
    | "vertex_open"
    | "xai";
  /** Absent where the host document must give the address. */
  readonly origin?: string;
  /** Also the path of a `base_url` that has none. */
  readonly path: string;
  /** The vendor's id in the price catalog. A route without one is private. */
  readonly catalog?: string;
  /** Whether the vendor has a control that asks for any JSON object. */
  readonly jsonObject?: true;
  /** Params that the route cannot honour although its adapter would send them. */
  readonly refuses?: readonly (keyof LlmParams)[];
}

const VERTEX = { origin: "https://aiplatform.googleapis.com", path: "/v1", catalog: "google" };

export const ROUTES: readonly Route[] = [
  {
    name: "amazon_bedrock",
    example: "anthropic.claude-sonnet-4-5-20250929-v1:0",
    adapter: "bedrock",
    origin: "https://bedrock-runtime.us-east-1.amazonaws.com",
    path: "",
    catalog: "aws",
  },
  {
    name: "anthropic",
    example: "claude-sonnet-4-6",
    adapter: "anthropic",
    origin: "https://api.anthropic.com",
    path: "/v1",
    catalog: "anthropic",
  },
  {
    name: "azure",
    models: /claude/i,
    example: "claude-sonnet-4-6",
    adapter: "anthropic",
    path: "/anthropic/v1",
    catalog: "azure",
  },
  {
    name: "azure",
    example: "gpt-4.1",
    adapter: "azure",
    path: "/openai/v1",
    catalog: "azure",
    jsonObject: true,
  },
  {
    name: "fireworks",
    example: "accounts/fireworks/models/gpt-oss-120b",
    adapter: "fireworks",
    origin: "https://api.fireworks.ai",
    path: "/inference/v1",
    catalog: "fireworks",
    jsonObject: true,
  },
  {
    name: "google",
    example: "gemini-2.5-flash",
    adapter: "google",
    origin: "https://generativelanguage.googleapis.com",
    path: "/v1beta",
    catalog: "google",
  },
  {
    name: "google_vertex",
    models: /^claude/,
    example: "claude-sonnet-4-6",
    adapter: "vertex_claude",
    ...VERTEX,
  },
  {
    name: "google_vertex",
    models: /\//,
    example: "openai/gpt-oss-120b-maas",
    adapter: "vertex_open",
    jsonObject: true,
    ...VERTEX,
  },
  { name: "google_vertex", example: "gemini-2.5-flash", adapter: "vertex_gemini", ...VERTEX },
  {
    name: "groq",
    example: "openai/gpt-oss-20b",
    adapter: "groq",
    origin: "https://api.groq.com",
    path: "/openai/v1",
    catalog: "groq",
    jsonObject: true,
    refuses: ["presence_penalty", "frequency_penalty"],
  },
  {
    name: "ollama",
    example: "llama3.2",
    adapter: "compatible",
    origin: "http://127.0.0.1:11434",
    path: "/v1",
    jsonObject: true,
    refuses: ["presence_penalty", "frequency_penalty", "reasoning_effort"],
  },
  {
    name: "openai",
    example: "gpt-5-mini",
    adapter: "openai",
    origin: "https://api.openai.com",
    path: "/v1",
    catalog: "openai",
    jsonObject: true,
  },
  { name: "openai-compat", example: "MODEL", adapter: "compatible", path: "", jsonObject: true },
  {
    name: "openrouter",
    example: "deepseek/deepseek-v4-flash",
    adapter: "openrouter",
    origin: "https://openrouter.ai",
    path: "/api/v1",
    catalog: "openrouter",
    jsonObject: true,
  },
  {
    name: "xai",
    example: "grok-4",
    adapter: "xai",
    origin: "https://api.x.ai",
    path: "/v1",
    catalog: "x-ai",
    jsonObject: true,
  },
];
