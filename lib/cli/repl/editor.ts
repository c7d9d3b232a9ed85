/**
 * Edits one form, however many lines it has. `node:readline` draws it and knows the usual keys; it
 * is handed each key that has no other meaning for a form of several lines.
 */

import process from "node:process";
import { createInterface, type Interface } from "node:readline";
import { PassThrough } from "node:stream";
import { Brackets } from "./brackets.ts";
import { type History, HISTORY_SIZE } from "./history.ts";
import { Keyboard, type Press } from "./keyboard.ts";

export interface EditorOptions {
  readonly prompt: string;
  readonly history?: History;
  /** Every word that Tab may complete to. */
  names(): Promise<readonly string[]>;
  /** Stops the form that is running, and says whether there was one. */
  interrupt(): boolean;
}

export class Editor {
  readonly #keyboard: Keyboard;
  readonly #readline: Interface & { line: string; cursor: number };
  /** Newest first. Readline adds to it. */
  readonly #recalled: string[];
  #names: readonly string[] = [];
  /** Whether the last key stepped through history, which Up and Down then go on doing. */
  #browsing = false;

  constructor(private readonly options: EditorOptions) {
    this.#keyboard = new Keyboard(options.interrupt);
    this.#recalled = options.history?.forms.toReversed() ?? [];
    this.#readline = createInterface({
      input: new PassThrough(),
      output: process.stdout,
      terminal: true,
      prompt: options.prompt,
      history: this.#recalled,
      historySize: HISTORY_SIZE,
      completer: (before: string) => this.#complete(before),
    });
  }

  /** The next form, or null at the end of input. */
  async read(): Promise<string | null> {
    const readline = this.#readline;
    readline.prompt();
    for (;;) {
      let press = await this.#keyboard.next();
      if (press?.name === "ctrl-r") press = await this.#search();
      if (!press) return null;
      const form = readline.line;
      if (press.name === "ctrl-d" && form === "") {
        process.stdout.write("\n");
        return null;
      }
      if (["return", "enter"].includes(press.name) && !new Brackets().add(form).unfinished) {
        if (form.trim() && form !== this.#recalled[0]) this.options.history?.add(form);
        readline.write(null, { name: "return" });
        return form;
      }
      if (press.name === "tab") this.#names = await this.options.names();
      const wasBrowsing = this.#browsing;
      this.#browsing = false;
      if (this.#edit(press, wasBrowsing)) continue;
      this.#browsing = press.name === "up" || press.name === "down";
      readline.write(press.text ?? "", press.key);
    }
  }

  close(): void {
    this.#keyboard.close();
  }

  /** Carries out a key, or returns false to leave it to readline. */
  #edit({ name, text = "" }: Press, browsing: boolean): boolean {
    const { line: form, cursor } = this.#readline;
    const start = lineStart(form, cursor);
    const end = lineEnd(form, cursor);
    const sameColumn = (offset: number) =>
      Math.min(lineStart(form, offset) + cursor - start, lineEnd(form, offset));
    switch (name) {
      case "return":
      case "enter":
      case "meta-return":
        return this.#insert(`\n${" ".repeat(this.#indentation(form.slice(0, cursor)))}`);
      case "paste":
        return this.#insert(text.replace(/[^\P{Cc}\n\t]/gu, ""));
      case "tab":
        return wordEnding(form.slice(0, cursor)) === "" && this.#insert("  ");
      case "up":
        return !browsing && start > 0 && this.#show(form, sameColumn(start - 1));
      case "down":
        return !browsing && end < form.length && this.#show(form, sameColumn(end + 1));
      case "ctrl-a":
        return this.#show(form, start);
      case "ctrl-e":
        return this.#show(form, end);
      case "ctrl-k":
        return end < form.length &&
          this.#show(form.slice(0, cursor) + form.slice(Math.max(end, cursor + 1)), cursor);
      case "ctrl-u":
        return start > 0 && this.#show(form.slice(0, start) + form.slice(cursor), start);
      case "ctrl-c":
        return this.#leave(form ? "^C" : "(Ctrl-D or :quit leaves)", "");
      case "ctrl-z":
        return this.#leave("", form, () => this.#keyboard.suspend());
      default:
        return false;
    }
  }

  #show(form: string, cursor = form.length): true {
    Object.assign(this.#readline, { line: form, cursor });
    this.#readline.prompt(true);
    return true;
  }

  #insert(text: string): true {
    const { line, cursor } = this.#readline;
    return this.#show(line.slice(0, cursor) + text + line.slice(cursor), cursor + text.length);
  }

  /** Leaves the form on the screen with `note` after it, and starts again with `next`. */
  #leave(note: string, next: string, meanwhile?: () => void): true {
    const readline = this.#readline;
    this.#show(readline.line + note);
    // Readline takes an empty line as a fresh start, and does not remember it.
    Object.assign(readline, { line: "", cursor: 0, historyIndex: -1 });
    readline.write(null, { name: "return" });
    meanwhile?.();
    return this.#show(next);
  }

  /** The screen column for a new line after `before`: under the bracket that is still open. */
  #indentation(before: string): number {
    const { open, inString } = new Brackets().add(before);
    if (inString) return 0;
    const promptWidth = this.options.prompt.length;
    const bracket = open.at(-1);
    if (!bracket) return promptWidth;
    const start = lineStart(before, bracket.offset);
    return (start ? 0 : promptWidth) + bracket.offset - start + (bracket.char === "(" ? 2 : 1);
  }

  #complete(before: string): [string[], string] {
    const word = wordEnding(before);
    const command = word.startsWith(":") && word === before;
    const matches = this.#names.filter((name) => name.startsWith(word));
    return [command || !word.startsWith(":") ? matches : [], word];
  }

  /** Searches the history backwards as the user types, and returns the key that ended the search. */
  async #search(): Promise<Press | null> {
    const readline = this.#readline;
    const typed = readline.line;
    let [query, skip] = ["", 0];
    for (;;) {
      const matches = [...new Set(this.#recalled.filter((form) => form.includes(query)))];
      const found = query ? matches[Math.min(skip, matches.length - 1)] : typed;
      readline.setPrompt(`(${found === undefined ? "no match" : "search"}: ${query}) `);
      this.#show(found ?? "");
      const press = await this.#keyboard.next();
      if (press?.name === "ctrl-r") skip++;
      else if (press?.name === "backspace") [query, skip] = [query.slice(0, -1), 0];
      else if (press?.text && !/\p{Cc}/u.test(press.text)) [query, skip] = [query + press.text, 0];
      else {
        readline.setPrompt(this.options.prompt);
        this.#show(press?.name === "ctrl-g" ? typed : found ?? typed);
        return press;
      }
    }
  }
}

function lineStart(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf("\n") + 1;
}

function lineEnd(text: string, offset: number): number {
  return `${text}\n`.indexOf("\n", offset);
}

function wordEnding(text: string): string {
  return text.split(/[\s,()[\]{}"'#]/).at(-1)!;
}
