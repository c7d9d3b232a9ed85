/** Tells which parts of a server list may be written out. In doubt, a value is a secret. */

const SECRET_NAME =
  /key|token|secret|pass(?!-?through)|pwd|credential|auth(?!or\b)|bearer|cookie|header|signature|dsn|(?<![a-z])(pat|sig|pw)\b/i;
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
/** As in `scheme://user:password@host` and `user:password@tcp(host)`. */
const USER_INFO =
  /:\/\/(?!git@)[^/\s]*@|:\/\/[^/\s:]*:(?!\d+\/)[^\s@]{0,256}@|^[\w.-]+:(?![/@])[^@]+@(?!sha256:|latest$|[\^~v]?\d+(\.\d+){0,2}$)/;
const RUNNER = /(^|\/)(npx|bunx|uvx|uv|pipx|node|deno|bun|python[\d.]*|docker|podman)$/;
/** What a one-letter option takes when it is no password: ports, or a transport. */
const PLAIN_VALUE = /^(([\d.]+:)*\d{2,5}|stdio|sse|https?|streamable-?http)$/i;
const UUID = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/i;

/** Whether a variable's value is plainly a setting. */
export function isSetting(name: string, value: string): boolean {
  if (namesSecret(name) || holdsSecret(value)) return false;
  if (SECRET_NAME.test(name)) return PATH.test(value);
  return /^(true|false|[01])$/i.test(value) || SETTING_NAME.test(name);
}

/** Whether word `i` of a command line, whose command is word 0, may hold a secret. */
export function isSecretWord(words: readonly string[], i: number): boolean {
  const word = words[i];
  // The server fills such a reference in from its own environment, as mcp-remote does.
  if (/^([\w-]+: ?(\w+ )?)?\$\{\w+\}$/.test(word)) return false;
  if (holdsSecret(word)) return true;
  const option = /^--?[\w-]+$/.test(words[i - 1] ?? "") ? words[i - 1] : "";
  if (namesSecret(option) || option === "-H") return !/^--[a-z-]+(=|$)/.test(word);
  // The first word that is no option names what a runner is to run.
  const ofRunner = RUNNER.test(words[0]) && words.slice(1, i).every((it) => /^-|^run$/.test(it));
  if (i === 0 || ofRunner) return false;
  if (/^-[pPkt]$/.test(option) && !word.startsWith("--")) {
    const image = option === "-t" && /(docker|podman)$/.test(words[0]);
    return !image && !PLAIN_VALUE.test(word) && !PATH.test(word);
  }
  if (/^(-u|--user)$/.test(option) && /^[^\d:][^:]*:./.test(word)) return true;
  return looksChosen(word.replace(/^--?[\w-]+=|^-p/, ""));
}

/** Whether `text` has one of `secrets` in it, other than one short enough to be there by chance. */
export function repeats(text: string, secrets: readonly string[]): boolean {
  return secrets.some((secret) => secret.length >= 8 && text.includes(secret));
}

/** Whether a word or URL has a password, a secret under its name, or something shaped like a key. */
export function holdsSecret(text: string): boolean {
  if (USER_INFO.test(text) || /\b(Bearer|Basic) \S/.test(text) || KNOWN_PREFIX.test(text)) {
    return true;
  }
  if ([...text.matchAll(/[?&][\w-]+=([^&#\s]+)/g)].some(([, value]) => looksChosen(value))) {
    return true;
  }
  if (/\s-[pP]\s+(?!\d{2,5}\b)[^\s/.~$]/.test(text)) return true;
  if ([...text.matchAll(NAMED_VALUE)].some(([, name]) => namesSecret(name))) return true;
  // Folders, image digests and commits have random names too.
  if (PATH.test(text) && inFolder(text)) return false;
  const rest = text.replace(/@(sha256:[\da-f]{64}|[\da-f]{40})\b/g, "");
  const runs = rest.match(/[A-Za-z\d]{20,}/g) ?? [];
  return UUID.test(rest) || runs.some((run) => /\d/.test(run) || /[a-z][A-Z]{2}/.test(run));
}

/** One word that mixes letters with digits or signs, as a password does, and no path or version. */
function looksChosen(word: string): boolean {
  return /^[^\s/.:=,@{-][^\s/.:=,{]{5,}$/.test(word) && /[A-Za-z]/.test(word) &&
    (/[!#%^&*?$]/.test(word) ||
      (/\d/.test(word) && !/^[a-z\d]+([_@-][a-z\d]+)+$|^[A-Z\d]+(_[A-Z\d]+)+$/.test(word)));
}

export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !ABOUT_SECRET.test(name);
}

function inFolder(path: string): boolean {
  try {
    return Boolean(Deno.statSync(path.slice(0, path.lastIndexOf("/"))));
  } catch {
    return false;
  }
}
