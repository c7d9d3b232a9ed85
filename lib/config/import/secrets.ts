/** Tells which parts of a server list may be written out. In doubt, a value is a secret. */

const SECRET_NAME =
  /key|token|secret|pass(?!-?through)|pwd|credential|auth(?!or\b)|bearer|cookie|header|signature|dsn|(?<![a-z])(pat|sig)\b/i;
/** The name of where a secret is, or of how it is used, and not of the secret. */
const ABOUT_SECRET = /[_-](file|path|dir|env|var|mode|type|method|timeout|port)$|^-*(no|max)[_-]/i;
const SETTING_NAME =
  /(^|_)(dir|directory|path|file|root|folder|level|mode|env|region|port|host|debug|lang|tz|timeout|transport|toolsets)$/i;
const KNOWN_PREFIX =
  /\b(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{6,}/;
/** As in `name=…`, `"name": …`, `Name: …` and, inside a shell's command line, `--name …`. */
const NAMED_VALUE =
  /(?<![\w-])([\w-]+)(?![\w-])(?:=|\\?["']\s*:|:\s|(?<=(?:^|\s)--[\w-]+)\s+[^\s-])/g;
const PATH = /^(\/|\.\.?\/|~\/)/;
const UUID = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/i;

/** Whether a variable's value is plainly a setting. */
export function isSetting(name: string, value: string): boolean {
  if (namesSecret(name) || holdsSecret(value)) return false;
  if (SECRET_NAME.test(name)) return PATH.test(value);
  return /^(true|false|[01])$/i.test(value) || SETTING_NAME.test(name);
}

/** The position of the first argument that seems to hold a secret, or -1. */
export function secretArgument(args: readonly string[], secrets: readonly string[]): number {
  return args.findIndex((word, i) => {
    // mcp-remote fills such a reference in from its own environment.
    if (/^[\w-]+: ?(\w+ )?\$\{\w+\}$/.test(word)) return false;
    const option = /^--?[\w-]+$/.test(args[i - 1] ?? "") ? args[i - 1] : "";
    if ((namesSecret(option) || option === "-H") && !word.startsWith("--")) return true;
    return holdsSecret(word) || repeats(word, secrets);
  });
}

/** Whether `text` has one of `secrets` in it, other than one short enough to be there by chance. */
export function repeats(text: string, secrets: readonly string[]): boolean {
  return secrets.some((secret) => secret.length >= 8 && text.includes(secret));
}

/** Whether a word or URL has a password, a secret under its name, or something shaped like a key. */
export function holdsSecret(text: string): boolean {
  if (/:\/\/(?!git@)[^/\s]*@|\b(Bearer|Basic) \S/.test(text) || KNOWN_PREFIX.test(text)) {
    return true;
  }
  if ([...text.matchAll(NAMED_VALUE)].some(([, name]) => namesSecret(name))) return true;
  // Folders, image digests and commits have random names too.
  if (PATH.test(text) && inFolder(text)) return false;
  const rest = text.replace(/@(sha256:[\da-f]{64}|[\da-f]{40})\b/g, "");
  const runs = rest.match(/[A-Za-z\d]{20,}/g) ?? [];
  return UUID.test(rest) || runs.some((run) => /\d/.test(run) || /[a-z][A-Z]{2}/.test(run));
}

function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !ABOUT_SECRET.test(name);
}

function inFolder(path: string): boolean {
  try {
    return Boolean(Deno.statSync(path.slice(0, path.lastIndexOf("/"))));
  } catch {
    return false;
  }
}
