/** Each way to install ptc, tried outside the checkout by running the demo agent. Needs npm. */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { finished, folder, ROOT } from "../support/ptc.ts";

async function sh(command, cwd, options = {}) {
  const streams = { stdin: "null", stdout: "piped", stderr: "piped" };
  const { code, stdout, stderr } = await finished(
    new Deno.Command("/bin/sh", { args: ["-ec", command], cwd, ...streams, ...options }).spawn(),
  );
  assert.equal(code, 0, `${command}\n${stderr}`);
  return { stdout, stderr };
}

/** A PATH with the programs that the portable file may use, and neither Node nor Deno. */
async function barePath(place) {
  const programs = "gzip tar tail mkdir mktemp ln rm id realpath";
  await sh(`mkdir bare; for it in ${programs}; do ln -s "$(command -v $it)" bare; done`, place.dir);
  return place.path("bare");
}

async function assertDemo(ptc, place) {
  const env = { PATH: await barePath(place), HOME: place.path("home") };
  await sh(`${ptc} init demo --example file-agent`, place.dir, { env, clearEnv: true });
  // The server is installed beforehand: ptc gives it none of this machine's registry settings.
  const server = JSON.parse(place.read("demo/ptc-host.json")).install.files.transport.args
    .find((word) => word.startsWith("npm:"));
  await sh(`"${Deno.execPath()}" cache --quiet ${server}`, place.path("demo"), {
    env: { DENO_DIR: place.path("home/.cache/deno") },
  });
  const { stdout } = await sh(`${ptc} run demo`, place.dir, { env, clearEnv: true });
  assert.equal(JSON.parse(stdout).total, 3241);
}

const clone = (place, name) => sh(`git clone --quiet "${ROOT}" "${name}"`, place.dir);
const task = `"${Deno.execPath()}" task --quiet`;

Deno.test("the portable file", async (t) => {
  using place = folder();
  const ptc = place.path("root/bin/ptc");

  await t.step("is put in place by deno task install", async () => {
    await clone(place, "one");
    await sh(`${task} install`, place.path("one"), {
      env: { DENO_INSTALL_ROOT: dirname(dirname(ptc)) },
    });
    await assertDemo(ptc, place);
  });

  await t.step("has the same bytes when built in another folder", async () => {
    await clone(place, "deeper/twö 2");
    await sh(`umask 077; TZ=Asia/Tokyo ${task} build:portable`, place.path("deeper/twö 2"));
    const sum = (path) => createHash("sha256").update(Deno.readFileSync(path)).digest("hex");
    assert.equal(sum(place.path("deeper/twö 2/dist/ptc")), sum(ptc));
  });

  await t.step("holds an archive that is properly ended, whatever its size", () => {
    const file = Buffer.from(Deno.readFileSync(ptc));
    const archive = gunzipSync(file.subarray(file.indexOf("\x1f\x8b", 0, "latin1")));
    assert.ok(archive.subarray(-10_240).every((byte) => byte === 0));
  });

  await t.step("unpacks once when several start together", async () => {
    const env = { XDG_CACHE_HOME: place.path("race") };
    const starts = Array.from({ length: 6 }, () => sh(`${ptc} --version`, place.dir, { env }));
    for (const { stdout, stderr } of await Promise.all(starts)) {
      assert.deepEqual([/^\d/.test(stdout), stderr], [true, ""]);
    }
    assert.equal(place.list("race/ptc").length, 2, "one folder, and the link to it");
  });

  await t.step("works with a read-only home, and once its cache is read-only too", async () => {
    // Root may write anywhere.
    const user = Deno.uid() === 0 ? { uid: 65534, gid: 65534 } : {};
    await sh("chmod 755 .; mkdir -m 555 frozen; mkdir -m 1777 tmp", place.dir);
    const env = { PATH: place.path("bare"), HOME: place.path("frozen"), TMPDIR: place.path("tmp") };
    const options = { env, clearEnv: true, ...user };
    const greeting = { stdout: '{"greeting":"Hello, world!"}\n', stderr: "" };
    await sh(`${ptc} init hello`, place.path("tmp"), options);
    assert.deepEqual(await sh(`${ptc} run hello`, place.path("tmp"), options), greeting);
    await sh("chmod -R a-w tmp/ptc-*", place.dir);
    const again = await sh(`${ptc} run hello`, place.path("tmp"), options)
      .finally(() => sh("chmod -R u+w tmp", place.dir));
    assert.deepEqual(again, greeting);
  });
});

Deno.test("npm installs a tarball", async () => {
  using place = folder();
  await clone(place, "source");
  await sh(`${task} build:npm; npm pack --silent --pack-destination ..`, place.path("source"));
  await sh("npm install --global --silent --prefix root ./ptc-*.tgz", place.dir);
  await assertDemo(join(place.dir, "root/bin/ptc"), place);
});

Deno.test("npm installs a git URL", async () => {
  using place = folder();
  await sh(`npm install --global --silent --prefix root "git+file://${ROOT}"`, place.dir);
  await sh("root/bin/ptc --version", place.dir);
  await assertDemo(join(place.dir, "root/bin/ptc"), place);
});
