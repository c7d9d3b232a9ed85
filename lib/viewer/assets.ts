/** The page, embedded. Its modules are served as they are written, with their types blanked. */

import { createHash } from "node:crypto";
import { stripTypeScriptTypes } from "node:module";
import preact from "preact" with { type: "text" };
import hooks from "preact/hooks" with { type: "text" };
import api from "./page/api.ts" with { type: "text" };
import baseStyle from "./page/base.css" with { type: "text" };
import code from "./page/code.ts" with { type: "text" };
import compare from "./page/compare.ts" with { type: "text" };
import dom from "./page/dom.ts" with { type: "text" };
import format from "./page/format.ts" with { type: "text" };
import limits from "./page/limits.ts" with { type: "text" };
import list from "./page/list.ts" with { type: "text" };
import main from "./page/main.ts" with { type: "text" };
import parts from "./page/parts.ts" with { type: "text" };
import repl from "./page/repl.ts" with { type: "text" };
import runStyle from "./page/run.css" with { type: "text" };
import run from "./page/run.ts" with { type: "text" };
import textStyle from "./page/text.css" with { type: "text" };
import timeline from "./page/timeline.ts" with { type: "text" };

const MODULES = { api, code, compare, dom, format, limits, list, main, parts, repl, run, timeline };
const IMPORT_MAP = '{"imports":{"preact":"./preact.js","preact/hooks":"./hooks.js"}}';
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">
<path fill="#7a48d6" d="M1 2h7v3H1z"/><path fill="#2463d6" d="M5 6.5h10v3H5z"/>
<path fill="#0b7f80" d="M8 11h5v3H8z"/></svg>`;

export interface Asset {
  readonly type: string;
  readonly text: string;
}

/** Every file of the page, by its path. */
export function pageAssets(): ReadonlyMap<string, Asset> {
  const scripts: Record<string, string> = { "preact.js": preact, "hooks.js": hooks };
  for (const [name, source] of Object.entries(MODULES)) {
    scripts[`${name}.ts`] = stripTypeScriptTypes(source);
  }
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ptc viewer</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="style.css">
<script type="importmap">${IMPORT_MAP}</script>
${Object.keys(scripts).map((name) => `<link rel="modulepreload" href="${name}">`).join("\n")}
<script type="module" src="main.ts"></script>
`;
  const assets = new Map<string, Asset>([
    ["/", { type: "text/html", text: html }],
    ["/icon.svg", { type: "image/svg+xml", text: ICON }],
    ["/style.css", { type: "text/css", text: baseStyle + runStyle + textStyle }],
  ]);
  for (const [name, text] of Object.entries(scripts)) {
    assets.set(`/${name}`, { type: "text/javascript", text });
  }
  return assets;
}

/** Sent with every answer. Even markup that got into the page could load and run nothing. */
export function securityHeaders(): Record<string, string> {
  const importMap = createHash("sha256").update(IMPORT_MAP).digest("base64");
  return {
    "content-security-policy": [
      "default-src 'none'",
      `script-src 'self' 'sha256-${importMap}'`,
      "style-src 'self'",
      "img-src 'self'",
      "connect-src 'self'",
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'none'",
      "require-trusted-types-for 'script'",
    ].join("; "),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
  };
}
