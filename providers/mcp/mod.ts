/** The `mcp` source: tools of an MCP server, over stdio or Streamable HTTP. */

import { providerSubject, PtcError, type Subject } from "../../lib/config/diagnostic.ts";
import type { McpSelection } from "../../lib/config/plan.ts";
import type { Check } from "../provider.ts";
import { CAUSES, McpFailure } from "./failure.ts";
import { acquire } from "./provider.ts";
import { printable } from "./result.ts";

const SERVER_TEXT_BYTES = 16_384;

/** Looking for a stdio server's executable is left to the main thread, which will start it. */
export const check: Check<McpSelection> = (selection) =>
  Promise.resolve({
    acquire: (context) =>
      acquire(selection, context).catch((error) => {
        throw startError(error, selection, context.mask);
      }),
  });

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
  const said = `${printable(mask(serverText), SERVER_TEXT_BYTES)}\n${printable(mask(stderr))}`;
  return new PtcError(CAUSES[kind][0], {
    subject: providerSubject(provider, operations[kind] ?? "acquisition"),
    provider_activity: !(kind in operations && dispatch === "unsent"),
    detail,
    remedy: remedy || "Run again with --verbose to see what the server said.",
    verbose: said.trim() || undefined,
  });
}
