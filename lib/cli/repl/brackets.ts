/** Tells when typed text is a whole form. Whether it is a correct one is the reader's business. */

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

export class Brackets {
  /** The open brackets, innermost last, with their offsets in all the text so far. */
  readonly open: { char: string; offset: number }[] = [];
  inString = false;
  /** Whether there is more than blanks and comments. */
  hasForm = false;
  #mismatched = false;
  #length = 0;

  /** Whether more lines could still make the text readable. */
  get unfinished(): boolean {
    return !this.#mismatched && (this.inString || this.open.length > 0);
  }

  /** Adds text that starts at the start of a line. */
  add(text: string): this {
    let inComment = false;
    for (let i = 0; i < text.length; i++) {
      const char = text[i];
      if (inComment || (char === ";" && !this.inString)) {
        inComment = char !== "\n";
        continue;
      }
      this.hasForm ||= /[^\s,]/.test(char);
      if (char === "\\") i++;
      else if (char === '"') this.inString = !this.inString;
      else if (this.inString) continue;
      else if (char in CLOSERS) this.open.push({ char, offset: this.#length + i });
      else if (")]}".includes(char)) this.#mismatched ||= CLOSERS[this.open.pop()?.char!] !== char;
    }
    this.#length += text.length;
    return this;
  }
}
