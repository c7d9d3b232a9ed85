/** Use against each limit, the tightest first. */

import type { VNode } from "preact";
import { el } from "./dom.ts";
import { limitFormat, percent } from "./format.ts";
import { card } from "./parts.ts";
import type { LimitUse } from "./wire.ts";

const NEAR = 0.8;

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
      reached && used === null ? "reached" : format(used),
      limit !== null && el("span.muted", ` / ${format(limit)}`),
    ),
    limit !== null && share(use) > 0 &&
      el("span.meter", el("i", { style: { width: percent(share(use)) } })),
  );
}

export function limitsCard(limits: readonly LimitUse[]): VNode {
  const used = limits.filter((use) => use.used || use.reached);
  const rest = limits.filter((use) => !used.includes(use) && use.limit !== null);
  return card(
    "Limits",
    !rest.length && el("p.muted", "This trace does not record its limits, so only use is shown."),
    el("ul.limits", used.toSorted((a, b) => share(b) - share(a)).map(gauge)),
    rest.length > 0 && el(
      "details",
      el("summary", `${rest.length} more, unused or not measured`),
      el("ul.limits", rest.map(gauge)),
    ),
  );
}
