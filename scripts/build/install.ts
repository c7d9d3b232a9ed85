/** `deno task install` puts the portable build where `deno install -g` puts commands. */

import { homedir } from "node:os";
import { join } from "node:path";
import { buildPortable } from "./portable.ts";

const bin = join(Deno.env.get("DENO_INSTALL_ROOT") ?? join(homedir(), ".deno"), "bin");
await buildPortable(join(bin, "ptc"));
if (!Deno.env.get("PATH")?.split(":").includes(bin)) console.log(`Add ${bin} to your PATH.`);
