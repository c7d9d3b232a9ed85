/** The analysis REPL. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ask } from "./api.ts";
import { blockViews, codeView } from "./code.ts";
import { el, valueOf } from "./dom.ts";
import type { Block } from "./wire.ts";

const EXAMPLES = [
  '(analysis/runs {"status" "error" "limit" 5})',
  '(-> (analysis/runs {}) (get-in ["items" 0 "run_id"]) analysis/open (get "run"))',
];

/** The session lives in the server, so its transcript outlives this view. */
const transcript: { readonly source: string; readonly answer: Block[] }[] = [];

export function ReplPage(): ComponentChildren {
  const [source, setSource] = useState("");
  const [running, setRunning] = useState<AbortController | null>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), [running]);

  const send = async (shown: string, init: RequestInit) => {
    const controller = new AbortController();
    const { signal } = controller;
    setRunning(controller);
    const answer = await ask<Block[]>("repl", { ...init, signal }).catch((
      { message }: Error,
    ): Block[] => [{
      title: "",
      language: "text",
      text: signal.aborted ? "Stopped." : message,
      failed: true,
    }]);
    transcript.push({ source: shown, answer });
    if (init.body && !answer.some((it) => it.failed)) setSource("");
    setRunning(null);
  };
  const evaluate = () =>
    !running && source.trim() && send(source, { method: "POST", body: source });
  const onKeyDown = (event: KeyboardEvent) => {
    const submits = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    const recalls = event.key === "ArrowUp" && !source && transcript.length > 0;
    if (submits || recalls) event.preventDefault();
    if (submits) evaluate();
    if (recalls) setSource(transcript.at(-1)!.source);
  };

  return [
    el(
      "div.title",
      el("h1", "REPL"),
      el(
        "span.muted",
        "PTC-Lisp over the normal traces as they were when the session began",
      ),
    ),
    el(
      "div.stack",
      { role: "log" },
      transcript.map(({ source, answer }) =>
        el(
          "div.card.form",
          codeView(source, "lisp"),
          blockViews(answer),
        )
      ),
      el(
        "div.card.prompt",
        el("textarea", {
          ref: field,
          rows: Math.max(2, source.split("\n").length),
          spellcheck: false,
          "aria-label": "Form to evaluate",
          placeholder: "Enter evaluates. Shift+Enter starts a new line.",
          value: source,
          onInput: (event: Event) => setSource(valueOf(event)),
          onKeyDown,
        }),
        el(
          "div.toolbar",
          running
            ? el("button", { onClick: () => running.abort() }, "Stop")
            : el("button.primary", { onClick: evaluate }, "Evaluate"),
          el("button", {
            disabled: !!running,
            title: "Forget all definitions, and read the traces again",
            onClick: () => send(";; new session", { method: "DELETE" }),
          }, "New session"),
        ),
        !transcript.length && el(
          "p.examples",
          el("span.muted", "Try"),
          EXAMPLES.map((example) =>
            el("button.mono", { onClick: () => setSource(example) }, example)
          ),
        ),
      ),
    ),
  ];
}
