/** Starts or dials a server, greets it and reads its catalog. */

import type { McpInstallation, StdioTransport as StdioSettings } from "../../lib/config/plan.ts";
import type { JsonObject } from "../../lib/json/mod.ts";
import type { AcquireContext, ServerProcess } from "../provider.ts";
import { listTools } from "./catalog.ts";
import { type Budget, failedBy, McpFailure, within } from "./failure.ts";
import { type Greeting, handshake, initialize } from "./handshake.ts";
import { LEGACY, type Transport } from "./protocol.ts";
import { StdioTransport } from "./stdio.ts";
import { watched } from "./watch.ts";

/** One life of a stdio server, or one HTTP session. */
export interface Session extends Greeting {
  readonly transport: Transport;
  /** Every tool's definition, by upstream name. */
  readonly tools: ReadonlyMap<string, JsonObject>;
  /** Null over HTTP. */
  readonly server: ServerProcess | null;
  /** Both are null over HTTP, and when nothing records them. */
  readonly executableSha256: string | null;
  readonly launcherSha256: string | null;
}

/** What a session needs from the provider worker. */
export type SessionContext = Pick<
  AcquireContext,
  "credential" | "grant" | "launch" | "proxied" | "signal"
>;

type Greeted = Greeting & Pick<Session, "transport" | "server">;

/** How long an HTTP server may leave a probe unanswered before it is sent `initialize`. */
const HTTP_SILENCE_MS = 2000;

/** The time that one request may take. */
export function requestBudget(ms: number): Budget {
  return { ms, key: "ceilings.timeout_ms" };
}

/**
 * All pages of the catalog together may take `catalogMs`. Throws an `McpFailure`, having stopped
 * whatever it started.
 */
export async function openSession(
  { transport: settings, ceilings }: Pick<McpInstallation, "transport" | "ceilings">,
  context: SessionContext,
  catalogMs = Infinity,
): Promise<Session> {
  const budget = requestBudget(ceilings.timeout_ms);
  let greeted: Greeted;
  if (settings.type === "stdio") greeted = await startServer(settings, context);
  else {
    const [{ HttpTransport }, { authorityFor, senderFor }] = await Promise.all([
      import("./http.ts"),
      import("./auth.ts"),
    ]);
    const send = senderFor(settings, context.proxied);
    const transport = new HttpTransport(send, authorityFor(settings, context));
    greeted = await within(budget, context.signal, (signal) => {
      const silenceMs = Math.min(HTTP_SILENCE_MS, budget.ms / 2);
      return greet(transport, handshake(transport, settings.protocol, signal, silenceMs));
    });
  }
  const { transport, revision, server } = greeted;
  try {
    let began: number | undefined;
    const tools = await listTools((request) => {
      const now = Date.now();
      const ms = catalogMs - (now - (began ??= now));
      const rest: Budget = {
        ms,
        key: "limits.selection_validation_timeout_ms",
        cause: "slow_catalog",
      };
      return within(ms < budget.ms ? rest : budget, context.signal, (signal) => {
        return transport.request({ ...request, revision }, signal);
      });
    }, ceilings.max_catalog_tools);
    const executableSha256 = transport instanceof StdioTransport
      ? await transport.executableSha256
      : null;
    const launcherSha256 = executableSha256 && await server!.launcherSha256();
    const lasting = server ? watched(transport, ceilings.timeout_ms) : transport;
    return { ...greeted, transport: lasting, tools, executableSha256, launcherSha256 };
  } catch (error) {
    return abandon(transport, error);
  }
}

/** Closes the transport, and throws `error` with the server's stderr added. */
export async function abandon(transport: Transport, error: unknown): Promise<never> {
  const stderr = await transport.close();
  throw error instanceof McpFailure ? error.with({ stderr }) : error;
}

function startServer(settings: StdioSettings, context: SessionContext): Promise<Greeted> {
  const env = Object.fromEntries(
    Object.entries(settings.env).map(([name, use]) => [name, context.credential(use.binding)]),
  );
  let server: ServerProcess;
  const start = () =>
    StdioTransport.start(async (listener) => server = await context.launch(env, listener));
  const budget = {
    ms: settings.start_timeout_ms,
    key: "transport.start_timeout_ms: a first start through npx or uvx downloads the server",
  };
  return within(budget, context.signal, async (signal) => {
    const { protocol } = settings;
    const first = await start();
    try {
      return await greet(first, handshake(first, protocol, signal), server);
    } catch (error) {
      // Some older servers die of a method that they do not know.
      if (protocol !== "auto" || !failedBy(error, "exited") || signal.aborted) throw error;
    }
    const second = await start();
    return greet(second, initialize(second, LEGACY, signal), server);
  });
}

function greet(
  transport: Transport,
  greeting: Promise<Greeting>,
  server: Session["server"] = null,
): Promise<Greeted> {
  return greeting.then(
    (made) => ({ ...made, transport, server }),
    (error) => abandon(transport, error),
  );
}
