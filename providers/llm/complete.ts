/** One live completion: a single exchange, read within its ceilings, with its usage priced. */

import type { LlmSelection } from "../../lib/config/plan.ts";
import type { LlmRequest, LlmResponse } from "../../lib/kernel/llm_request.ts";
import type { ModelUsage } from "../../lib/kernel/provider_port.ts";
import { HttpError, readBody, send } from "../http.ts";
import type { Access, MaxPrice } from "./adapters.ts";
import type { Target } from "./address.ts";
import { ModelError, transportError, vendorError } from "./failure.ts";
import { generate } from "./generate.ts";
import { costOf, type Tariff } from "./prices.ts";
import { type Answer, present, toResponse } from "./response.ts";
import { dig, enforcesSchema, parseAnswer, type Wire } from "./wire.ts";

/** An installation with its credential resolved. */
export interface Connection {
  readonly selection: LlmSelection;
  readonly target: Target;
  readonly access: Access;
  readonly tariff: Tariff;
  /** Whether a cost budget relies on the tariff. */
  readonly budgeted: boolean;
  /** The most bytes of one answer, and the setting that says so. */
  readonly ceiling: { readonly bytes: number; readonly name: string };
}

export interface Completion {
  readonly outcome: LlmResponse | ModelError;
  /** A failed call may have been billed too. */
  readonly usage?: ModelUsage;
}

const UNENFORCEABLE =
  "this model cannot enforce this schema; give every object fixed properties, " +
  "make most of them required, and use no recursion";
const ORPHANS =
  "Bedrock takes earlier tool calls only in a request that has tools; pass them again";

const unsendable = (message: string) => new ModelError("invalid_request", "unsent", message);

/** Bedrock's adapter would drop these turns from the conversation. */
function hasOrphanCalls({ tools, messages }: LlmRequest): boolean {
  return !tools?.length &&
    messages.some((one) =>
      one.role === "tool" || one.role === "assistant" && one.tool_calls?.length
    );
}

async function post({ target, access, ceiling }: Connection, url: string, init: RequestInit) {
  const address = new URL(url);
  new URLSearchParams(target.query).forEach((value, key) => address.searchParams.set(key, value));
  const headers = new Headers(init.headers);
  if (access.token) {
    headers.delete("x-goog-api-key");
    const token = await access.token(init.signal).catch((error) => {
      if (!(error instanceof HttpError)) throw error;
      throw new ModelError("transport_error", "unsent", `Google issued no token: ${error.message}`);
    });
    headers.set("authorization", `Bearer ${token}`);
  }
  const response = await send(address, { ...init, headers });
  // The status still classifies a refusal whose body cannot be read.
  const bytes = await readBody(response, ceiling.bytes)
    .catch((error) => response.ok ? Promise.reject(error) : new Uint8Array());
  return { status: response.status, text: new TextDecoder().decode(bytes) };
}

/** Sends one request. Never rejects. */
export async function complete(
  connection: Connection,
  request: LlmRequest,
  bounds: { readonly maxTokens: number; readonly maxPrice?: MaxPrice },
  signal: AbortSignal,
): Promise<Completion> {
  const { selection: { installation }, target, access, tariff, ceiling } = connection;
  const started = Date.now();
  let sent = false;
  let answer: Answer | undefined;
  let usage: ModelUsage | undefined;
  // Adapters wrap what their `fetch` throws, so the failure is kept here.
  let failure: unknown;

  async function exchange(url: string, init: RequestInit, wire: Wire): Promise<string> {
    if (sent) throw new Error("the adapter tried to send a second request");
    const native = request.schema && installation.structured_output_mode === "json_schema";
    if (native && !enforcesSchema(wire, init.body as string)) throw unsendable(UNENFORCEABLE);
    sent = true;
    const { status, text } = await post(connection, url, init);
    const body = parseAnswer(text);
    answer = { status, text, body, wire };
    const reported = wire.usage(body);
    const costMicrousd = reported.costMicrousd ??
      costOf(reported, tariff(reported.input ?? 0, started));
    const known = present({ ...reported, costMicrousd });
    if (Object.keys(known).length) usage = known;
    if (status >= 300 || dig(body, "error") || dig(body, "choices", 0, "error")) {
      throw vendorError(status, body, text);
    }
    // Some adapters refuse a whole answer for an absent count.
    return JSON.stringify({ ...body as object, usage: dig(wire.blank, "usage") });
  }

  function classify(error: unknown): ModelError {
    const dispatch = sent ? "unknown" : "unsent";
    if (signal.aborted) return new ModelError("timeout", dispatch, "no answer came in time");
    if (error instanceof ModelError) return error;
    if (error instanceof HttpError) return transportError(error, ceiling.name);
    const message = error instanceof Error ? error.message : String(error);
    if (!sent) {
      return new ModelError("invalid_request", dispatch, `the request is unusable: ${message}`);
    }
    const said = answer && { status: answer.status, said: answer.text };
    return new ModelError(
      "unavailable",
      dispatch,
      "the provider's answer holds no completion",
      said,
    );
  }

  try {
    signal.throwIfAborted();
    if (target.route.adapter === "bedrock" && hasOrphanCalls(request)) throw unsendable(ORPHANS);
    const result = await generate({
      target,
      installation,
      access,
      request,
      ...bounds,
      signal,
      exchange: (...args) => exchange(...args).catch((error) => Promise.reject(failure = error)),
    });
    const { unified, raw } = result.finishReason;
    const blank = !result.content.length && !raw && unified !== "content-filter";
    if (blank || raw === "error") throw new Error("the answer holds no completion");
    return { outcome: toResponse(result, target.route, answer!), usage };
  } catch (error) {
    return { outcome: classify(failure ?? error), usage };
  }
}
