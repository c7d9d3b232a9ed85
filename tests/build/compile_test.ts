import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { withBundle } from "../../scripts/bundle.ts";
import { finished, folder, ptc, ROOT } from "../support/ptc.ts";

const TARGET = `${Deno.build.os === "darwin" ? "macos" : "linux"}-${
  Deno.build.arch === "aarch64" ? "arm64" : "x64"
}`;

function build(out, env) {
  const args = ["run", "-A", "scripts/build/compile.ts", "--out", out, TARGET];
  const options = { args, env, cwd: ROOT, stdout: "piped", stderr: "piped" };
  return finished(new Deno.Command(Deno.execPath(), options).spawn());
}

// With Deno in the place of its runtime the file does not run, but it holds what a real one would.
Deno.test("a compiled binary embeds the whole bundle, with flags that never prompt", async () => {
  using out = folder();
  const built = await build(out.dir, { DENORT_BIN: Deno.execPath(), DENO_TLS_CA_STORE: "mozilla" });
  assert.equal(built.code, 0, built.stderr);
  const binary = Buffer.from(Deno.readFileSync(out.path(`ptc-${TARGET}`)));
  const sum = createHash("sha256").update(binary).digest("hex");
  assert.equal(out.read("SHA256SUMS"), `${sum}  ptc-${TARGET}\n`);

  const start = binary.lastIndexOf('{"argv":[]');
  const length = Number(binary.readBigUInt64LE(start - 8));
  const metadata = JSON.parse(binary.toString("utf8", start, start + length));
  assert.equal(metadata.entrypoint_key, "main.js");
  assert.equal(metadata.permissions.prompt, false);
  for (const name of ["env", "net", "read", "run", "write"]) {
    assert.deepEqual(metadata.permissions[`allow_${name}`], [], `${name} is unscoped`);
  }
  assert.deepEqual(metadata.unstable_config.features, ["worker-options"]);
  assert.equal(metadata.code_cache_key, null);
  assert.deepEqual([metadata.ca_stores, metadata.node_modules], [null, null]);

  const embedded = binary.subarray(start);
  const names = await withBundle((_dir, names) => names);
  assert(names.includes("launcher.js") && names.includes("kernel_worker.js"));
  assert.deepEqual(names.filter((name) => !embedded.includes(`"n":"${name}"`)), []);
  for (const text of ["(ns agent.core", "# Architecture", "server-filesystem", "<!doctype html"]) {
    assert(embedded.includes(text), `${text} is embedded`);
  }
});

Deno.test("without the runtime's download, the build names the portable one", async () => {
  using out = folder();
  const refuse = () => new Response(null, { status: 403 });
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, refuse);
  const address = `http://127.0.0.1:${proxy.addr.port}`;
  const env = { DENO_DIR: out.path("cache"), HTTPS_PROXY: address, NO_PROXY: "", no_proxy: "" };
  const { code, stderr } = await build(out.dir, env);
  assert.equal(code, 1);
  assert.match(stderr, /could not download[^]*deno task build:portable/);
});

Deno.test("ptc can be its own launcher, as a compiled binary must", async () => {
  const options = ["--parent", `${Deno.pid}`, "--grace-ms", "100", "--cwd", "/"];
  const launched = await ptc([
    "--stdio-launcher",
    ...options,
    "--",
    "/bin/sh",
    "-c",
    "pwd; exit 3",
  ]);
  assert.deepEqual([launched.code, launched.stdout], [3, "/\n"]);
});
