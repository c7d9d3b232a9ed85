/** The terminal's keys, one at a time. Keys typed while a form runs wait for the next prompt. */

import process from "node:process";
import { emitKeypressEvents, type Key } from "node:readline";

export interface Press {
  /** What it types; for a paste, all of the text. */
  readonly text: string | undefined;
  readonly key: Key;
  /** Such as `up`, `ctrl-r`, `meta-return` or `paste`. */
  readonly name: string;
}

/** Asks the terminal to mark pastes, so that their tabs and line ends are not taken for keys. */
const MARK_PASTES = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
const PASTE = { start: "\x1b[200", end: "\x1b[201" };

export class Keyboard {
  readonly #presses: Press[] = [];
  #waiting?: () => void;
  #pasted?: string;
  #closed = false;
  #previous = "";

  /** @param interrupt Hears of Ctrl-C first, and says whether it stopped something. */
  constructor(private readonly interrupt: () => boolean) {
    emitKeypressEvents(process.stdin);
    process.stdin.on("keypress", (text, key) => this.#take(text, key));
    process.stdin.on("end", () => this.close()).on("error", () => this.close());
    this.#capture(true);
  }

  /** Null once the terminal is closed. */
  async next(): Promise<Press | null> {
    while (!this.#closed && this.#presses.length === 0) {
      await new Promise<void>((resolve) => this.#waiting = resolve);
    }
    return this.#presses.shift() ?? null;
  }

  /** Stops the process until the shell brings it back. */
  suspend(): void {
    this.#capture(false);
    Deno.kill(0, "SIGTSTP");
    this.#capture(true);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#presses.length = 0;
    this.#waiting?.();
    // A terminal that has hung up has no mode to restore.
    if (Deno.stdin.isTerminal()) this.#capture(false);
    process.stdin.pause();
  }

  #capture(on: boolean): void {
    process.stdin.setRawMode(on);
    process.stdout.write(on ? MARK_PASTES.on : MARK_PASTES.off);
  }

  #take(text: string | undefined, key: Key): void {
    const { sequence = "" } = key;
    const pair = this.#previous + sequence;
    this.#previous = sequence;
    // Each of these is one key, which readline reports as two.
    if (sequence.length === 1 && ["\r\n", `${PASTE.start}~`, `${PASTE.end}~`].includes(pair)) {
      return;
    }
    const name = `${key.ctrl ? "ctrl-" : key.meta ? "meta-" : ""}${key.name}`;
    if (sequence.startsWith(PASTE.start)) this.#pasted = "";
    else if (sequence.startsWith(PASTE.end)) {
      this.#presses.push({ text: this.#pasted, key: {}, name: "paste" });
      this.#pasted = undefined;
    } else if (this.#pasted !== undefined) this.#pasted += text === "\r" ? "\n" : text ?? "";
    else if (name === "ctrl-c" && this.interrupt()) this.#presses.length = 0;
    else this.#presses.push({ text, key, name });
    this.#waiting?.();
  }
}
