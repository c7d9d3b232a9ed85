import { joinPath } from "../../config/files.ts";
import { type Change, diffHosts } from "../../config/host_diff.ts";
import {
  diagnostic,
  type Host,
  installationDigest,
  loadHost,
  loadPipedHost,
  providerSubject,
} from "../../config/mod.ts";
import type { McpInstallation, StdioTransport } from "../../config/plan.ts";
import { isUsualStep, secretWords } from "../../config/secrets.ts";
import type { Invocation } from "../invocation.ts";
import { printLine, visible } from "../terminal.ts";

const HIDDEN = "(hidden)";
/** Of an installation or transport that comes or goes whole, the keys that say what it reaches. */
const TELLING =
  /^(source|type|model|base_url|credential|fixtures|directory|accepts_data|transport|command|args|cwd|env|endpoint|auth|oauth|tools)$/;

export async function execute({ args, report }: Invocation): Promise<void> {
  const load = (file: string) => file === "-" ? loadPipedHost() : loadHost(file);
  const [before, after] = [await load(args.operands[0]), await load(args.operands[1])];
  const changes = diffHosts(before, after);
  const stale = await staleRevisions(before, after);
  // Like every envelope, this one holds no endpoint, command or path.
  report.result = JSON.stringify({
    changes: changes.map((change) => ({
      path: change.path,
      change: kindOf(change),
      direction: change.direction,
    })),
    stale_revisions: stale,
  });
  printLine(args.has("json") ? report.result : visible(describe(changes, before, after)));
  for (const alias of stale) {
    report.failures.push(diagnostic("installation_revision_unchanged", {
      subject: providerSubject({ alias }, "declaration"),
      file: after.file,
      remedy: `Give install.${alias} a new installation_revision.`,
    }));
  }
}

/** The aliases whose declaration changed while their revision did not. */
async function staleRevisions(before: Host, after: Host): Promise<string[]> {
  const stale: string[] = [];
  for (const [alias, now] of after.install) {
    const then = before.install.get(alias);
    if (then?.installation_revision !== now.installation_revision) continue;
    if (await installationDigest(then) !== await installationDigest(now)) stale.push(alias);
  }
  return stale;
}

function kindOf({ before, after }: Change): string {
  return before === undefined ? "added" : after === undefined ? "removed" : "changed";
}

function describe(changes: readonly Change[], old: Host, now: Host): string {
  if (!changes.length) return "No change.";
  const labels = { widens: "WIDENS ", narrows: "narrows", neutral: "       " };
  const lines = changes.map((change) => {
    const before = show(change.before, change.path, old);
    const after = show(change.after, change.path, now);
    const what = { added: `added ${after}`, removed: "removed" }[kindOf(change)];
    return `${labels[change.direction]}  ${change.path.join("/")}: ${
      what ?? `${before} -> ${after}`
    }`;
  });
  const wider = changes.filter(({ direction }) => direction === "widens").length;
  return [...lines, "", `Changes: ${changes.length}. Widening: ${wider}.`].join("\n");
}

/** A value for a reviewer. The output often goes to a CI log, so what may be a secret is hidden. */
function show(value: unknown, path: readonly string[], host: Host): string {
  const [top, alias, section] = path;
  const key = path.at(-1)!;
  if (top === "credentials" && section === "literal") return HIDDEN;
  if (top === "limits" && value === null) return "off";
  if (section === "transport" && path.length === 4 && /^(command|args)$/.test(key)) {
    const [command, ...args] = commandLine(host, alias).map((word) => JSON.stringify(word));
    return key === "command" ? command : `[${args.join(", ")}]`;
  }
  if (typeof value === "string") return JSON.stringify(withoutUrlSecrets(value));
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    return `[${value.map((item) => show(item, [...path, ""], host)).join(", ")}]`;
  }
  const whole = top === "install" &&
    (path.length === 2 || (path.length === 3 && key === "transport"));
  const tool = section === "tools" && path.length === 4;
  const members = Object.entries(value)
    .filter(([name]) => whole ? TELLING.test(name) : !tool || name === "as" || name === "effect")
    .map(([name, inner]) => `${name}: ${show(inner, [...path, name], host)}`)
    .filter((text) => !/: (\{\}|\[\])$/.test(text));
  return `{${members.join(", ")}}`;
}

function withoutUrlSecrets(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s|]+/g, (rest) => {
    const [address, query] = rest.replace(/^[^/]*@/, `${HIDDEN}@`).split("?");
    const path = address.replace(/(?<=\/)[^/]+/g, (step) => isUsualStep(step) ? step : HIDDEN);
    return query === undefined ? path : `${path}?${HIDDEN}`;
  });
}

/** The command and arguments of the installation `alias`, by the rule of `host import`. */
function commandLine(host: Host, alias: string): string[] {
  const { transport } = host.install.get(alias) as McpInstallation;
  const { command, args, cwd } = transport as StdioTransport;
  const words = [command, ...args];
  const secret = secretWords(words, joinPath(host.dir, cwd));
  return words.map((word, i) => secret[i] ? (/^--[a-z-]+=/.exec(word)?.[0] ?? "") + HIDDEN : word);
}
