/** Reserved routes: the `tool/…` names that the kernel answers itself. */

import type { ToolCall, Value } from "../../lisp/mod.ts";
import type { Answer } from "../answer.ts";
import type { Scope } from "../scope.ts";

/** A call's argument map by string key. The values are as the program made them, not JSON. */
export type RouteArguments = Readonly<Record<string, Value | undefined>>;

export interface Route {
  /** Who may call it. `agent` is the shipped `agent.core` or `agent.main`, in the workflow. */
  readonly reach: "everywhere" | "workflow" | "agent";
  /** A route that has stopped the run need not answer. */
  call(args: RouteArguments, scope: Scope, call: ToolCall): Answer | Promise<Answer> | void;
}
