import { discard } from "../host/disk.ts";
import { printNotice } from "./terminal.ts";

/**
 * Shows `url` in the user's browser. Other users can read a command line, so a `secret` address
 * goes into an owner-only page that leads there. Disposing of the result removes that page.
 */
export function openBrowser(url: string, secret: boolean): Disposable {
  const opener = Deno.build.os === "darwin" ? "open" : "xdg-open";
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  let page: string | undefined;
  try {
    if (secret) {
      page = Deno.makeTempFileSync({ prefix: "ptc-viewer-", suffix: ".html" });
      Deno.writeTextFileSync(
        page,
        `<!doctype html><meta http-equiv="refresh" content="0;url=${url}">`,
      );
    }
    new Deno.Command(opener, { args: [page ?? url], detached: true, ...streams }).spawn().unref();
  } catch {
    printNotice(`warning: ${opener} could not be started; open the address yourself`);
  }
  return { [Symbol.dispose]: () => void (page && discard(page)) };
}
