/** Standard streams that are closed, full, slow or no longer read. */

import assert from "node:assert/strict";
import { isEnvelope } from "../support/envelope.ts";
import { application, finished, folder, PTC } from "../support/ptc.ts";

const LARGE = '(return (apply str (repeat 900000 "x")))';
const RUN = "run ptc.json --output result.json";

/** Runs `ptc WORDS` in a shell, with `plumbing` after it. */
async function shell(body, words, plumbing) {
  using app = folder(application(body));
  const script = `{ "$@" ${words} --envelope envelope.json; echo $? >status; } ${plumbing}`;
  const { stdout, stderr } = await finished(new Deno.Command("sh", {
    args: ["-c", script, "sh", ...PTC],
    cwd: app.dir,
    stdout: "piped",
    stderr: "piped",
  }).spawn());
  const envelope = JSON.parse(app.read("envelope.json"));
  assert(isEnvelope(envelope), stderr);
  const result = app.list().includes("result.json") ? app.read("result.json") : null;
  return { status: Number(app.read("status")), stdout, stderr, envelope, result };
}

const fullDevice = { ignore: Deno.build.os !== "linux" };

Deno.test(
  "a result that does not fit on stdout is a failure, and is still kept",
  fullDevice,
  async () => {
    for (const words of [RUN, "validate ptc.json"]) {
      const { status, stderr, envelope, result } = await shell("(return 1)", words, ">/dev/full");
      assert.deepEqual([status, envelope.error.code], [7, "result_publication_failed"]);
      assert.match(stderr, /standard output could not be written\n.*No space left/);
      assert.equal(result, words === RUN ? "1\n" : null);
    }
  },
);

Deno.test(
  "a failure keeps its status and envelope without a usable stderr",
  fullDevice,
  async () => {
    for (const plumbing of ["2>/dev/full", "2>&-", "2>&1 | true"]) {
      const { status, envelope } = await shell("(fail 1)", RUN, plumbing);
      assert.deepEqual([status, envelope.error.code], [5, "explicit_failure"], plumbing);
    }
  },
);

Deno.test("a run whose streams are closed or unread still publishes, and only the result", async () => {
  for (const plumbing of ["<&- >&- 2>&-", "| head -c 1"]) {
    const { status, stderr, result } = await shell(LARGE, RUN, plumbing);
    assert.deepEqual([status, stderr, result], [0, "", `"${"x".repeat(900_000)}"\n`], plumbing);
  }
});

Deno.test("a slow reader gets the whole result", async () => {
  const { status, stdout } = await shell(LARGE, RUN, "| { head -c 1; sleep 0.2; cat; }");
  assert.equal(status, 0);
  assert(stdout.length > 890_000 && stdout.endsWith('x"\n'));
});
