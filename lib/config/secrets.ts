/**
 * Tells which parts of a command line, URL or environment may be printed. A password can be any
 * word under any name, so a value counts as a secret unless its place or its form shows what else
 * it is.
 */

import { reachable } from "./file_info.ts";
import { joinPath } from "./files.ts";

const SECRET_NAME =
  /key|token|secret|pass(?!-?through)|pwd|credential|auth(?!or\b)|bearer|cookie|header|signature|dsn|(?<![a-z])(pat|sig|pw|pin|otp)\b/i;
/** The name of where a secret is, or of how it is used, and not of the secret. */
const ABOUT_SECRET = /[_-](file|path|dir|env|var|mode|type|method|timeout|port)$|^-*(no|max)[_-]/i;
/** By the last word of a setting's name, the values that it is known to take. */
const SETTINGS: readonly [names: string, values: RegExp][] = [
  ["port timeout ms seconds limit size tokens results retries version", /^\d{1,6}(\.\d+){0,2}$/],
  ["level log", /^(trace|debug|info|warn(ing)?|error|critical|silent|off)$/i],
  ["t transport mode", /^(stdio|(sse|http)(-only|-first)?|streamable-?http)$/i],
  ["env mode", /^(dev(elopment)?|prod(uction)?|staging|test|read-?only)$/],
  ["sslmode", /^(disable|prefer|require|verify-(ca|full))$/],
  ["browser", /^(chrom(e|ium)|firefox|webkit|msedge)$/],
  ["mission", /^default$/],
  ["region", /^[a-z]{2}-(north|south|east|west|central){1,2}-\d$/],
  ["lang language locale", /^[a-z]{2}([_-][A-Z]{2})?(\.UTF-8)?$/],
  ["tz timezone", /^(UTC|(Africa|America|Asia|Atlantic|Australia|Europe|Pacific)\/[\w/-]+)$/],
];
/** Words that are no secret directly after a program's name. */
const SUBCOMMAND = /^((gateway|mcp|run|serve|server|start|stdio)(-|$))+$/;
/** The steps of a URL's path that say nothing of whose it is. */
const USUAL_STEP = /^(|api|https?|mcp|openai|sse|stream|v\d{1,2}(beta)?)$/;

const KNOWN_PREFIX =
  /\b(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{6,}/;
/** As in `name=…`, `"name": …` and `Name: …`. */
const NAMED_VALUE = /(?<![\w-])([\w-]+)(?:=|\\?["']\s*:|:\s)/g;
/** As in `scheme://user:password@host` and `user:password@tcp(host)`. */
const USER_INFO =
  /:\/\/(?!git@)[^/\s]*@|:\/\/[^/\s:]*:(?!\d+\/)[^\s@]{0,256}@|^[\w.-]+:(?![/@])[^@]+@(?!sha256:|latest$|[\^~v]?\d+(\.\d+){0,2}$)/;
const UUID = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/i;

/** With one dash, a longer word may be a letter and its value, as in `-psecret`. */
const OPTION =
  /^(--([a-z][\w.-]*)?|-[a-zA-Z]{1,3}|-(config|debug|host|port|stdio|transport|verbose))$/;
/** How paths start, here or on the machine that the list came from. */
const PATH =
  /^(([\w.-]+:)?\/(Users|Volumes|app|data|etc|home|mnt|opt|projects|srv|tmp|usr|var|workspace)|\.\.?|~|[A-Z]:)([/\\][^"|;<>]*)?$/;
const FILE =
  /^[\w@./-]*\.(env|[cm]?[jt]s|py|rb|php|sh|jar|dll|csproj|jsonc?|ya?ml|toml|db|sqlite3?)$/;
const PACKAGE = /^(@[\w.-]+\/[\w.-]+|mcp-server-[a-z-]+|[a-z-]+-mcp(-server)?)(@[\w.^~-]+)?$/;
const HOST = /^([a-z\d.-]+\.(com|net|org|io|dev|local|internal)|localhost|\d+(\.\d+){3})(:\d+)?$/;
/** A shell or the server fills it in from the environment, as mcp-remote does in a header. */
const REFERENCE = /^([\w-]+: ?(\w+ )?)?\$\{\w+\}$|^"?\$[A-Z]+(_[A-Z\d]+)+"?$/;
/** One word, with nothing assigned in it. */
const WORD = /^(?!-)[\p{L}\p{M}\w@*./:,+~^[\]-]+(==[\d.]+)?$/u;

/** Programs whose first operand, after one of these verbs, names the program that they run. */
const RUNNER =
  /(^|\/)(p?npx|p?npm|bunx?|uvx?|pipx|poetry|yarn|node|deno|python[\d.]*|go|dnx|docker|podman)$/;
const RUNNER_VERB = /^(run|exec|dlx|tool|x)$/;
/** Their options that the program's name may follow, and those whose value is a name. */
const RUNNER_FLAG =
  /^(|--|-[Aqty]|-[iu]|-it|-ti|--(frozen|init|interactive|isolated|quiet|rm|silent|yes|(allow|no)-.*))$/;
const RUNNER_OPTION =
  /^--(directory|entrypoint|from|name|net|network|package|platform|project|pull|python|with)$/;
const DOCKER_OPTION = /^(-[mpuvw]|--(memory|mount|publish|user|volume|workdir))$/;
export const DOCKER = /(^|\/)(docker|podman)$/;

/** Whether each word of a command line may hold a secret. The command, word 0, runs in `folder`. */
export function secretWords(words: readonly string[], folder: string): boolean[] {
  const docker = DOCKER.test(words[0]);
  let beforeProgram = true;
  let lastOfProgram = 0;
  return words.map((word, i) => {
    const option = OPTION.test(words[i - 1] ?? "") ? words[i - 1] : "";
    if (word === "" || REFERENCE.test(word)) return false;
    if (namesSecret(option)) {
      return !/^--[a-z-]+$/.test(word) && !(word.startsWith("--") && isPlainPair(word));
    }
    if (holdsSecret(word)) return true;
    if (/^-l?c$/.test(option) && /(^|\/)(ba|z|da)?sh$/.test(words[0])) {
      return word.split(/&&|[;|]/).some((command) =>
        secretWords(command.trim().replace(/^exec /, "").split(/\s+/), folder).includes(true)
      );
    }
    if (OPTION.test(word) || (i > 0 && beforeProgram && RUNNER_VERB.test(word))) return false;
    if (beforeProgram && !word.startsWith("-")) {
      if (docker && /^(-e|--env)$/.test(option) && /^\w+$/.test(word)) return false;
      const isValue = RUNNER_OPTION.test(option) || (docker && DOCKER_OPTION.test(option));
      const isProgram = !isValue && (option === "-m" || RUNNER_FLAG.test(option));
      // After an unknown option, this may be its value or the program.
      if (!isValue && !(docker && /^(-e|--env|--env-file)$/.test(option))) {
        beforeProgram = isProgram && RUNNER.test(word);
        lastOfProgram = i;
      }
      if ((isValue || isProgram) && (WORD.test(word) || option === "--mount")) return false;
    }
    if (i === lastOfProgram + 1 && SUBCOMMAND.test(word)) {
      lastOfProgram = i;
      return false;
    }
    if (reachable(joinPath(folder, word))) return false;
    // What looks like a path with spaces may be a command line.
    const [, head] = /^(\S+)\s/.exec(word) ?? [];
    if (head && (/\s--?\w/.test(word) || reachable(joinPath(folder, head)))) return true;
    return !isPlain(word, option) && !isPlainPair(word);
  });
}

/** Like {@linkcode secretWords}, for an operator who vouches for the rest: only plain secrets. */
export function namedSecretWords(words: readonly string[]): boolean[] {
  const follows = (word: string, before = "") =>
    !REFERENCE.test(word) && OPTION.test(before) && namesSecret(before);
  return words.map((word, i) =>
    (!REFERENCE.test(word) && holdsSecret(word)) || follows(word, words[i - 1]) ||
    // It may be a script, or a whole command line.
    word.split(/\s+/).some((part, j, parts) => follows(part, parts[j - 1]))
  );
}

/** Whether a URL has no user, a usual path, and no parameter but settings. */
export function isPlainUrl(url: string): boolean {
  const [base, ...parameters] = url.split(/[?&;#]/);
  const [, path] = /^[a-z][\w+:-]*:\/\/[^/\s]*(\S*)$/i.exec(base) ?? [];
  return path !== undefined && !holdsSecret(url) && path.split("/").every(isUsualStep) &&
    parameters.every((parameter) => !parameter || isPlainPair(parameter));
}

/** Whether one step of a URL's path is plainly no secret. */
export function isUsualStep(step: string): boolean {
  return USUAL_STEP.test(step);
}

/** Whether a variable's value is plainly a setting. */
export function isSetting(name: string, value: string): boolean {
  if (namesSecret(name) || holdsSecret(value)) return false;
  if (SECRET_NAME.test(name)) return isPath(value);
  // The form of a URL, host or file's name is not enough here: variables are where secrets are kept.
  if (/^(true|false|[01])$/i.test(value) || isKnownValue(value, name)) return true;
  return /(dir|directory|file|folder|host|path|root)$/i.test(name) && isPlain(value, name);
}

export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !ABOUT_SECRET.test(name);
}

/** Whether `text` has one of `secrets` in it, other than one short enough to be there by chance. */
export function repeats(text: string, secrets: readonly string[]): boolean {
  return secrets.some((secret) => secret.length >= 8 && text.includes(secret));
}

/** Whether `text` has a password, a secret under its name, or something shaped like a key. */
export function holdsSecret(text: string): boolean {
  if (USER_INFO.test(text) || /\b(Bearer|Basic) \S/.test(text) || KNOWN_PREFIX.test(text)) {
    return true;
  }
  if ([...text.matchAll(NAMED_VALUE)].some(([, name]) => namesSecret(name))) return true;
  // Folders, image digests and commits have random names too.
  if (text.startsWith("/") && reachable(text.slice(0, text.lastIndexOf("/")))) return false;
  const rest = text.replace(/@(sha256:[\da-f]{64}|[\da-f]{40})\b/g, "");
  const runs = rest.match(/[A-Za-z\d]{20,}/g) ?? [];
  return UUID.test(rest) || runs.some((run) => /\d/.test(run) || /[a-z][A-Z]{2}/.test(run));
}

/** Whether a value's form shows that it is no secret, alone or under this `name`. */
function isPlain(value: string, name: string): boolean {
  if (value.includes("://")) return isPlainUrl(value);
  return isPath(value) || [FILE, PACKAGE, HOST].some((form) => form.test(value)) ||
    (name.length > 2 && /^(true|false)$/i.test(value)) || isKnownValue(value, name);
}

function isPath(value: string): boolean {
  const [, top] = /^(\/[^/]+)(\/[^"|;<>]*)?$/.exec(value) ?? [];
  return PATH.test(value) || (top !== undefined && reachable(top) !== null);
}

function isKnownValue(value: string, name: string): boolean {
  const last = name.split(/[_.-]|(?<=[a-z])(?=[A-Z])/).at(-1)!.toLowerCase();
  return SETTINGS.some(([names, values]) => names.split(" ").includes(last) && values.test(value));
}

/** The same for `name=value`, or a list such as `type=bind,src=/data`. */
function isPlainPair(text: string): boolean {
  return !holdsSecret(text) && text.split(/,(?=\w+=)/).every((pair) => {
    const [, name, value] = /^([\w.-]+)=(.*)$/s.exec(pair) ?? [];
    return name !== undefined && isPlain(value, name);
  });
}
