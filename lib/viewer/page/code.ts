/** Recorded text: programs, payloads and messages. */

import { type ComponentChildren, h, type VNode } from "preact";
import { useState } from "preact/hooks";
import { el } from "./dom.ts";
import { count } from "./format.ts";
import type { Block, Excerpt } from "./wire.ts";

type Language = Exclude<Block["language"], "program">;

/** Longer text waits for a click, and is then left uncoloured. */
const SHOWN_CHARS = 20_000;

const TOKENS = {
  lisp:
    /(?<comment>;.*)|(?<string>"(?:[^"\\]|\\[^])*"?|\\\S)|(?<key>:[^\s()[\]{}",]+)|(?<number>-?\d[\w.]*)|(?<=\()(?<head>[^\s()[\]{}",]+)|[^\s()[\]{}",]+/g,
  json:
    /(?<key>"(?:[^"\\]|\\.)*"(?=:))|(?<string>"(?:[^"\\]|\\.)*"?)|(?<number>-?\d[\w.+-]*|true|false|null)/g,
};

/** The lines of `text`, each a list of coloured and plain pieces. */
function colour(text: string, language: Language): ComponentChildren[][] {
  const lines: ComponentChildren[][] = [[]];
  const plain = language === "text" || text.length > SHOWN_CHARS;
  const add = (piece: string, kind?: string) =>
    piece.split("\n").forEach((part, i) => {
      if (i > 0) lines.push([]);
      if (part) lines.at(-1)!.push(kind ? el(`span.t-${kind}`, part) : part);
    });
  let done = 0;
  for (const match of plain ? [] : text.matchAll(TOKENS[language])) {
    const kind = Object.keys(match.groups!).find((name) => match.groups![name]);
    if (!kind) continue;
    add(text.slice(done, match.index));
    add(match[0], kind);
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return lines;
}

/** A program with line numbers from `first`. `column` puts a caret beneath the marked line. */
function listing(text: string, first: number, marked?: number, column?: number): VNode {
  const source = text.split("\n");
  const lines = colour(text.trimEnd(), "lisp").map((pieces, i) => {
    const isMarked = first + i === marked;
    const indent = isMarked && column && [...source[i]].slice(0, column - 1).join("");
    return el(
      "span.line",
      { "data-line": first + i, class: isMarked && "marked" },
      pieces,
      "\n",
      typeof indent === "string" && el("span.caret", el("i", indent), "^"),
    );
  });
  return el("pre.code.numbered", { tabIndex: 0 }, lines);
}

export function excerptView({ name, line, column, lines }: Excerpt): VNode {
  return el(
    "figure.block",
    el("figcaption", `${name}, line ${line}, column ${column}`),
    lines
      ? listing(lines.text, lines.first, line, column)
      : el("p.muted", "The source has changed since this run, so the line is not shown."),
  );
}

export function codeView(text: string, language: Language): VNode {
  const lines = text.length > SHOWN_CHARS ? text : colour(text, language).map((it) => [it, "\n"]);
  return el(`pre.code.${language}`, { tabIndex: 0 }, lines);
}

function BlockView({ title, language, text, line, failed }: Block): VNode {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : text.slice(0, SHOWN_CHARS);
  return el(
    "figure.block",
    { class: failed && "failed" },
    title && el("figcaption", title),
    language === "program" ? listing(shown, 1, line) : codeView(shown, language),
    shown.length < text.length &&
      el("button", { onClick: () => setWhole(true) }, `Show all ${count(text.length)} characters`),
  );
}

export function blockViews(blocks: readonly Block[]): ComponentChildren {
  return blocks.map((block) => h(BlockView, block));
}
