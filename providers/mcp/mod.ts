/** The `mcp` source: tools of an MCP server, over stdio or Streamable HTTP. */

import { providerSubject, PtcError, type Subject } from "../../lib/config/diagnostic.ts";
import { limitBreach } from "../../lib/config/limits.ts";
import type { McpSelection } from "../../lib/config/plan.ts";
import type { Check } from "../provider.ts";
import { CAUSES, failedBy, McpFailure } from "./failure.ts";
import { acquire } from "./provider.ts";
import { printable } from "./result.ts";

const SERVER_TEXT_BYTES = 16_384;

/** Looking for a stdio server's executable is left to the main thread, which will start it. */
// deno-lint-ignore require-await
export const check: Check<McpSelection> = async (selection, { limits }) => {
  refuseSharedHeader(selection);
  return {
    acquire: (context) =>
      acquire(selection, context).catch((error) => {
        if (!failedBy(error, "slow_catalog")) throw startError(error, selection, context.mask);
        throw new PtcError("selection_validation_timeout", {
          ...limitBreach("selection_validation_timeout_ms", limits.selection_validation_timeout_ms),
          subject: providerSubject(selection, "selection"),
          provider_activity: true,
          detail: "The server was still listing the tools that the selection is checked against.",
        });
      }),
  };
};

/** The document's format allows it, but a request could carry only one of the two credentials. */
function refuseSharedHeader(selection: McpSelection): void {
  const { transport } = selection.installation;
  const headers = (transport.type === "stdio" ? [] : transport.auth)
    .map((use) => use.scheme === "api_key" ? use.header.toLowerCase() : "authorization");
  const later = headers.findIndex((name, i) => headers.indexOf(name) < i);
  if (later < 0) return;
  throw new PtcError("authentication_ambiguous", {
    subject: providerSubject(selection, "local"),
    detail: `They are transport.auth[${headers.indexOf(headers[later])}] and [${later}].`,
  });
}

/** Runtimes such as Deno colour their errors even in a pipe. */
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;

/** What to throw when `openSession` or acquisition fails with `error`. */
export function startError(
  error: unknown,
  provider: Parameters<typeof providerSubject>[0],
  mask: (text: string) => string,
): unknown {
  if (!(error instanceof McpFailure)) return error;
  const { kind, detail, remedy, particulars: { dispatch, serverText = "", stderr = "" } } = error;
  const operations: Partial<Record<typeof kind, Subject["operation"]>> = {
    unauthenticated: "credentials",
    unauthorized: "authorization",
    renewal: "authorization",
  };
  const logged = printable(mask(stderr.replace(COLOUR, "")));
  const said = `${printable(mask(serverText), SERVER_TEXT_BYTES)}\n${logged}`;
  return new PtcError(CAUSES[kind][0], {
    subject: providerSubject(provider, operations[kind] ?? "acquisition"),
    provider_activity: !(kind in operations && dispatch === "unsent"),
    detail,
    remedy: remedy || "Run again with --verbose to see what the server said.",
    verbose: said.trim() || undefined,
  });
}
