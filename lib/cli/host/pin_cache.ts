/** The definitions behind pins that this user has seen. A digest alone cannot tell what changed. */

import type { SurveyedTool } from "../../../providers/mcp/survey.ts";
import { userFolder } from "../../host/user_folder.ts";

type Definition = SurveyedTool["definition"];

const folder = () => userFolder("XDG_CACHE_HOME", "pins-v1");
const fileOf = (pin: string) => `${folder()}/${pin.slice("sha256:".length)}.json`;

/** A cache that cannot be written only makes a later report less exact. */
export async function remember(tools: readonly SurveyedTool[]): Promise<void> {
  if (folder() === null) return;
  await Deno.mkdir(folder()!, { recursive: true, mode: 0o700 }).catch(() => {});
  for (const { pin, definition } of tools) {
    await Deno.writeTextFile(fileOf(pin), JSON.stringify(definition), { mode: 0o600 }).catch(
      () => {},
    );
  }
}

export async function recall(pin: string): Promise<Definition | null> {
  if (folder() === null) return null;
  return await Deno.readTextFile(fileOf(pin)).then(JSON.parse).catch(() => null);
}
