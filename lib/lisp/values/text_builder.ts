import { chargeText, spend } from "../runtime/machine.ts";

const PARTS_PER_COPY = 512;
/** V8 copies a shorter string rather than linking its parts. */
export const MIN_LINKED = 13;

/** V8 joins strings with links, which can far outweigh the text. A search makes it copy them flat. */
export function flatten(text: string): string {
  if (text.length >= MIN_LINKED) /^/.test(text);
  return text;
}

/** Joins many parts into one string, paying for it as it grows. */
export class TextBuilder {
  length = 0;
  private joined = "";
  private recent = "";
  private parts = 0;
  private nextCharge = 1 << 16;

  add(part: string): void {
    spend(1);
    this.length += part.length;
    if (this.length > this.nextCharge) {
      // The heap count cannot see the text so far, so each charge must cover all of it.
      this.nextCharge = this.length * 1.25;
      chargeText(this.length);
    }
    this.recent += part;
    if (++this.parts % PARTS_PER_COPY !== 0) return;
    this.joined += flatten(this.recent);
    this.recent = "";
  }

  finish(): string {
    chargeText(this.length);
    return this.joined + flatten(this.recent);
  }
}
