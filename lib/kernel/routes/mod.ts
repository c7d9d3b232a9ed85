import { AGENT_ROUTES } from "./agent.ts";
import { MISSION_ROUTES } from "./mission.ts";
import type { Route } from "./route.ts";
import { RUNTIME_ROUTES } from "./runtime.ts";

let table: ReadonlyMap<string, Route> | undefined;

/** Every reserved route by name. Built on first use, as routes and the dispatcher import each other. */
export function routes(): ReadonlyMap<string, Route> {
  return table ??= new Map(
    Object.entries({ ...RUNTIME_ROUTES, ...MISSION_ROUTES, ...AGENT_ROUTES }),
  );
}
