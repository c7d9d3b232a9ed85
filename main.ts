import { entryUrl, LAUNCHER_WORD } from "./lib/host/self.ts";
import { spawnKernelEarly } from "./lib/host/workers/spawn.ts";

const [first, ...rest] = Deno.args;
if (first === LAUNCHER_WORD) await (await import(entryUrl("launcher").href)).main(rest);
if (first === "run") spawnKernelEarly();
const { main } = await import("./lib/cli/mod.ts");
Deno.exit(await main(Deno.args));
