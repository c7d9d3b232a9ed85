import type { RunResult } from "../host/run_result.ts";
import { Refusal } from "./service.ts";
import { statusOf } from "./status.ts";

const HEADERS: Readonly<Record<number, Record<string, string>>> = {
  401: { "www-authenticate": 'Bearer realm="ptc"' },
  405: { "allow": "POST" },
  429: { "retry-after": "1" },
};

export function json(status: number, text: string): Response {
  const headers = { "content-type": "application/json", ...HEADERS[status] };
  return new Response(text, { status, headers });
}

/** A run's envelope, or why there was no run. */
export function answer(outcome: RunResult | Refusal): Response {
  if (!(outcome instanceof Refusal)) return json(statusOf(outcome), outcome.envelope);
  const { status, code, message } = outcome;
  return json(status, JSON.stringify({ status: "error", error: { code, message } }));
}
