import assert from "node:assert/strict";
import { readEnvFile } from "../../lib/config/env_file.ts";
import { resolveCredentials } from "../../providers/credentials.ts";
import { http, inFolder, patch, planWith, refusal, stdio } from "./helpers.ts";

const child = patch(stdio, { transport: { env: { TOKEN: { binding: "key" } } } });
const remote = patch(http, { transport: { auth: [{ scheme: "bearer", binding: "key" }] } });

async function resolve(declared, files = {}, envValues = {}, installation = child) {
  const [selection] = (await planWith(installation)).selections;
  return inFolder({ "conf/.keep": "", ...files }, (dir) => {
    const credentials = { key: typeof declared === "function" ? declared(dir) : declared };
    return resolveCredentials({ ...selection, credentials }, { hostDir: `${dir}/conf`, envValues })
      .get("key");
  });
}

Deno.test("every source is trimmed, and keeps its interior", async () => {
  assert.equal(await resolve({ literal: " a\n b\n" }), "a\n b");
  assert.equal(
    await resolve({ file: "link" }, {
      "conf/link": { symlink: "real" },
      "conf/real": "\ufeffs3cret\r\n",
    }),
    "s3cret",
  );
  assert.equal(await resolve((dir) => ({ file: `${dir}/token` }), { token: "s3cret" }), "s3cret");
  assert.equal(await resolve({ env: "PATH" }), Deno.env.get("PATH"));
  assert.equal(await resolve({ env: "PATH" }, {}, { PATH: " s3cret " }), "s3cret");
});

Deno.test("a missing, empty, oversized or escaping credential is unavailable", async () => {
  // deno-fmt-ignore
  for (const args of [
    [{ env: "PTC_TEST_UNSET" }],
    [{ env: "PATH" }, {}, { PATH: "" }],
    [{ literal: " \n" }],
    [{ file: "." }],
    [{ file: "big" }, { "conf/big": "s3cret".padEnd(65_537) }],
    [{ file: "../conf-other/token" }, { "conf-other/token": "s3cret" }],
    [{ file: "link/token" }, { "conf/link": { symlink: ".." }, token: "s3cret" }],
  ]) {
    const fault = await refusal(resolve(...args));
    assert.equal(fault.code, "credential_unavailable");
    assert.doesNotMatch(JSON.stringify(fault), /s3cret/);
  }
});

Deno.test("a header credential with a line break is rejected", async () => {
  const fault = await refusal(resolve({ literal: "s3cret\nX: 1" }, {}, {}, remote));
  assert.equal(fault.code, "authentication_rejected");
  assert.doesNotMatch(JSON.stringify(fault), /s3cret/);
});

const readEnv = (files, path = "vars.env") =>
  inFolder(
    files,
    (dir) =>
      readEnvFile({ path, within: dir }, [{
        credentials: { a: { env: "A" }, b: { env: "B" }, c: { env: "C" } },
      }]),
  );

Deno.test("an env file yields only bound variables, however it was saved", async () => {
  const text = '\ufeffA=é=1\r\n\r\n# note\r\nOTHER=2\r\nB=\r\nexport C="x\r\ny #z"';
  assert.deepEqual(await readEnv({ "vars.env": text }), { A: "é=1", B: "", C: "x\ny #z" });
});

Deno.test("a key in an env file keeps its $, # and quotes, and its last assignment counts", async () => {
  for (const key of ["a#b", "#a", "a b#c#", "pa$$w$ORD", "a${B}", `a"b'`, '{"a":"b#c"}']) {
    const text = `## A="\nA=\${OLD}\nA=${key}\nB=${key} # it's b\nC=\`${key}\`#c\n`;
    assert.deepEqual(await readEnv({ "vars.env": text }), { A: key, B: key, C: key });
  }
});

Deno.test("each fault of an env file has its own code", async () => {
  // deno-fmt-ignore
  for (const [code, files] of [
    ["not_found", {}],
    ["not_regular", { "vars.env/x": "" }],
    ["unreadable", { "vars.env": { symlink: "vars.env" } }],
    ["too_large", { "vars.env": "".padEnd(1_000_001) }],
    ["invalid_utf8", { "vars.env": new Uint8Array([0xff]) }],
  ]) assert.equal((await refusal(readEnv(files))).code, `environment_file_${code}`);
});

Deno.test("an env file never yields another line, a cut value or a silent fallback", async () => {
  const read = (text) => readEnv({ "vars.env": text });
  assert.deepEqual(await read("A= \nOTHER=secret\nB=b # note\nC.x: 1"), { A: "", B: "b" });
  const unclosed = ['A="a\nOTHER="secret"', 'A="a\nOTHER=secret\nD=""', "A='a\nD=secret\n# don't"];
  for (const line of [...unclosed, 'A="a\\nb"c', "A: a", "set A=a", "$env:A='a'", "A"]) {
    await assert.rejects(async () => await read(`B=1\n${line}\n`), ({ diagnostic }) => {
      assert.deepEqual([diagnostic.code, diagnostic.terminal.line], [
        "environment_file_unreadable",
        2,
      ]);
      return true;
    });
  }
});
