/** Takes secrets out of text that a server or a model wrote. */

/** A long-lived process sees a new access token every hour or so; the oldest have expired. */
const MAX_TOKENS = 256;
/**
 * Credentials that are no secrets, and whose masking would garble ordinary text: a server's
 * settings, and what people give as the key of a server that checks none.
 */
const NO_SECRET = new RegExp(
  `^(${
    [
      ".{1,2}|true|false|yes|off|trace|debug|info|warn|warning|error",
      "production|development|utf-?8|stdio|localhost|127\\.0\\.0\\.1",
      "none|null|n/a|empty|dummy|unused|placeholder|anything|local|x+",
      "ollama|lm-?studio|vllm|not[-_ ]needed|no[-_ ]key",
    ].join("|")
  })$`,
  "i",
);

/** What stands in a credential's place. */
export const MASKED = "[masked]";

/** Whether a credential was taken out of `text`, which then no longer has its hash. */
export function isMasked(text: string): boolean {
  return text.includes(MASKED);
}

export class Masker {
  readonly #credentials = new Set<string>();
  readonly #tokens = new Set<string>();
  #forms?: string[];

  addCredential(secret: string): void {
    if (!NO_SECRET.test(secret)) this.#credentials.add(secret);
    this.#forms = undefined;
  }

  addToken(token: string): void {
    if (!this.#tokens.delete(token)) this.#forms = undefined;
    this.#tokens.add(token);
    if (this.#tokens.size > MAX_TOKENS) this.#tokens.delete(this.#tokens.values().next().value!);
  }

  /** Longest first, so that a secret that contains another is not left half visible. */
  readonly mask = (text: string, standIn = (_secret: string) => MASKED): string => {
    this.#forms ??= [...this.#credentials, ...this.#tokens].flatMap(formsOf)
      .sort((a, b) => b.length - a.length);
    return this.#forms.reduce((masked, form) => masked.replaceAll(form, standIn), text);
  };
}

function formsOf(secret: string): string[] {
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
    new TextEncoder().encode(secret).toBase64(),
    // A log may repeat one line of a PEM block, or one member of a JSON key.
    ...secret.split(/\\n|[\r\n"]/).filter((part) => part.length >= 16),
  ];
}
