import { main } from "./lib/cli/mod.ts";
import { entryUrl, LAUNCHER_WORD } from "./lib/host/self.ts";

const [first, ...rest] = Deno.args;
if (first === LAUNCHER_WORD) await (await import(entryUrl("launcher").href)).main(rest);
Deno.exit(await main(Deno.args));
