/** The viewer in Chromium. With SCREENSHOTS=DIR, each view is saved there, light and dark. */

import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser } from "../support/browser.ts";
import { PTC, ROOT } from "../support/ptc.ts";
import { HOSTILE, projectFile, shopProject, startViewer } from "../support/viewer.ts";

const SCREENSHOTS = Deno.env.get("SCREENSHOTS");
const FOREIGN = "cmd-3yeqj14nd53b67bmd0emf9zkk3";
const MARKUP = "<img src=x onerror=alert(1)>";

/** A real trace, with markup in its id and in every text that does not give it its structure. */
function withMarkup(trace) {
  const structural = /^(type|timestamp|environment|status|outcome|hash|\w+_id)$/;
  const marked = (key, value) =>
    /^(run|trace)_id$/.test(key)
      ? MARKUP
      : typeof value === "string" && !structural.test(key)
      ? `${value} ${MARKUP}`
      : value;
  return trace.trim().split("\n").map((line) => JSON.stringify(JSON.parse(line, marked))).join(
    "\n",
  );
}

Deno.test("the viewer in Chromium", async (t) => {
  using shop = await shopProject(250);
  const { restock, stuck, hostile, broken } = shop.ids;
  shop.write("ptc-project.json", projectFile({ private: true, repl: true }));
  await using viewer = await startViewer(shop.dir);
  await using browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 } });
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => (complaints.push("a script ran"), dialog.dismiss()));
  const [home] = viewer.url.split("#");
  page.on("request", (it) => it.url().startsWith(home) || complaints.push(it.url()));
  await page.goto(viewer.url);

  const open = (route) => page.goto(`${home}#/${route}`);
  const sees = (text, within = "main") => page.locator(within).getByText(text).first().waitFor();
  const press = (name) => page.getByRole("button", { name }).first().click();
  const follow = (name) => page.getByRole("link", { name }).first().click();
  const rowCount = async (n) => {
    await page.locator("tbody tr").nth(n - 1).waitFor();
    await page.locator("tbody tr").nth(n).waitFor({ state: "detached" });
  };
  const shoot = async (name) => {
    for (const colorScheme of SCREENSHOTS ? ["dark", "light"] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({
        path: join(SCREENSHOTS, `${name}-${colorScheme}.png`),
        fullPage: true,
      });
    }
  };
  const step = (name, body) =>
    t.step(name, async () => {
      await body();
      assert.deepEqual(complaints.splice(0), []);
    });

  await step("the list filters, sorts and picks up new runs", async () => {
    await open("");
    await rowCount(5);
    cpSync(join(ROOT, "fixtures/traces"), shop.path(".ptc/traces"), { recursive: true });
    await rowCount(7);
    await shoot("list");
    await press(/^Failed/);
    await rowCount(3);
    await page.getByRole("searchbox").fill("turn_limit");
    await rowCount(1);
    await sees("2,710", "tbody");
    await page.getByRole("searchbox").fill("");
    await press(/^All/);
    await press("Cost");
    await sees("$0.0166", "tbody tr:first-child");
  });

  await step(
    "the timeline draws parallel calls as overlapping, and opens their payloads",
    async () => {
      await follow(restock.slice(0, 12));
      await sees("peak 4");
      const boxes = async (selector) =>
        Promise.all((await page.locator(`${selector} .bar`).all()).map((bar) => bar.boundingBox()));
      const calls = await boxes(".step:has-text('warehouse.stock')");
      const [first, second] = await boxes(".step.model");
      const [starts, ends] = [calls.map(({ x }) => x), calls.map(({ x, width }) => x + width)];
      assert.ok(Math.max(...starts) < Math.min(...ends));
      assert.ok(
        first.x + first.width <= Math.min(...starts) + 1 && Math.max(...ends) <= second.x + 1,
      );
      await sees("6 / 12", ".limits li:has-text('mission_capability_calls')");
      await shoot("run");
      await press(/^orders\.find/);
      await sees("12345678901234567890", ".detail");
      await page.getByLabel("Runtime calls").check();
      await sees("kernel-eval");
    },
  );

  await step("the tabs show the conversation, the programs and the setup", async () => {
    await follow("Conversation");
    await sees("I will ask all four warehouses at once.");
    await shoot("conversation");
    await page.locator(".from-system summary").click();
    await sees("tool/warehouse.stock", ".from-system");
    await follow("Programs");
    await sees("str/splitlines", ".line.marked");
    await shoot("programs");
    await follow("Setup");
    await sees("carrier.quote, orders.find, warehouse.stock");
    await sees("agent.core", ".from-component");
    await shoot("setup");
  });

  await step("a failure shows its line, and leads to the step that failed", async () => {
    await open(`run/${broken}`);
    await sees("(quot sum (count totals))", ".failure .line.marked");
    await open(`run/${stuck}`);
    await sees("(inc rows)", ".failure .line.marked");
    await shoot("failure");
    await follow("program 2: type_error");
    await sees("inc expects a number", ".detail");
  });

  await step("two runs are compared, and the step at which they part is marked", async () => {
    await follow("Runs");
    await page.getByLabel(`Compare ${restock}`).check();
    await page.getByLabel(`Compare ${stuck}`).check();
    await follow("Compare");
    await sees("−1,722", "tr:has-text('Tokens')");
    const marked = await page.locator(".step.marked .name").allTextContents();
    assert.deepEqual(marked, ["program 2unbound_var", "program 2type_error"]);
    await shoot("compare");
  });

  await step("a trace that PtcRunner wrote opens", async () => {
    await open(`run/${FOREIGN}`);
    await sees("program 10");
    await follow("Conversation");
    await sees("left no inspection file");
  });

  await step("recorded markup stays text in every view", async () => {
    shop.write(`.ptc/traces/${MARKUP}.jsonl`, withMarkup(shop.read(`.ptc/traces/${stuck}.jsonl`)));
    shop.write(`.ptc/traces/bad ${MARKUP}.jsonl`, HOSTILE);
    const id = encodeURIComponent(MARKUP);
    const tabs = (id, ...names) => names.map((name) => `run/${id}/${name}`);
    const routes = [
      "",
      `compare/${id}/${hostile}`,
      ...tabs(id, "timeline", "setup"),
      ...tabs(hostile, "timeline", "conversation", "programs"),
      ...tabs(broken, "timeline"),
    ];
    for (const route of routes) {
      await open(route);
      await page.reload({ waitUntil: route ? "networkidle" : "load" });
      for (const row of await page.locator("button.row").all()) await row.click();
      await page.getByText("Loading…").first().waitFor({ state: "detached" });
      await sees(MARKUP);
      assert.equal(await page.locator("body :is(img, script)").count(), 0, route);
    }
  });

  await step("the REPL evaluates, and Stop ends the form but not the session", async () => {
    await follow("REPL");
    const enter = async (form) => {
      await page.getByRole("button", { name: "Evaluate" }).waitFor();
      await page.getByRole("textbox").fill(form);
      await page.keyboard.press("Enter");
    };
    await enter('(def failed (analysis/runs {"status" "error" "limit" 2}))');
    await sees("#'failed", ".block");
    await enter("(loop [] (recur))");
    await press("Stop");
    await sees("Stopped.");
    await enter('(map #(get % "terminal_reason") (get failed "items"))');
    await page.locator(".block").getByText("explicit_failure").waitFor({ timeout: 15_000 });
    await shoot("repl");
  });

  await step("the list says so when the viewer has stopped", async () => {
    await follow("Runs");
    await sees("Tick two");
    await viewer.stop();
    await sees("does not answer");
    complaints.length = 0;
  });

  await t.step("a token is needed, and is taken out of the address", async () => {
    const token = "t".repeat(32);
    await using guarded = await startViewer(shop.dir, [], { PTC_VIEWER_TOKEN: token });
    await page.goto(guarded.url);
    await sees("needs its token");
    await page.goto(`${guarded.url}#token=${token}`);
    await sees("$0.0166");
    assert.equal(page.url(), `${guarded.url}#/`);
  });

  await t.step("the browser is sent there with no token on a command line", async () => {
    shop.write("ptc-project.json", projectFile({ private: true, open: true }));
    shop.write("bin/xdg-open", '#!/bin/sh\nprintf %s "$*" > opening && mv opening opened\n');
    Deno.chmodSync(shop.path("bin/xdg-open"), 0o700);
    const terminal = new Deno.Command("script", {
      args: ["-qec", `exec ${PTC.join(" ")} viewer .`, "/dev/null"],
      cwd: shop.dir,
      env: { PATH: `${shop.path("bin")}:${Deno.env.get("PATH")}` },
      stdin: "piped",
      stdout: "null",
    }).spawn();
    try {
      for (let i = 0; i < 400 && !existsSync(shop.path("opened")); i++) {
        await page.waitForTimeout(50);
      }
      assert.equal(Deno.statSync(shop.read("opened")).mode & 0o777, 0o600);
      await page.goto(`file://${shop.read("opened")}`, { waitUntil: "commit" });
      await sees("$0.0166");
    } finally {
      await new Response("\x03").body.pipeTo(terminal.stdin);
      await terminal.status;
    }
    assert.ok(!existsSync(shop.read("opened")));
  });
});
