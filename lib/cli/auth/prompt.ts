/** Authorization at a terminal. */

import { providerSubject, PtcError } from "../../config/diagnostic.ts";
import { oauthOf } from "../../config/installation.ts";
import type { Selection } from "../../config/plan.ts";
import type { OAuthChoice } from "../../host/oauth/mod.ts";
import { type AuthorizationHandler, memoryGrantStore } from "../../host/oauth/options.ts";
import { printNotice } from "../terminal.ts";

/** No browser is started: the user sees where they are sent, and chooses the browser. */
export const showUrl: AuthorizationHandler = ({ alias, url }) =>
  printNotice(`To authorize ${alias}, open this URL in a browser on this machine:\n${url}`);

/** Throws unless the command itself can receive the installation's callback. */
export function requireLoopback(selection: Selection): void {
  const oauth = oauthOf(selection.installation);
  if (oauth?.client.loopback_redirect) return;
  throw new PtcError("authorization_not_applicable", {
    subject: providerSubject({ alias: selection.alias }, "local"),
    ...oauth && {
      message: "the installation to authorize has no loopback_redirect",
      remedy: "Give its client one, or authorize from an embedding program: see `ptc docs oauth`.",
    },
  });
}

/** For `--authorize-mcp`: these aliases are authorized afresh, and their grants end with the run. */
export function forThisRun(
  aliases: readonly string[],
  selections: readonly Selection[],
): OAuthChoice {
  for (const alias of aliases) {
    const selection = selections.find((one) => one.alias === alias);
    if (!selection) throw new PtcError("authorization_target_unknown", { detail: alias });
    requireLoopback(selection);
  }
  const options = { principal: "", store: memoryGrantStore(), authorize: showUrl };
  return (alias) => aliases.includes(alias) ? options : undefined;
}
