/** A server's tools as an operator reviews them, before any is mapped. */

import type { McpSelection } from "../../lib/config/plan.ts";
import { canonicalJson, isJsonObject } from "../../lib/json/mod.ts";
import type { AcquireContext } from "../provider.ts";
import { pinnedMembers, pinOf } from "./catalog.ts";
import { startError } from "./mod.ts";
import { openSession } from "./session.ts";

export interface SurveyedTool {
  readonly name: string;
  readonly pin: string;
  readonly readOnly: boolean;
  /** What the pin covers, each member as JSON text with credentials masked. */
  readonly definition: Readonly<Record<string, string>>;
}

/** Starts the server, lists its tools and stops it. Throws a `PtcError`. */
export async function survey(
  selection: McpSelection,
  context: AcquireContext,
): Promise<SurveyedTool[]> {
  const { tools, transport } = await openSession(selection.installation, context).catch((error) => {
    throw startError(error, selection, context.mask);
  });
  await transport.close();
  return Promise.all([...tools].map(async ([name, tool]) => ({
    name,
    pin: await pinOf(tool),
    readOnly: isJsonObject(tool.annotations) && tool.annotations.readOnlyHint === true,
    definition: Object.fromEntries(
      pinnedMembers(tool).map(([key, value]) => [key, context.mask(canonicalJson(value))]),
    ),
  })));
}
