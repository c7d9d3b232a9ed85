/** Evaluations and calls against one time axis. */

import { type ComponentChildren, h, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { pathOf, useAnswer } from "./api.ts";
import { blockViews } from "./code.ts";
import { el } from "./dom.ts";
import { duration, percent } from "./format.ts";
import { factList, loaded } from "./parts.ts";
import type { Block, RunView, Span } from "./wire.ts";

interface Props {
  readonly run: RunView;
  /** The time at the right edge. */
  readonly extent: number;
  /** Whether to show the calls that the kernel answers itself, even when they succeeded. */
  readonly runtime?: boolean;
  /** The span to open and scroll to. */
  readonly focus?: string;
  /** A span to point out. */
  readonly marked?: string;
}

export function Timeline({ run, extent, runtime, focus, marked }: Props): VNode {
  const step = tickStep(extent);
  const ticks = Array.from({ length: Math.ceil(extent / step - 0.3) }, (_, i) => i * step);
  const spans = run.spans.filter((span) =>
    runtime || span.kind !== "runtime" || span.status === "error"
  );
  return el(
    "div.timeline",
    { style: { "--tick": percent(step / extent) } },
    el(
      "div.row.axis",
      el("span"),
      el(
        "span.track",
        ticks.map((at) => el("span", { style: { left: percent(at / extent) } }, duration(at))),
      ),
      el("span"),
    ),
    overlap(run, extent),
    spans.map((span) =>
      h(Step, {
        key: span.id,
        run,
        span,
        extent,
        focused: span.id === focus,
        marked: span.id === marked,
      })
    ),
  );
}

/** 1, 2 or 5 times a power of ten, so that the axis has at most five marks. */
function tickStep(extent: number): number {
  const power = 10 ** Math.floor(Math.log10(extent / 5));
  return [1, 2, 5, 10].find((factor) => factor * power * 5 >= extent)! * power;
}

/** How many calls were under way at each moment, if ever more than one. */
function overlap({ inFlight }: RunView, extent: number): ComponentChildren {
  const peak = inFlight.reduce((most, [, calls]) => Math.max(most, calls), 0);
  if (peak < 2) return null;
  const steps = inFlight.map(([time, calls]) => `H${time}V${peak - calls}`).join("");
  const size = { viewBox: `0 0 ${extent} ${peak}`, preserveAspectRatio: "none" };
  return el(
    "div.row.overlap",
    el("span.muted", "Calls in flight"),
    el("span.track", el("svg", size, el("path", { d: `M0 ${peak}${steps}Z` }))),
    el("span.number.muted", `peak ${peak}`),
  );
}

function Step(
  props: { run: RunView; span: Span; extent: number; focused: boolean; marked: boolean },
): VNode {
  const { run, span, extent, focused, marked } = props;
  const [open, setOpen] = useState(false);
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!focused) return;
    setOpen(true);
    ref.current?.scrollIntoView({ block: "center" });
  }, [focused]);
  const time = span.end - span.start;
  const bar = { left: percent(span.start / extent), width: percent(time / extent) };
  return el(
    `div.step.${span.kind}.${span.status}`,
    { ref, class: marked && "marked" },
    el(
      "button.row",
      { "aria-expanded": open, onClick: () => setOpen(!open) },
      el(
        "span.name",
        { style: { paddingLeft: `${span.depth * 14}px` }, title: `${span.name} ${span.note}` },
        el("i.swatch"),
        el("b", span.name),
        el("span.note", span.note),
      ),
      el("span.track", el("i.bar", { style: bar })),
      el("span.number", span.status === "open" ? "no end" : duration(time)),
    ),
    open && el(
      "div.detail",
      !run.withheld && h(Payloads, { path: pathOf("runs", run.row.id, "spans", span.id) }),
      el(
        "details",
        { open: !!run.withheld },
        el("summary", "Trace fields"),
        factList([["started at", duration(span.start)], ...span.facts]),
      ),
      run.withheld && el("p.muted", run.withheld.message),
    ),
  );
}

function Payloads({ path }: { path: string }): ComponentChildren {
  return loaded(useAnswer<Block[]>(path), blockViews);
}

export function legend(): VNode {
  const kinds = { model: "model call", program: "program", tool: "tool call", error: "error" };
  return el(
    "span.legend",
    Object.entries(kinds).map(([kind, word]) => el(`span.${kind}`, el("i.swatch"), word)),
  );
}
