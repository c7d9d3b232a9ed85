/** Use against each limit, the tightest first. */

import type { VNode } from "preact";
import { el } from "./dom.ts";
import { limitFormat, percent } from "./format.ts";
import { card } from "./parts.ts";
import type { LimitUse } from "./wire.ts";

const NEAR = 0.8;
const SHOWN = 9;

function share({ used, limit, reached }: LimitUse): number {
  return reached ? 1 : (used ?? 0) / (limit ?? Infinity);
}

function gauge(use: LimitUse): VNode {
  const { name, meaning, used, limit, reached } = use;
  const format = limitFormat(name);
  return el(
    "li",
    { title: meaning, class: reached ? "error" : share(use) >= NEAR && "open" },
    el("span.mono", name),
    el(
      "span.number",
      used !== null ? format(used) : reached ? "reached" : el("span.muted", "not measured"),
      limit !== null && el("span.muted", ` / ${format(limit)}`),
    ),
    limit !== null && share(use) > 0 &&
      el("span.meter", el("i", { style: { width: percent(share(use)) } })),
  );
}

export function limitsCard(limits: readonly LimitUse[]): VNode {
  const known = limits.filter((use) => use.used || use.limit !== null)
    .toSorted((a, b) => share(b) - share(a));
  const tightest = known.filter((use) => use.used || use.reached).slice(0, SHOWN);
  const rest = known.filter((use) => !tightest.includes(use));
  return card(
    "Limits",
    known.every((use) => use.limit === null || use.reached) &&
      el("p.muted", "This trace does not record its limits, so only use is shown."),
    el("ul.limits", tightest.map(gauge)),
    rest.length > 0 &&
      el("details", el("summary", `${rest.length} more`), el("ul.limits", rest.map(gauge))),
  );
}
