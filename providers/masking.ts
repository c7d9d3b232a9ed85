/** Takes secrets out of text that a server or a model wrote. */

/** A long-lived process sees a new access token every hour or so; the oldest have expired. */
const MAX_TOKENS = 256;
/** A server's settings are credentials too, and masking `1`, `true` or `debug` would garble all text. */
const SETTING = /^(\d{1,2}|true|false|yes|no|on|off|trace|debug|info|warn|warning|error)$/i;

export class Masker {
  readonly #credentials = new Set<string>();
  readonly #tokens = new Set<string>();
  #forms?: string[];

  addCredential(secret: string): void {
    if (!SETTING.test(secret)) this.#credentials.add(secret);
    this.#forms = undefined;
  }

  addToken(token: string): void {
    if (!this.#tokens.delete(token)) this.#forms = undefined;
    this.#tokens.add(token);
    if (this.#tokens.size > MAX_TOKENS) this.#tokens.delete(this.#tokens.values().next().value!);
  }

  /** Longest first, so that a secret that contains another is not left half visible. */
  readonly mask = (text: string): string => {
    this.#forms ??= [...this.#credentials, ...this.#tokens].flatMap(formsOf)
      .sort((a, b) => b.length - a.length);
    return this.#forms.reduce((masked, form) => masked.replaceAll(form, "[masked]"), text);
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
