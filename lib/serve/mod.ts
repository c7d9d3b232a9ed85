/** Open applications behind HTTP and MCP. */

export { newToken } from "./guard.ts";
export { routes } from "./http.ts";
export { listen } from "./listen.ts";
export { Service } from "./service.ts";
export { mcpOverStdio } from "./stdio.ts";
export { applicationTool, MISSION_TOOL, missionTool, type Tool } from "./tools.ts";
