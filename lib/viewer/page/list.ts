/** The list of runs. */

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { link, useAnswer } from "./api.ts";
import { el, valueOf } from "./dom.ts";
import { count, dollars, moment, percent, plural, shortId } from "./format.ts";
import { badge, chips, FIGURES, loaded, notice, STATUS_WORDS } from "./parts.ts";
import type { ProjectView, RunList, RunRow, SortKey, Status } from "./wire.ts";

const PAGE = 100;
const REFRESH_MS = 1000;
const COLUMNS = FIGURES.filter((figure) => figure[0] !== "programs");

interface Query {
  readonly search: string;
  readonly status: Status | "";
  readonly sort: SortKey;
  readonly order: "asc" | "desc";
  readonly limit: number;
}

/** Outlives the view, so that coming back from a run finds the list as it was left. */
let lastQuery: Query = { search: "", status: "", sort: "started", order: "desc", limit: PAGE };

export function ListView({ project }: { project: ProjectView }): ComponentChildren {
  const [query, setQuery] = useState(lastQuery);
  const [picked, setPicked] = useState<string[]>([]);
  const change = (changes: Partial<Query>) =>
    setQuery(lastQuery = { ...lastQuery, limit: PAGE, ...changes });
  const pick = (id: string) =>
    setPicked(picked.includes(id) ? picked.filter((it) => it !== id) : [...picked.slice(-1), id]);
  const parameters = new URLSearchParams({ ...query, limit: String(query.limit) });

  return loaded(useAnswer<RunList>(`runs?${parameters}`, REFRESH_MS), (list) => [
    el("div.title", el("h1", "Runs"), el("span.muted", totals(list))),
    toolbar(list, query, change, picked),
    list.rows.length
      ? el("div.card.flush", table(list.rows, query, change, picked, pick))
      : el("div.card.empty", list.total ? "No run matches." : firstRun(project)),
    list.rows.length < list.matched.runs && el("button.more", {
      onClick: () => change({ limit: query.limit + PAGE }),
    }, `Show more (${count(list.matched.runs - list.rows.length)} left)`),
    leftOut(list),
  ]);
}

function totals({ matched: { runs, tokens, cost }, total }: RunList): string {
  return [
    runs < total ? `${count(runs)} of ${plural(total, "run")}` : plural(total, "run"),
    tokens && `${plural(tokens, "token")} reported`,
    cost && `${dollars(cost)} priced`,
  ].filter(Boolean).join(" · ");
}

function firstRun({ file, tracing }: ProjectView): ComponentChildren {
  return [
    el("h2", "No runs yet"),
    !tracing && el("p", "Set ", el("code", "artifacts.trace"), " to true in the project file."),
    el("p", "Each ", el("code", `ptc run ${file}`), " appears here when it ends."),
  ];
}

type Change = (changes: Partial<Query>) => void;

function toolbar({ counts }: RunList, query: Query, change: Change, picked: string[]): VNode {
  const choice = (status: Query["status"], word: string, runs: number) =>
    el(
      "button",
      {
        "aria-pressed": query.status === status,
        onClick: () => change({ status }),
      },
      word,
      el("span.muted", count(runs)),
    );
  return el(
    "div.toolbar",
    el("input", {
      type: "search",
      "aria-label": "Filter runs",
      placeholder: "Filter by id, error, provider, model or tag",
      value: query.search,
      onInput: (event: Event) => change({ search: valueOf(event) }),
    }),
    el(
      "div.choices",
      choice("", "All", counts.ok + counts.error + counts.open),
      (["ok", "error", "open"] as const)
        .filter((status) => status !== "open" || counts.open || query.status === status)
        .map((status) => choice(status, STATUS_WORDS[status], counts[status])),
    ),
    picked.length === 2
      ? el("a.button.primary", { href: link("compare", ...picked) }, "Compare")
      : el("button", { disabled: true }, "Tick two to compare"),
  );
}

function table(
  rows: readonly RunRow[],
  { sort, order }: Query,
  change: Change,
  picked: string[],
  pick: (id: string) => void,
): VNode {
  const longest = rows.reduce((most, row) => Math.max(most, row.duration ?? 0), 1);
  const heading = (key: SortKey, title: string) =>
    el(
      "th",
      {
        class: key !== "started" && "number",
        "aria-sort": key === sort ? `${order}ending` : undefined,
      },
      el("button", {
        onClick: () =>
          change({ sort: key, order: key === sort && order === "desc" ? "asc" : "desc" }),
      }, title),
    );
  const line = (row: RunRow) =>
    el(
      "tr",
      { key: row.id },
      el(
        "td",
        el("input", {
          type: "checkbox",
          "aria-label": `Compare ${row.id}`,
          checked: picked.includes(row.id),
          onChange: () => pick(row.id),
        }),
      ),
      el("td", badge(row.status)),
      el(
        "td.run",
        el(
          "a",
          { href: link("run", row.id), title: row.id },
          el("b.mono", shortId(row.id)),
          row.reason && el("span.reason.mono", row.reason),
          chips(row),
        ),
      ),
      el("td.muted", moment(row.started)),
      COLUMNS.map(([key, , format]) =>
        el(
          "td.number",
          { class: !row[key] && "muted" },
          format(row[key]),
          key === "duration" &&
            el("span.meter", el("i", { style: { width: percent((row.duration ?? 0) / longest) } })),
        )
      ),
    );
  const headings = [
    el("td"),
    el("th", "Status"),
    el("th", "Run"),
    heading("started", "Started"),
    COLUMNS.map(([key, title]) => heading(key, title)),
  ];
  return el("table.runs", el("thead", el("tr", headings)), el("tbody", rows.map(line)));
}

function leftOut({ withheld, unreadable }: RunList): ComponentChildren {
  return [
    withheld > 0 && notice(
      `Not listed: ${plural(withheld, "private trace")}. To see private runs, set `,
      el("code", "viewer.private"),
      " to true in the project file and start the viewer again.",
    ),
    unreadable.count > 0 && el(
      "details.notice",
      el("summary", `Not listed: ${plural(unreadable.count, "file")} that cannot be read`),
      unreadable.first.map(({ file, reason }) => el("p", el("code", file), ` ${reason}`)),
    ),
  ];
}
