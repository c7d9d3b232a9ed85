/** The sweep of faults_test.ts proves something only if a faulty ptc would fail it. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { broken } from "../faults/promises.ts";
import { runWith, withInjector } from "../faults/scenario.ts";

/** By the promise that it breaks: the entry point, its bad code, and the fault that shows it. */
const PLANTED = {
  "a repeated write": ["provider_worker", () => {
    const once = fetch;
    globalThis.fetch = (url, init) => once(url, init).catch(() => once(url, init));
  }, { at: "https answer 6", how: "cut" }],
  "a leaked secret": ["provider_worker", () => {
    const quiet = fetch;
    globalThis.fetch = (url, init) =>
      quiet(url, init).catch((error) => (console.error(init.headers), Promise.reject(error)));
  }, { at: "https answer 5", how: "drop" }],
  "an unbalanced budget": ["main", () => {
    const write = Deno.writeTextFileSync;
    Deno.writeTextFileSync = (path, text, options) =>
      write(path, text.replace('"charged":45', '"charged":30'), options);
  }, {}],
  "a partial artifact": ["main", () => {
    const link = Deno.linkSync;
    Deno.linkSync = (from, to) =>
      to.endsWith(".json") ? Deno.writeTextFileSync(to, "{") : link(from, to);
  }, {}],
  "a live child": ["launcher", () => {
    const kill = Deno.kill;
    Deno.kill = (id, signal) => kill(Math.abs(id), signal);
  }, {}],
  "an unclassified error": ["main", () => {
    const spawn = Deno.Command.prototype.spawn;
    Deno.Command.prototype.spawn = function () {
      Deno.stat("missing");
      return spawn.call(this);
    };
  }, { how: "kill" }],
};

Deno.test("the checks pass ptc, and catch each planted fault", async () => {
  await withInjector(async (dir) => {
    const sound = await runWith(dir, { at: "https answer 6", how: "cut" });
    assert.deepEqual([broken(sound), sound.writes], [[], [
      "stdio caller-first",
      "https caller-first",
    ]], sound.stderr);
    assert.match(sound.stderr, /tool\/https\.append may have written/);

    for (const [promise, [entry, code, fault]] of Object.entries(PLANTED)) {
      const path = join(dir, `${entry}.js`);
      const original = Deno.readTextFileSync(path);
      Deno.writeTextFileSync(path, `(${code})();${original}`);
      const found = broken(await runWith(dir, fault));
      Deno.writeTextFileSync(path, original);
      assert(found.some((problem) => problem.startsWith(promise)), `${promise} is not in ${found}`);
    }
  });
});
