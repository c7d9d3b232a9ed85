/** Writes `dist/ptc`: a shell header before a tarball of this Deno and the bundle. */

import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { bundle, ROOT } from "./bundle.ts";

const stage = Deno.makeTempDirSync({ prefix: "ptc-build-" });
try {
  await bundle(stage);
  Deno.copyFileSync(Deno.execPath(), join(stage, "deno"));
  const names = [...Deno.readDirSync(stage)].map(({ name }) => name).sort();
  const tar = await new Deno.Command("tar", { args: ["-cf", "-", ...names], cwd: stage }).output();
  if (!tar.success) throw new Error(`tar failed: ${new TextDecoder().decode(tar.stderr)}`);

  const id = createHash("sha256").update(tar.stdout).digest("hex").slice(0, 16);
  const template = Deno.readTextFileSync(join(ROOT, "scripts/portable_header.sh"))
    .replaceAll("@ID@", id);
  // The offset takes the place of its marker, so the header's length stays as measured.
  const header = template.replace("@OFFSET@", `${template.length + 1}`.padEnd("@OFFSET@".length));

  const [partial, target] = [join(ROOT, "dist/.ptc.partial"), join(ROOT, "dist/ptc")];
  Deno.mkdirSync(join(ROOT, "dist"), { recursive: true });
  Deno.writeTextFileSync(partial, header, { mode: 0o755 });
  Deno.writeFileSync(partial, gzipSync(tar.stdout), { append: true });
  Deno.renameSync(partial, target);
  console.log(`dist/ptc: ${(Deno.statSync(target).size / 1e6).toFixed(1)} MB`);
} finally {
  Deno.removeSync(stage, { recursive: true });
}
