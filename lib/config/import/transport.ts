/** One entry of a server list as a host document's `transport`. */

import { type JsonObject, stringifyJson } from "../../json/mod.ts";
import { MAX_DOCUMENT_BYTES } from "../document.ts";
import { parseEnvFile } from "../env_file.ts";
import { reachable } from "../file_info.ts";
import { joinPath, orRefuse, readText } from "../files.ts";
import { RESERVED_HEADER, RESERVED_VARIABLES } from "../host_rules.ts";
import {
  DOCKER,
  holdsSecret,
  isSetting,
  namedSecretWords,
  repeats,
  secretWords,
} from "../secrets.ts";
import type { Bindings } from "./bindings.ts";
import { textOf, textsIn, Unconvertible } from "./list.ts";

/** Editors wait long for a start, which through npx or uvx may be a download. */
const START_TIMEOUT_MS = 60_000;
/** More than a host document takes. */
const MAX_WORDS = 1024;

export interface Conversion {
  readonly bindings: Bindings;
  readonly workspace: string | null;
  /** Whether the operator vouches for the arguments that are not plainly secrets. */
  readonly copies: boolean;
  /** Tells the operator of a difference. */
  note(text: string): void;
}

/** Throws an {@linkcode Unconvertible}. */
export function transportOf(entry: JsonObject, conversion: Conversion): JsonObject {
  if (entry.disabled === true || entry.enabled === false) {
    throw new Unconvertible("It is disabled.");
  }
  if (entry.sandboxEnabled === true) {
    throw new Unconvertible(
      "It is sandboxed, and would not be here. See runtime.stdio_launcher in `ptc docs mcp`.",
    );
  }
  if ((entry.type ?? entry.transport) === "sse") {
    throw new Unconvertible(
      'ptc does not speak HTTP+SSE. Give its Streamable HTTP address, with "type": "http".',
    );
  }
  if (entry.oauth || entry.auth) {
    throw new Unconvertible(
      "It uses OAuth, whose issuer and scopes you must pin yourself: see `ptc docs oauth`.",
    );
  }
  if (conversion.workspace === null && /\$\{workspace/.test(stringifyJson(entry))) {
    conversion.note(`The list belongs to no project, so its workspace folder is ${Deno.cwd()}.`);
  }
  if (entry.command !== undefined) return stdio(entry, conversion);
  if (entry.url !== undefined) return http(entry, conversion);
  throw new Unconvertible('It has neither "command" nor "url".');
}

function stdio(entry: JsonObject, conversion: Conversion): JsonObject {
  const { bindings, workspace, note } = conversion;
  const given = entry.args ?? [];
  if (!Array.isArray(given)) throw new Unconvertible('"args" is not a list.');
  const line = textOf(entry.command, "command").trim();
  // Cursor takes a whole command line there.
  const split = !given.length && !/["'|&;<>]/.test(line) &&
    !reachable(joinPath(workspace ?? ".", bindings.places(line)));
  const written = [
    ...split ? line.split(/\s+/) : [line],
    ...given.map((word) => textOf(word, "args")),
  ];
  // A null in `env` takes a variable of the file away.
  const fromFile = envFile(entry, conversion)
    .filter(([name]) => (entry.env as JsonObject | undefined)?.[name] !== null);
  const variables = new Map([...fromFile, ...textsIn(entry, "env")]);
  if (written.length + variables.size > MAX_WORDS) {
    throw new Unconvertible(`It has more than ${MAX_WORDS} arguments and variables.`);
  }
  const own = [...variables.keys()];
  const words = withoutDockerValues(written, variables);

  const env: JsonObject = {};
  for (const [name, raw] of variables) {
    const value = bindings.places(raw).trim();
    if (RESERVED_VARIABLES.includes(name)) {
      note(`${name} is left out: the server gets that of ptc.`);
    } else if (!value) note(`${name} is left out, as it is empty.`);
    else if (!value.includes("${") && isSetting(name, value)) {
      env[name] = { binding: bindings.literal(name, value) };
    } else env[name] = { binding: bindings.secret(name, value, `the entry's ${name}`) };
  }

  const cwd = entry.cwd == null
    ? workspace
    : joinPath(workspace ?? ".", bindings.fixed(textOf(entry.cwd, "cwd"), "cwd"));
  const { command, args, bound } = commandLine(words, own, cwd ?? ".", conversion);
  Object.assign(env, bound);
  return {
    type: "stdio",
    command,
    args,
    ...cwd !== null && { cwd },
    ...Object.keys(env).length > 0 && { env },
    start_timeout_ms: START_TIMEOUT_MS,
  };
}

/**
 * Only a variable can be bound to a credential, so an argument that may be secret, or that takes its
 * value from a variable, is put in place by a shell. Within a longer argument, a reference to one of
 * the server's `own` variables stays as it is, for the server to fill in.
 */
function commandLine(
  written: readonly string[],
  own: readonly string[],
  cwd: string,
  { bindings, copies, note }: Conversion,
): { command: string; args: string[]; bound: JsonObject } {
  const secrets = bindings.made.flatMap(({ value }) => value ?? []);
  const fixed = written.map((word, i) => {
    try {
      return bindings.fixed(word, "The command", own);
    } catch (error) {
      if (i === 0 || !(error instanceof Unconvertible)) throw error;
      return null;
    }
  });
  const words = fixed.map((word, i) => word ?? bindings.places(written[i]));
  const bound: JsonObject = {};
  const secret = copies ? namedSecretWords(words) : secretWords(words, cwd);
  const isOwn = (word: string) => own.some((name) => word === `\${${name}}`);
  const script = words.map((word, i) => {
    if (isOwn(word)) return `"${word}"`;
    if (fixed[i] !== null && !secret[i] && !repeats(word, secrets)) {
      return /^[\w@/.:,+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
    }
    if (i === 0) {
      throw new Unconvertible('The command may hold a secret. Move its arguments to "args".');
    }
    const binding = bindings.secret(`argument_${i}`, word, `the entry's argument ${i}`);
    bound[`PTC_ARGUMENT_${i}`] = { binding };
    return `"$PTC_ARGUMENT_${i}"`;
  });
  if (!Object.keys(bound).length && !words.some(isOwn)) {
    return { command: words[0], args: words.slice(1), bound };
  }
  note(
    "It starts through sh, which fills in the arguments that may be secret. " +
      `Write out any that is not${copies ? "" : ", or import with --copy-values"}.`,
  );
  return { command: "/bin/sh", args: ["-c", `exec ${script.join(" ")}`], bound };
}

/** Puts into `variables` what each `-e` passes on, so that `-e NAME` finds it there. */
function withoutDockerValues(words: string[], variables: Map<string, string>): string[] {
  if (!DOCKER.test(words[0])) return words;
  return words.map((word, i) => {
    const [, name, value] = /^(\w+(?==)|[A-Z\d_]+)(?:=(.+))?$/s.exec(word) ?? [];
    if (!name || !["-e", "--env"].includes(words[i - 1]) || RESERVED_VARIABLES.includes(name)) {
      return word;
    }
    // An editor passes its whole environment on, and ptc only what is bound.
    variables.set(name, value ?? variables.get(name) ?? `\${${name}}`);
    return name;
  });
}

function envFile(entry: JsonObject, { bindings, workspace, note }: Conversion): [string, string][] {
  if (entry.envFile == null) return [];
  const path = joinPath(
    workspace ?? ".",
    bindings.fixed(textOf(entry.envFile, "envFile"), "envFile"),
  );
  const text = orRefuse(
    () => readText({ path, within: null }, MAX_DOCUMENT_BYTES),
    ({ message }) => new Unconvertible(`Its envFile ${message}, so its variables are unknown.`),
  );
  note(`The variables of ${path} are bound one by one.`);
  return Object.entries(parseEnvFile(text));
}

function http(entry: JsonObject, { bindings, note }: Conversion): JsonObject {
  const endpoint = bindings.fixed(textOf(entry.url, "url"), "The URL").trim()
    .replace(/^http:\/\/(localhost|0\.0\.0\.0)(?=[:/?]|$)/, "http://127.0.0.1");
  if (!/^https?:\/\//i.test(endpoint)) {
    throw new Unconvertible("Its URL is not http or https, and ptc reaches no socket or pipe.");
  }
  if (holdsSecret(endpoint) || /\s/.test(endpoint)) {
    throw new Unconvertible(
      "The URL may hold a secret, and only a header can be bound to one. " +
        "Send it in a header, or write this entry by hand.",
    );
  }
  if (/\/sse\/?$/.test(endpoint)) note("If that address speaks only HTTP+SSE, ptc cannot use it.");
  const auth = textsIn(entry, "headers").flatMap(([header, text]): JsonObject[] => {
    const where = `the entry's ${header} header`;
    if (/^authorization$/i.test(header)) {
      const [, scheme, value] = /^(bearer|basic)\s+(.+)/is.exec(text.trim()) ?? [];
      if (!scheme) {
        throw new Unconvertible(
          "Write its Authorization header as Bearer or Basic, then the value.",
        );
      }
      const binding = bindings.secret("token", value, `${where}, without "${scheme}"`);
      return [{ scheme: scheme.toLowerCase(), binding }];
    }
    if (text.trim() && !RESERVED_HEADER.test(header)) {
      return [{ scheme: "api_key", header, binding: bindings.secret(header, text.trim(), where) }];
    }
    note(`The header ${header} is left out: it is empty, or ptc's own to set.`);
    return [];
  });
  return {
    type: "streamable_http",
    endpoint,
    ...endpoint.startsWith("http:") && { allow_insecure_loopback: true },
    ...auth.length > 0 && { auth },
  };
}
