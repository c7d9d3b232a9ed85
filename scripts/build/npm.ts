/** `deno task build:npm` writes `dist/npm`, which is all that the npm package holds. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { bundle, ROOT } from "../bundle.ts";
import { startScript } from "./runtime.ts";

const dir = join(ROOT, "dist/npm");
rmSync(dir, { recursive: true, force: true });
await bundle(dir);
Deno.writeTextFileSync(join(dir, "ptc"), startScript("npm.sh"), { mode: 0o755 });
