/** Splits a byte stream into lines without ever holding more than a limit. */

const NEWLINE = 0x0a;
/** How much of each end of an overlong line is kept, to tell whose answer it was. */
const END_BYTES = 128;

export class LineReader {
  #parts: Uint8Array[] = [];
  #length = 0;
  #cut = false;

  /** `onLine` gets each line, or when `cut` only its two ends. */
  constructor(
    public maxBytes: number,
    private readonly onLine: (line: Uint8Array, cut: boolean) => void,
  ) {}

  push(chunk: Uint8Array): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.#add(chunk.subarray(start, end));
      this.flush();
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
  }

  /** Ends the current line. */
  flush(): void {
    const [line, cut] = [this.#joined(), this.#cut];
    this.#parts = [];
    this.#length = 0;
    this.#cut = false;
    this.onLine(line, cut);
  }

  #add(part: Uint8Array): void {
    this.#parts.push(part);
    this.#length += part.length;
    if (this.#length <= Math.max(this.maxBytes, 2 * END_BYTES)) return;
    const line = this.#joined();
    this.#parts = [line.slice(0, END_BYTES), line.slice(-END_BYTES)];
    this.#length = 2 * END_BYTES;
    this.#cut = true;
  }

  #joined(): Uint8Array {
    if (this.#parts.length === 1) return this.#parts[0];
    const line = new Uint8Array(this.#length);
    let offset = 0;
    for (const part of this.#parts) {
      line.set(part, offset);
      offset += part.length;
    }
    return line;
  }
}
