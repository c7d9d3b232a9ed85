/** Small pieces that several views share. */

import type { ComponentChildren, VNode } from "preact";
import type { Answer } from "./api.ts";
import { el } from "./dom.ts";
import { count, dollars, duration, type Format } from "./format.ts";
import type { Facts, RunRow, Status } from "./wire.ts";

export const STATUS_WORDS: Readonly<Record<Status, string>> = {
  ok: "Succeeded",
  error: "Failed",
  open: "Unfinished",
};

/** The figures of a run: each one's key, title and format. */
export const FIGURES = [
  ["duration", "Duration", duration],
  ["modelCalls", "Model calls", count],
  ["programs", "Programs", count],
  ["toolCalls", "Tool calls", count],
  ["tokens", "Tokens", count],
  ["cost", "Cost", dollars],
] as const satisfies readonly (readonly [keyof RunRow, string, Format])[];

export function badge(status: Status): VNode {
  return el(`span.badge.${status}`, STATUS_WORDS[status]);
}

export function chips(row: RunRow): VNode {
  return el(
    "span.chips",
    row.private && el("span.chip.private", "private"),
    row.labels.map((label) => el("span.chip", { title: label }, label)),
  );
}

export function card(title: ComponentChildren, ...body: ComponentChildren[]): VNode {
  return el("section.card", el("h2", title), ...body);
}

export function notice(...text: ComponentChildren[]): VNode {
  return el("p.notice", { role: "status" }, ...text);
}

export function factList(facts: Facts): VNode {
  return el("dl.facts", facts.map(([name, value]) => [el("dt", name), el("dd", value)]));
}

/** Draws an answer once it is there, beneath its error if it has one. */
export function loaded<T>(
  { value, error }: Answer<T>,
  draw: (value: T) => ComponentChildren,
): ComponentChildren {
  return [
    error && el("p.notice.error", { role: "alert" }, error),
    value === undefined ? !error && el("p.empty", "Loading…") : draw(value),
  ];
}
