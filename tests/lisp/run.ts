import { compileBundle, type EvaluateOptions, preview } from "../../lib/lisp/mod.ts";

export const LIMITS = { timeoutMs: 10_000, heapBytes: 10_000_000 };
const empty = compileBundle([]);

/** Evaluates a source with a mission's default heap. */
export function evaluate(source: string, options: Partial<EvaluateOptions> = {}, bundle = empty) {
  return bundle.evaluate(source, { ...options, limits: { ...LIMITS, ...options.limits } });
}

/** The printed value of a source, or `error KIND`. */
export async function show(source: string, options: Partial<EvaluateOptions> = {}, bundle = empty) {
  const outcome = await evaluate(source, options, bundle);
  if (outcome.status === "error") return `error ${outcome.error.kind}`;
  if (outcome.status === "failed") return "error explicit_failure";
  return preview(outcome.value, 1_000_000).text;
}
