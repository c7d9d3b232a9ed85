import assert from "node:assert/strict";
import { application, folder } from "../support/ptc.ts";

/** What a new user types, and what the answer must tell them. */
const SLIPS = [
  ["run ptc-host.json", /looks like a host document/],
  ["run ptc.json --host-config ptc.json", /looks like a manifest/],
  ["run kindless.json", /"kind": "ptc-project"/],
  ["run main.clj", /Name the manifest that lists this file/],
  ["run .", /Name the file to use: ptc\.json\./],
  ['run ptc.json --input {"a":1}', /pipe the JSON in/],
  ["models ptc-host.json", /--host-config FILE/],
  ["doctor ptc.json --env-file .env", /Add --connect/],
  ["ptc.json", /ptc run ptc\.json/],
  ["host", /ptc host diff/],
];

Deno.test("a slip on the command line is told apart, with its remedy", async () => {
  using app = folder({
    ...application("1"),
    "ptc-host.json": { install: {} },
    "kindless.json": { version: 1, application: { path: "ptc.json" } },
  });
  await Promise.all(SLIPS.map(async ([line, remedy]) => {
    const { code, stderr } = await app.ptc(line.split(" "));
    assert([2, 3].includes(code), stderr);
    assert.match(stderr, remedy);
  }));
});
