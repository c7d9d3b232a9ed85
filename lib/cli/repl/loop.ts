/** Evaluates a session's forms: those of the command line, then those of a terminal or a pipe. */

import { type Diagnostic, PtcError } from "../../config/diagnostic.ts";
import type { FormResult } from "../../host/repl/mod.ts";
import { VERSION } from "../../host/self.ts";
import type { Arguments } from "../arguments.ts";
import { renderDiagnostic } from "../messages.ts";
import { printLine, printNotice } from "../terminal.ts";
import { Brackets } from "./brackets.ts";
import type { Opened } from "./opening.ts";
import { type Output, printValue } from "./output.ts";
import { entersLoop, pipedForms, type Source } from "./sources.ts";

const COMMANDS = [":context", ":help", ":quit"];
const DISCOVERY = 'Find names with (apropos "word"), (dir) or Tab, and read (doc name).';
const HELP = `${DISCOVERY}
(source ns/name) and (export-meta ns/name) show a component's function.
*1, *2 and *3 are the latest values.

  :context    What a model is told of this mission, and its hash (needs --mission)
  :help       This text
  :quit       Leave; so does Ctrl-D

  Enter       Evaluate, or start a new line while a bracket is open; Alt-Enter always does
  Up, Ctrl-R  Recall or search earlier forms
  Ctrl-C      Stop the running form, or drop the one being typed; definitions stay`;

interface Reader {
  /** Null at the end of input. */
  read(): Promise<string | null>;
  close?(): void;
}

export class Loop {
  /** The running form. */
  #form?: AbortController;
  readonly #stopped = Promise.withResolvers<null>();
  #stopping = false;

  constructor(
    private readonly opened: Opened,
    private readonly args: Arguments,
    private readonly output: Output,
  ) {}

  /** Throws a `PtcError` if the command has failed. */
  async run(): Promise<void> {
    const stop = () => {
      this.#stopping = true;
      this.#interrupt();
      this.#stopped.resolve(null);
    };
    const listeners = [
      ["SIGINT", () => this.#interrupt() || stop()],
      ["SIGTERM", stop],
      ["SIGHUP", stop],
    ] as const;
    for (const [signal, listener] of listeners) Deno.addSignalListener(signal, listener);
    try {
      await this.#namedSources();
      if (entersLoop(this.args)) await this.#lines();
      this.#throwIfStopping();
    } finally {
      for (const [signal, listener] of listeners) Deno.removeSignalListener(signal, listener);
    }
  }

  #interrupt(): boolean {
    this.#form?.abort();
    return this.#form !== undefined;
  }

  #throwIfStopping(): void {
    const message = "the session was interrupted";
    if (this.#stopping) throw new PtcError("run_interrupted", { message, remedy: "" });
  }

  async #evaluate(source: Source, toFile = false): Promise<FormResult> {
    this.#throwIfStopping();
    const { signal } = this.#form = new AbortController();
    const json = toFile || this.args.get("format") === "jsonl";
    const result = await this.opened.repl.evaluate(source.text, {
      name: source.name,
      signal,
      json,
    });
    this.#form = undefined;
    const withheld = toFile && this.args.has("private-output");
    const nothing = { text: null, json: null, truncated: false };
    this.output.evaluated(withheld ? { ...result, ...nothing } : result, source);
    if (result.ended) throw PtcError.from(result.failure!);
    this.#throwIfStopping();
    return result;
  }

  async #namedSources(): Promise<void> {
    const { sources, output } = this.opened;
    const failures: Diagnostic[] = [];
    for (const source of sources) {
      const toFile = output !== undefined && source.kind !== "load";
      const { failure, json } = await this.#evaluate(source, toFile);
      if (!failure && toFile) await output.publish(`${json ?? refuseValue()}\n`, true);
      if (!failure) continue;
      const goesOn = this.args.has("continue-on-error") && source.kind === "eval";
      if (!goesOn || failure.code === "run_interrupted") throw PtcError.from(failure);
      printNotice(renderDiagnostic(failure, false));
      failures.push(failure);
    }
    if (failures.length === 0) return;
    const message = `${failures.length} of ${this.args.all("eval").length} forms failed`;
    throw new PtcError(failures[0].code, { message, remedy: "" });
  }

  async #lines(): Promise<void> {
    const reader = await this.#openReader();
    try {
      for (;;) {
        const text = await Promise.race([this.#stopped.promise, reader.read()]);
        if (text === null || text.trim() === ":quit") return;
        if (text.trim() === ":help") printLine(HELP);
        else if (text.trim() === ":context") await this.#showContext();
        else if (new Brackets().add(text).hasForm) {
          const { failure } = await this.#evaluate({ kind: "line", text });
          if (failure) printNotice(renderDiagnostic(failure, false));
        }
      }
    } finally {
      reader.close?.();
    }
  }

  async #openReader(): Promise<Reader> {
    const { repl, mode, prompt, summary, maxSourceBytes } = this.opened;
    const attached = Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
    if (attached) printLine(`ptc ${VERSION}, ${summary}\n${DISCOVERY} :help says more.`);
    if (!attached || Deno.env.get("TERM") === "dumb") {
      const forms = pipedForms(maxSourceBytes);
      return {
        async read() {
          if (attached) await Deno.stdout.write(new TextEncoder().encode(prompt));
          return (await forms.next()).value ?? null;
        },
      };
    }
    const { Editor } = await import("./editor.ts");
    const { openHistory } = await import("./history.ts");
    return new Editor({
      prompt,
      // Forms of any other session can hold data that must not outlive it.
      history: mode === "scratch" ? openHistory() : undefined,
      names: async () => [...COMMANDS, ...await repl.names()],
      interrupt: () => this.#interrupt(),
    });
  }

  async #showContext(): Promise<void> {
    if (this.opened.mode !== "mission") {
      return printNotice(":context needs a manifest's mission: pass --mission NAME.");
    }
    const { text, hash } = await this.opened.repl.context();
    printValue(`${text}\n${hash}`);
  }
}

function refuseValue(): never {
  throw new PtcError("result_invalid", {
    message: "the value has no JSON form, or one larger than terminal_result_bytes",
  });
}
