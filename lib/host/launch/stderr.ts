/** The last bytes that a server wrote to stderr. */

export class StderrTail {
  #chunks: Uint8Array[] = [];
  #held = 0;
  #total = 0;

  constructor(private readonly maxBytes: number) {}

  push(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.#held += chunk.length;
    this.#total += chunk.length;
    while (this.#chunks.length > 1 && this.#held - this.#chunks[0].length >= this.maxBytes) {
      this.#held -= this.#chunks.shift()!.length;
    }
  }

  get truncated(): boolean {
    return this.#total > this.maxBytes;
  }

  /** Leaves out the end of a secret whose start was cut off, as masking would not recognize it. */
  text(secrets: readonly string[]): string {
    const bytes = new Uint8Array(this.#held);
    this.#chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
    const text = new TextDecoder().decode(bytes.subarray(Math.max(0, this.#held - this.maxBytes)));
    if (!this.truncated) return text;
    const rest = text.replace(/^\ufffd+/, "");
    return rest.slice(Math.max(0, ...secrets.map((secret) => overlap(secret, rest))));
  }
}

/** The length of the longest end of `secret` that `text` starts with. */
function overlap(secret: string, text: string): number {
  let length = secret.length;
  while (!text.startsWith(secret.slice(secret.length - length))) length--;
  return length;
}
