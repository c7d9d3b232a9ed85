/** One run. */

import { type ComponentChildren, h, type VNode } from "preact";
import { useState } from "preact/hooks";
import { link, pathOf, useAnswer } from "./api.ts";
import { blockViews, excerptView } from "./code.ts";
import { el } from "./dom.ts";
import { moment, plural } from "./format.ts";
import { limitsCard } from "./limits.ts";
import { badge, card, chips, factList, FIGURES, loaded, notice } from "./parts.ts";
import { legend, Timeline } from "./timeline.ts";
import type { Entry, Facts, RunView } from "./wire.ts";

const TABS = {
  timeline: "Timeline",
  conversation: "Conversation",
  programs: "Programs",
  setup: "Setup",
};
const FAILED_STEPS_SHOWN = 5;

export function useRun(id: string) {
  return useAnswer<RunView>(pathOf("runs", id));
}

export function RunPage(
  { id, tab = "timeline", focus }: { id: string; tab?: string; focus?: string },
): ComponentChildren {
  return loaded(useRun(id), (run) => [
    el(
      "div.title",
      badge(run.row.status),
      el("h1.mono", id),
      chips(run.row),
      el("span.muted.end", moment(run.row.started)),
    ),
    el(
      "dl.figures",
      FIGURES.map(([key, title, format]) =>
        el("div", el("dt", title), el("dd", format(run.row[key])))
      ),
    ),
    run.row.status === "open" && notice("The trace stops before the run's end."),
    run.dropped > 0 && notice(
      `The trace lacks ${
        plural(run.dropped, "event")
      }, so the timeline and some uses are partial. Raise `,
      el("code", "limits.normal_event_count"),
      " or the event limit that was reached.",
    ),
    failureCard(run),
    el(
      "nav.tabs",
      Object.entries(TABS).map(([name, title]) =>
        el("a", { href: link("run", id, name), "aria-current": name === tab && "page" }, title)
      ),
    ),
    body(run, tab, focus),
  ]);
}

function body(run: RunView, tab: string, focus?: string): ComponentChildren {
  const entries = (name: string, none: string) =>
    h(Entries, { key: name, path: pathOf("runs", run.row.id, name), none });
  if (tab === "setup") {
    const isLimit = ([name]: Facts[number]) => name.startsWith("limits.");
    const limits = run.setup.filter(isLimit).map(([name, value]) =>
      [name.split(".")[1], value] as const
    );
    return el(
      "div.overview",
      el(
        "div.stack",
        card("Identity", factList(run.setup.filter((fact) => !isLimit(fact)))),
        !run.withheld && entries("components", ""),
      ),
      limits.length > 0 && card("Effective limits", factList(limits)),
    );
  }
  if (tab !== "conversation" && tab !== "programs") return h(Overview, { run, focus });
  if (run.withheld) {
    return el(
      "div.card.empty",
      el("h2", "This is private evidence"),
      el("p", run.withheld.message),
    );
  }
  return entries(
    tab,
    `This run ${tab === "programs" ? "evaluated no program" : "asked no model"}.`,
  );
}

function Overview({ run, focus }: { run: RunView; focus?: string }): VNode {
  const [runtime, setRuntime] = useState(false);
  const toggle = el("input", {
    type: "checkbox",
    checked: runtime,
    onChange: () => setRuntime(!runtime),
  });
  return el(
    "div.overview",
    el(
      "div.stack",
      card(
        ["Timeline", legend(), el("label.end", toggle, "Runtime calls")],
        h(Timeline, { run, extent: run.extent, runtime, focus }),
      ),
      run.result.length > 0 && card("Result", blockViews(run.result)),
    ),
    limitsCard(run.limits),
  );
}

export function failureCard({ failure, spans, row }: RunView): ComponentChildren {
  if (!failure) return null;
  const { code, message, detail, excerpt, remedy } = failure;
  const failed = spans.filter((span) => span.status === "error" && span.kind !== "workflow");
  return el(
    "section.card.failure",
    el("h2", el("span.mono", code), el("span", message)),
    detail && el("p.cause", detail),
    excerpt && excerptView(excerpt),
    failed.length > 0 && el(
      "p.failed-steps",
      el("b", failed.length > FAILED_STEPS_SHOWN ? "Last failed steps" : "Failed steps"),
      failed.slice(-FAILED_STEPS_SHOWN).map(({ id, name, note }) =>
        el("a.chip", { href: link("run", row.id, "timeline", id) }, `${name}: ${note}`)
      ),
    ),
    remedy && el("p", el("b", "Fix "), remedy),
  );
}

function Entries({ path, none }: { path: string; none: string }): ComponentChildren {
  return loaded(
    useAnswer<Entry[]>(path),
    (entries) =>
      entries.length
        ? el("div.stack", entries.map((entry) => h(EntryView, entry)))
        : none && el("div.card.empty", none),
  );
}

/** System prompts and components are long and seldom wanted, so they start folded. */
function EntryView({ title, tone, note, blocks }: Entry): VNode {
  const [open, setOpen] = useState(tone !== "system" && tone !== "component");
  const onToggle = ({ newState }: ToggleEvent) => setOpen(newState === "open");
  return el(
    `details.card.entry.from-${tone}`,
    { open, onToggle },
    el("summary", el("b", title), note && el("span.muted", note)),
    open && blockViews(blocks),
  );
}
