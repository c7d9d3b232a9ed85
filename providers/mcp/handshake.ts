/** Finds out which revision a server speaks, and opens the conversation in it. */

import { isJsonObject, type Json, type JsonObject, stringifyJson } from "../../lib/json/mod.ts";
import { atDeadline } from "../../lib/lisp/runtime/deadline.ts";
import type { StopSignal } from "../stop.ts";
import { failedBy, McpFailure } from "./failure.ts";
import {
  CLIENT_INFO,
  HANDSHAKE_BYTES,
  KNOCK,
  LEGACY,
  malformed,
  MODERN,
  PROBE,
  type Request,
  type Transport,
} from "./protocol.ts";

export interface Greeting {
  readonly revision: string;
  readonly serverInfo: Json;
}

/** How long a stdio server may ignore the probe before it is also sent `initialize`. */
const SILENCE_MS = 1000;
/** How long a server that answered the probe late has to react to that `initialize`. */
const LATE_INITIALIZE_MS = 500;
const UNSUPPORTED_VERSION = -32022;
/** An unknown method, and the errors that only the stateless revision has. */
const MODERN_ERRORS: readonly unknown[] = [-32601, -32020, -32021, UNSUPPORTED_VERSION];
/** The failures that say something of a server's revision. No other leads to another attempt. */
const REFUSALS = ["rejected", "malformed", "crashed"] as const;

/** Opens in `protocol`, which is one revision or "auto". Only HTTP gives a `silenceMs`. */
export async function handshake(
  transport: Transport,
  protocol: string,
  signal: StopSignal,
  silenceMs?: number,
): Promise<Greeting> {
  if (protocol === MODERN) {
    return await discover(transport, signal) ?? unsupported(`does not speak MCP ${MODERN}`);
  }
  if (protocol !== "auto") return initialize(transport, [protocol], signal);
  return silenceMs ? overHttp(transport, signal, silenceMs) : overStdio(transport, signal);
}

/** An HTTP server that the probe kills cannot be started again, so it is knocked at first. */
async function overHttp(
  transport: Transport,
  signal: StopSignal,
  silenceMs: number,
): Promise<Greeting> {
  const seemsModern = await transport.request(opening(KNOCK, silenceMs), signal).then(
    (result) => "resultType" in result,
    (error) => {
      if (!failedBy(error, ...REFUSALS)) throw error;
      return MODERN_ERRORS.includes(error.particulars.rpc?.code);
    },
  );
  const greeting = seemsModern && await discover(transport, signal, silenceMs);
  return greeting || initialize(transport, LEGACY, signal).catch(async (error) => {
    if (!failedBy(error, "version", ...REFUSALS)) throw error;
    // It may be a new server that is slow, or loose in its answers.
    return await discover(transport, signal) ?? Promise.reject(error);
  });
}

async function overStdio(transport: Transport, signal: StopSignal): Promise<Greeting> {
  const probe = discover(transport, signal);
  const early = await orUndefinedAfter(SILENCE_MS, probe);
  if (early) return early;
  const legacy = initialize(transport, LEGACY, signal);
  if (early === null) return legacy;

  // The server is old and silent, or new and slow to start. One of both eras takes `initialize`
  // as our choice even after answering the probe, so a success there wins.
  const modern = probe.then(async (greeting) => {
    if (!greeting) return legacy;
    return await orUndefinedAfter(LATE_INITIALIZE_MS, legacy.catch(() => null)) ?? greeting;
  });
  return Promise.race([
    modern,
    legacy.catch(async (error) => {
      return await orUndefinedAfter(LATE_INITIALIZE_MS, probe) ?? Promise.reject(error);
    }),
  ]);
}

/** The older handshake, offering the first of `revisions` and accepting any of them. */
export async function initialize(
  transport: Transport,
  revisions: readonly string[],
  signal: StopSignal,
): Promise<Greeting> {
  const offer = { protocolVersion: revisions[0], capabilities: {}, clientInfo: CLIENT_INFO };
  const params = JSON.stringify(offer).slice(1, -1);
  const result = await transport
    .request({ method: "initialize", revision: null, params, maxBytes: HANDSHAKE_BYTES }, signal)
    .catch((error) => {
      if (!failedBy(error, "rejected") || !error.particulars.rpc) throw error;
      return unsupported("refused the MCP handshake", error.particulars.serverText);
    });
  const revision = result.protocolVersion;
  if (typeof revision !== "string") throw malformed("to initialize names no protocol version");
  if (!revisions.includes(revision)) unsupported("chose an MCP revision not on offer", revision);
  await transport.initialized(revision, signal);
  return { revision, serverInfo: result.serverInfo ?? null };
}

/** Null when the answer is that of an older server. */
async function discover(
  transport: Transport,
  signal: StopSignal,
  silenceMs?: number,
  again = true,
): Promise<Greeting | null> {
  let result: JsonObject;
  try {
    result = await transport.request(opening(PROBE, silenceMs), signal);
  } catch (error) {
    if (!failedBy(error, ...REFUSALS)) throw error;
    const { code, data } = error.particulars.rpc ?? {};
    const supported = code === UNSUPPORTED_VERSION && isJsonObject(data) ? data.supported : null;
    // Replicas in mid-upgrade may refuse a revision and list it too.
    if (again && Array.isArray(supported) && supported.includes(MODERN)) {
      return discover(transport, signal, silenceMs, false);
    }
    requireLegacyAmong(supported);
    return null;
  }
  const { supportedVersions, _meta: meta } = result;
  if (!Array.isArray(supportedVersions) || !supportedVersions.includes(MODERN)) {
    requireLegacyAmong(supportedVersions);
    return null;
  }
  const serverInfo = isJsonObject(meta) ? meta["io.modelcontextprotocol/serverInfo"] : null;
  return { revision: MODERN, serverInfo: serverInfo ?? null };
}

function opening(method: string, silenceMs?: number): Request {
  return { method, revision: MODERN, params: "", maxBytes: HANDSHAKE_BYTES, silenceMs };
}

/** A server that lists its revisions gets `initialize` only when one of them has it. */
function requireLegacyAmong(versions: Json | undefined): void {
  if (!Array.isArray(versions) || versions.length === 0) return;
  if (!LEGACY.some((revision) => versions.includes(revision))) {
    unsupported("accepts no MCP revision on offer", stringifyJson(versions));
  }
}

function unsupported(fault: string, serverText?: string): never {
  throw new McpFailure(
    "version",
    `The server ${fault}. ptc speaks ${[MODERN, ...LEGACY].join(", ")}: use a server that ` +
      'speaks one of them, with transport.protocol set to it or to "auto".',
    { serverText },
  );
}

function orUndefinedAfter<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const disarm = atDeadline(Date.now() + ms, () => resolve(undefined));
    promise.then(resolve, reject).finally(disarm);
  });
}
