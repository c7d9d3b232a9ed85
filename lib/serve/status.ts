import type { RunResult } from "../host/run_result.ts";

const UNAVAILABLE = [
  "local_preflight",
  "active_preflight",
  "provider_acquisition",
  "llm_provider_unavailable",
  "llm_rate_limited",
  "llm_timeout",
  "worker_memory_exhausted",
];
const OWN_FAULT = ["internal", "arguments", "destination", "publication"];
/** A tool's outage reaches the program as a value, so it shows only among the refused calls. */
const OUTAGE =
  /\/provider_error\/(transport_error|unavailable|rate_limited|session_expired|mcp_authorization_required)$/;

/** The HTTP status that answers a run. */
export function statusOf({ error, usage }: RunResult): 200 | 400 | 422 | 500 | 503 {
  if (!error) return 200;
  if (error.phase === "application" || error.source?.kind === "external_input") return 400;
  if (OWN_FAULT.includes(error.phase)) return 500;
  const unavailable = UNAVAILABLE.includes(error.phase) || UNAVAILABLE.includes(error.code) ||
    Object.keys(usage?.capability_refusals ?? {}).some((refusal) => OUTAGE.test(refusal));
  return unavailable ? 503 : 422;
}
