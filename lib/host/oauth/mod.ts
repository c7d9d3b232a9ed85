/** The grants of the selected installations that use OAuth. Loaded only when there is one. */

import { oauthOf } from "../../config/installation.ts";
import type { Selection } from "../../config/plan.ts";
import { within } from "../workers/timeout.ts";
import { fileGrantStore } from "./file_store.ts";
import { GrantKeeper, type KeeperSetup } from "./keeper.ts";
import type { OAuthOptions } from "./options.ts";

/** Whose grant an installation uses, if not that of `ptc auth login`. */
export type OAuthChoice = (alias: string) => OAuthOptions | undefined;

/** The options under which the command keeps and finds grants. */
export function loginOptions(): OAuthOptions {
  return { principal: "", store: fileGrantStore() };
}

/** A keeper for each installation that uses OAuth, by alias. */
export async function openKeepers(
  selections: readonly Selection[],
  choose: OAuthChoice,
  shared: Pick<KeeperSetup, "worker" | "cleanupMs">,
): Promise<Map<string, GrantKeeper>> {
  const keepers = new Map<string, GrantKeeper>();
  for (const selection of selections) {
    const oauth = oauthOf(selection.installation);
    if (!oauth) continue;
    const options = choose(selection.alias) ?? loginOptions();
    keepers.set(selection.alias, await GrantKeeper.open({ ...shared, selection, oauth, options }));
  }
  return keepers;
}

/** Asks the user for each grant that is missing, but not if any is missing that nobody is asked for. */
export async function authorizeMissing(
  keepers: ReadonlyMap<string, GrantKeeper>,
  choose: OAuthChoice,
): Promise<void> {
  const missing: GrantKeeper[] = [];
  for (const [alias, keeper] of keepers) {
    await keeper.require().catch((error) => {
      if (error.diagnostic.code !== "authorization_required" || !choose(alias)?.authorize) {
        throw error;
      }
      missing.push(keeper);
    });
  }
  for (const keeper of missing) await keeper.authorize();
}

/** Sees by `deadline` that each has a current token. Nothing is contacted if one has no grant. */
export function requireTokens(keepers: readonly GrantKeeper[], deadline: number): Promise<unknown> {
  const ready = Promise.all(keepers.map((keeper) => keeper.require()))
    .then(() => Promise.all(keepers.map((keeper) => keeper.bearer())));
  return within(deadline - Date.now(), ready, "authorization_unavailable", {
    provider_activity: true,
    detail: "The time allowed for the whole command ran out while a token was renewed.",
  });
}
