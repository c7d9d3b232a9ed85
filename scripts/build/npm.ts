/** `deno task build:npm` writes `dist/npm`, the bundle that `bin/ptc` starts. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { bundle, ROOT } from "../bundle.ts";
import { START } from "./runtime.ts";

const dir = join(ROOT, "dist/npm");
rmSync(dir, { recursive: true, force: true });
await bundle(dir);
Deno.writeTextFileSync(join(dir, "start.sh"), START);
