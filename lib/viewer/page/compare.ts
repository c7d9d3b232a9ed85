/** Two runs side by side. */

import { type ComponentChildren, h, type VNode } from "preact";
import { link } from "./api.ts";
import { el } from "./dom.ts";
import { moment, shortId } from "./format.ts";
import { badge, card, FIGURES, loaded } from "./parts.ts";
import { failureCard, useRun } from "./run.ts";
import { Timeline } from "./timeline.ts";
import type { RunView, Span } from "./wire.ts";

type Pair = readonly [RunView, RunView];

export function ComparePage({ left, right }: { left: string; right: string }): ComponentChildren {
  const [first, second] = [useRun(left), useRun(right)];
  return loaded(first, (a) => loaded(second, (b) => comparison([a, b])));
}

function comparison(runs: Pair): ComponentChildren {
  const extent = Math.max(...runs.map((run) => run.extent));
  const parting = partingOf(runs);
  const verdict = parting ? "The first step that differs is marked." : "The steps are the same.";
  const name = ({ row }: RunView, i: number) =>
    el("a", { href: link("run", row.id) }, el("span.side", "AB"[i]), el("b.mono", shortId(row.id)));
  const head = el("tr", el("td"), runs.map((run, i) => el("th", name(run, i))), el("th", "B − A"));
  return [
    el("div.title", el("h1", "Compare"), el("span.muted", verdict)),
    el("div.card.flush", el("table.compare", el("thead", head), el("tbody", rows(runs)))),
    el(
      "div.pair",
      runs.map((run, i) =>
        el(
          "div.stack",
          card(name(run, i), h(Timeline, { run, extent, marked: parting?.[i]?.id })),
          failureCard(run),
        )
      ),
    ),
  ];
}

function rows(runs: Pair): VNode[] {
  const line = (title: string, cell: (run: RunView) => ComponentChildren, change?: string) =>
    el("tr", el("th", title), runs.map((run) => el("td", cell(run))), el("td.change", change));
  const figures = FIGURES.map(([key, title, format]) => {
    const [a, b] = runs.map((run) => run.row[key]);
    const change = a === null || b === null || a === b
      ? ""
      : `${b > a ? "+" : "−"}${format(Math.abs(b - a))}`;
    return line(title, (run) => format(run.row[key]), change);
  });
  const valueOf = (run: RunView, name: string) => run.setup.find(([it]) => it === name)?.[1] ?? "–";
  const changed = [...new Set(runs.flatMap((run) => run.setup.map(([name]) => name)))]
    .filter((name) => valueOf(runs[0], name) !== valueOf(runs[1], name))
    .map((name) => line(name, (run) => el("span.mono", valueOf(run, name)), "differs"));
  return [
    line("Status", ({ row }) => [badge(row.status), el("span.reason.mono", row.reason)]),
    line("Started", ({ row }) => moment(row.started)),
    ...figures,
    ...changed,
  ];
}

/** The first steps at which the runs did something else, or the same thing with another outcome. */
function partingOf(runs: Pair): (Span | undefined)[] | undefined {
  const [a, b] = runs.map(({ spans }) =>
    spans.filter(({ kind }) => kind !== "runtime" && kind !== "workflow")
  );
  const key = (span?: Span) => span && [span.kind, span.name, span.status, span.hash].join();
  const index = (a.length > b.length ? a : b).findIndex((_, i) => key(a[i]) !== key(b[i]));
  return index < 0 ? undefined : [a[index], b[index]];
}
