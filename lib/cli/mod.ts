/** The `ptc` command. */

import { diagnosticOf, exitStatus, PtcError } from "../config/diagnostic.ts";
import { Destination } from "../host/publish/destination.ts";
import { ENVELOPE_CODES, envelopeText, type Report } from "../host/publish/envelope.ts";
import { newRunRef } from "../host/run_ref.ts";
import { VERSION } from "../host/self.ts";
import { member } from "../json/mod.ts";
import { parseArguments, suggestion } from "./arguments.ts";
import { type Command, COMMANDS } from "./commands.ts";
import { commandHelp, rootHelp } from "./help.ts";
import { renderDiagnostic, renderWarning } from "./messages.ts";
import { printLine, printNotice } from "./terminal.ts";

const ENVELOPE_LOST = 74;
const HELP = ["help", "--help", "-h"];

/** Carries out a command line, and returns the exit status. */
export async function main(line: string[]): Promise<number> {
  const [name = "help", ...words] = joinName(line);
  const report: Report = { command: name, runRef: newRunRef(), failures: [], warnings: [] };
  const envelopes: Destination[] = [];
  let verbose = false;
  try {
    if (["version", "--version", "-v", "-V"].includes(name)) printLine(VERSION);
    else if (HELP.includes(name)) printLine(helpFor(joinName(words)[0] ?? name));
    else if (words.includes("--help") || words.includes("-h")) printLine(helpFor(name));
    else {
      const command = findCommand(name);
      const args = parseArguments(name, command, words);
      verbose = args.has("verbose");
      envelopes.push(...args.all("envelope").map(envelopeDestination));
      await (await command.load()).execute({ args, report, envelopes });
    }
  } catch (error) {
    report.failures.push(diagnosticOf(error));
  }
  // The envelope of a command that could not print its result has none either.
  if (report.failures[0]?.code === "result_publication_failed") delete report.result;

  for (const warning of report.warnings) printNotice(renderWarning(warning));
  for (const failure of report.failures) printNotice(renderDiagnostic(failure, verbose));
  let status = report.failures.length ? exitStatus(report.failures[0]) : 0;
  for (const destination of envelopes) {
    try {
      await destination.publish(`${envelopeText(report)}\n`);
    } catch (error) {
      const { file, detail } = diagnosticOf(error).terminal;
      printNotice(`error: the envelope could not be written\n  at ${file}\n  ${detail}`);
      status = ENVELOPE_LOST;
    }
  }
  return status;
}

/** The commands of two words that start with `word`. */
function groupOf(word: string): string[] {
  return Object.keys(COMMANDS).filter((name) => name.startsWith(`${word} `));
}

/** The command line, with both words of a name such as `host diff` in its first element. */
function joinName(line: string[]): string[] {
  const [first, second, ...rest] = line;
  const joined = second !== undefined && !second.startsWith("-") && groupOf(first).length;
  return joined ? [`${first} ${second}`, ...rest] : line;
}

function findCommand(name: string): Command {
  const command = member(COMMANDS, name);
  if (command) return command;
  const group = groupOf(name.split(" ")[0]);
  if (group.length) {
    const remedy = `Use one of: ${group.map((one) => `ptc ${one}`).join(", ")}.`;
    throw new PtcError("invalid_command", { detail: `${name} is not a command`, remedy });
  }
  if (name.startsWith("-") || /[./]/.test(name)) {
    throw new PtcError("invalid_command", {
      detail: `${name} is not a command`,
      remedy: "Put the command first, as in `ptc run ptc.json`. `ptc help` lists them.",
    });
  }
  const detail = `${name} is not a command${suggestion(name, Object.keys(COMMANDS))}`;
  throw new PtcError("invalid_command", { detail });
}

function helpFor(name: string): string {
  if (HELP.includes(name)) return rootHelp();
  const group = groupOf(name);
  return (group.length ? group : [name]).map((one) => commandHelp(one, findCommand(one)))
    .join("\n\n");
}

function envelopeDestination(path: string): Destination {
  try {
    return new Destination(path, ENVELOPE_CODES);
  } catch (error) {
    const { diagnostic } = error as PtcError;
    if (diagnostic.code !== "invalid_arguments") throw error;
    throw PtcError.from(diagnostic, {
      message: "the envelope file cannot be created",
      remedy: "Give --envelope a new file in an existing folder that you may write to.",
    });
  }
}
