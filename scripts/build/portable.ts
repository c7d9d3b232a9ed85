/**
 * `deno task build:portable [FILE]` writes `dist/ptc`: a shell header before a tarball of this Deno
 * and the bundle. The same commit and the same Deno give the same bytes.
 */

import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import { ROOT, withBundle } from "../bundle.ts";
import unpacker from "./portable.sh" with { type: "text" };
import { START } from "./runtime.ts";

/** An archive ends in two empty blocks. nanotar only pads it, and tar warns if that left fewer. */
const TAR_RECORD_BYTES = 10_240;

export async function buildPortable(target: string): Promise<void> {
  // No time, owner or folder of this machine goes into the archive.
  const member = (name: string, path: string, mode: string) => (
    { name, data: Deno.readFileSync(path), attrs: { mode, mtime: 0, uid: 0, gid: 0 } }
  );
  const tar = await withBundle((dir, names) =>
    createTar([
      ...names.map((name) => member(name, join(dir, name), "644")),
      member("deno", Deno.execPath(), "755"),
    ])
  );
  // The flags count too: V8 rejects a cache that other flags wrote.
  const id = createHash("sha256").update(START).update(tar).digest("hex").slice(0, 16);
  const template = `#!/bin/sh\n${START}\n${unpacker}`.replaceAll("@ID@", id);
  // The offset is padded to its marker's length, so the header stays as long as measured.
  const header = template.replace("@OFFSET@", `${template.length + 1}`.padEnd("@OFFSET@".length));

  const partial = `${target}.partial`;
  Deno.mkdirSync(dirname(target), { recursive: true });
  Deno.writeTextFileSync(partial, header, { mode: 0o755 });
  Deno.writeFileSync(partial, gzipSync(Buffer.concat([tar, new Uint8Array(TAR_RECORD_BYTES)])), {
    append: true,
  });
  Deno.renameSync(partial, target);
  console.log(`${target}: ${(Deno.statSync(target).size / 1e6).toFixed(1)} MB`);
}

if (import.meta.main) await buildPortable(Deno.args[0] ?? join(ROOT, "dist/ptc"));
