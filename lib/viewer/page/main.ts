/** The page's frame, and which view an address shows. */

import { type ComponentChildren, h, render } from "preact";
import { link, takeToken, useAnswer, useRoute } from "./api.ts";
import { ComparePage } from "./compare.ts";
import { el } from "./dom.ts";
import { ListView } from "./list.ts";
import { loaded } from "./parts.ts";
import { ReplPage } from "./repl.ts";
import { RunPage } from "./run.ts";
import type { ProjectView } from "./wire.ts";

function view([name, id, ...rest]: string[], project: ProjectView): ComponentChildren {
  if (name === "run" && id) return h(RunPage, { key: id, id, tab: rest[0], focus: rest[1] });
  if (name === "compare" && rest[0]) {
    return h(ComparePage, { key: `${id}/${rest[0]}`, left: id, right: rest[0] });
  }
  return name === "repl" && project.repl ? h(ReplPage, null) : h(ListView, { project });
}

function App(): ComponentChildren {
  const route = useRoute();
  const answer = useAnswer<ProjectView>("project");
  const project = answer.value;
  const inRepl = route[0] === "repl";
  document.title = project ? `${project.name} · ptc viewer` : "ptc viewer";
  return [
    el(
      "header",
      el("a.brand", { href: link() }, el("span.mono", "(ptc)"), "viewer"),
      el(
        "nav",
        el("a", { href: link(), "aria-current": !inRepl && "page" }, "Runs"),
        project?.repl && el("a", { href: link("repl"), "aria-current": inRepl && "page" }, "REPL"),
      ),
      el("span.end.muted", { title: project?.file }, project?.name),
      project?.private && el("span.chip.private", "private evidence shown"),
    ),
    el("main", loaded(answer, (project) => view(route, project))),
  ];
}

takeToken();
render(h(App, null), document.body);
