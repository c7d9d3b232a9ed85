/// <reference lib="dom" />

/** From starting `ptc viewer` to its list of runs drawn in a Chromium that is already open. */

import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { launchBrowser } from "../../tests/support/browser.ts";
import { ROOT } from "../bundle.ts";
import { median, ms, printTable, PTC, times } from "./measure.ts";

const SIZES = [1, 1_000, 10_000];
const ROUNDS = 5;
/** An agent's ten turns, in 114 events and 40 kB. */
const SAMPLE = "cmd-3yeqj14nd53b67bmd0emf9zkk3";

export async function run(scratch: string): Promise<void> {
  const projects = SIZES.map((runs) => project(join(scratch, `${runs}`), runs));
  await using browser = await launchBrowser();
  const samples = SIZES.map((): Timing[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, runs] of SIZES.entries()) {
      samples[i].push(await open(browser, projects[i], runs));
    }
  }
  const [list, one] = (["list", "one"] as const)
    .map((key) => samples.map((timings) => median(timings.map((timing) => timing[key]))));
  printTable(
    "Viewer",
    ["Runs", "Start to list", "Against 1,000", "Click to timeline"],
    SIZES.map((
      runs,
      i,
    ) => [runs.toLocaleString("en-US"), ms(list[i]), times(list[i] / list[1]), ms(one[i])]),
  );
}

function project(dir: string, runs: number): string {
  cpSync(
    join(ROOT, "fixtures/examples/file-agent/ptc-project.json"),
    join(dir, "ptc-project.json"),
  );
  const traces = join(dir, ".ptc/traces");
  Deno.mkdirSync(traces, { recursive: true });
  const sample = Deno.readTextFileSync(join(ROOT, `fixtures/traces/${SAMPLE}.jsonl`));
  for (let i = 0; i < runs; i++) {
    const id = `cmd-${String(i).padStart(26, "0")}`;
    Deno.writeTextFileSync(join(traces, `${id}.jsonl`), sample.replaceAll(SAMPLE, id));
  }
  return dir;
}

interface Timing {
  readonly list: number;
  readonly one: number;
}

async function open(browser: Browser, dir: string, runs: number): Promise<Timing> {
  await using page = await browser.newPage();
  // Locators back off between looks; this looks at every frame.
  const drawn = (text: string) =>
    page.waitForFunction((text) => document.body?.textContent.includes(text), text);
  const started = performance.now();
  await using viewer = new Deno.Command(PTC, { args: ["viewer", dir], stdout: "piped" }).spawn();
  const { value } = await viewer.stdout.getReader().read();
  await page.goto(new TextDecoder().decode(value).trim(), { waitUntil: "commit" });
  await drawn(`Runs${runs.toLocaleString("en-US")} run`);
  const listed = performance.now();
  await page.evaluate(() => document.querySelector<HTMLElement>("tbody a")!.click());
  await drawn("program 10");
  return { list: listed - started, one: performance.now() - listed };
}
