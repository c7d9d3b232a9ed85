/** A headless Chromium: the one that `CHROMIUM` names, or else `chromium` on the PATH. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

export function launchBrowser(): Promise<Browser> {
  const executablePath = Deno.env.get("CHROMIUM") ??
    Deno.env.get("PATH")!.split(delimiter).map((dir) => join(dir, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("Install chromium, or set CHROMIUM to a Chrome executable.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
