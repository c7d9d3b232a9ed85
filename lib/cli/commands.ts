/** Every command, declared once. Parsing, help and the reference come from this table. */

import type { Grammar, OptionSpec } from "./arguments.ts";
import type { Invocation } from "./invocation.ts";

export interface Command extends Grammar {
  readonly summary: string;
  /** Its code, which is loaded only when it runs. */
  load(): Promise<{ execute(invocation: Invocation): Promise<void> | void }>;
}

const TARGET = "MANIFEST|PROJECT";
const hostConfig: OptionSpec = { value: "FILE", help: "The host document" };
const envFile: OptionSpec = { value: "FILE", help: "Read env credentials from this file first" };
const envelope: OptionSpec = { value: "FILE", help: "Write the command's JSON envelope here" };
const verbose: OptionSpec = { help: "Show what a failed server wrote to stderr" };

function auth(summary: string): Command {
  return {
    summary,
    operands: ["ALIAS", "[PROJECT]"],
    options: { "host-config": hostConfig, "env-file": envFile, envelope },
    load: () => import("./auth/mod.ts"),
  };
}

export const COMMANDS: Readonly<Record<string, Command>> = {
  init: {
    summary: "Create a project in a new folder",
    operands: ["DIRECTORY"],
    options: {
      example: { value: "EXAMPLE", help: "Copy an example, such as kernel-tutorial or file-agent" },
      envelope,
    },
    load: () => import("./init.ts"),
  },
  run: {
    summary: "Run an application and print its result as JSON",
    operands: [TARGET],
    options: {
      "host-config": hostConfig,
      "env-file": envFile,
      "input": { value: "FILE", help: "Use this JSON object as the input; - reads stdin" },
      "private-input": { value: "FILE", help: "The same, and make the run private" },
      "output": { value: "FILE", help: "Also write the result to this new file" },
      "private-output": { value: "FILE", help: "Write the result to this new file only" },
      "trace-dir": { value: "DIR", help: "Write the trace into this folder" },
      "inspect": { value: "FILE", help: "Also keep the run's data, in a new *.inspection.jsonl" },
      "record": { value: "DIR", help: "Keep every model and tool exchange in this new folder" },
      "replay": { value: "DIR", help: "Answer every call from this recording, offline" },
      "authorize-mcp": {
        value: "ALIAS",
        repeatable: true,
        help: "Authorize this OAuth installation first, for this run only",
      },
      "component-override-descriptor": { value: "FILE", help: "Replace one component's source" },
      envelope,
      verbose,
    },
    exclusive: [["input", "private-input"], ["output", "private-output"], ["record", "replay"], [
      "authorize-mcp",
      "replay",
    ]],
    load: () => import("./run.ts"),
  },
  repl: {
    summary: "Evaluate PTC-Lisp in a scratchpad, an application, or over past runs",
    operands: ["[SCRIPT|-]"],
    options: {
      "eval": {
        value: "FORM",
        short: "e",
        repeatable: true,
        help: "Evaluate this, with no prompt",
      },
      "load": { value: "FILE", short: "l", repeatable: true, help: "Evaluate this file first" },
      "project": { value: "PROJECT", help: "Use its workflow, or with --profile its artifacts" },
      "manifest": { value: "FILE", short: "m", help: "Use this manifest's workflow" },
      "mission": { value: "NAME", help: "Work in this mission instead of the workflow" },
      "host-config": hostConfig,
      "env-file": envFile,
      "trace": { value: "FILE|DIR", help: "Write the session's trace to this new file, or folder" },
      "profile": { value: "ID", help: "run-analysis-v1 or private-run-analysis-v1" },
      "describe-profile": { value: "ID", help: "Print what a profile grants" },
      "resource": { value: "NAME=DIR", repeatable: true, help: "A profile's traces or inspection" },
      "session-trace-dir": { value: "DIR", help: "Write a profile session's trace here" },
      "output": { value: "FILE", help: "Also write a profile's one value to this new file" },
      "private-output": { value: "FILE", help: "Write that value to this new file only" },
      "private-terminal": { help: "Let this terminal show private values" },
      "private-unattended": { help: "Let the private profile print wherever output goes" },
      "format": { value: "text|jsonl", help: "Print text, or one JSON record a line" },
      "continue-on-error": { help: "Evaluate every --eval, and fail at the end" },
      "preview-chars": { value: "N", help: "Show this much of a value (64 to 65536; 2048)" },
      verbose,
    },
    exclusive: [
      ["project", "manifest"],
      ["manifest", "profile", "describe-profile"],
      ["output", "private-output"],
      ["private-terminal", "private-unattended"],
    ],
    load: () => import("./repl/mod.ts"),
  },
  serve: {
    summary: "Serve applications over HTTP and as MCP tools",
    operands: [`[NAME=]${TARGET}…`],
    options: {
      "host-config": hostConfig,
      "env-file": envFile,
      "port": { value: "PORT", help: "Listen on this port, not 4100; 0 takes a free one" },
      "listen": { value: "ADDRESS", help: "Listen on this address, not 127.0.0.1" },
      "allow-host": { value: "NAME", help: "Also answer to this Host", repeatable: true },
      "max-runs": { value: "N", help: "Admit this many runs at once, not 1000" },
      "stdio": { help: "Speak MCP on stdin and stdout, and do not listen" },
      "mission": { value: "NAME", help: "Offer only run_ptc_lisp, over this mission's tools" },
      verbose,
    },
    exclusive: [["stdio", "port"], ["stdio", "listen"], ["stdio", "allow-host"]],
    load: () => import("./serve.ts"),
  },
  validate: {
    summary: "Load and compile an application without starting anything",
    operands: [TARGET],
    options: { "host-config": hostConfig, envelope },
    load: () => import("./validate.ts"),
  },
  doctor: {
    summary: "Report whether an application's providers are ready",
    operands: [`[${TARGET}]`],
    options: {
      "host-config": hostConfig,
      "connect": { help: "Also start and contact each provider; a live model bills one token" },
      "env-file": envFile,
      "show-model-selectors": { help: "Add each model's selector, where it is safe to show" },
      envelope,
      verbose,
    },
    load: () => import("./doctor/mod.ts"),
  },
  transcript: {
    summary: "Write a run's model conversation to a private file",
    operands: ["RUN_ID|last"],
    options: {
      "project": { value: "PROJECT", help: "Take the next two from this project's artifacts" },
      "traces": { value: "DIR", help: "The folder that holds the run's trace" },
      "inspection": { value: "DIR", help: "The folder that holds its inspection file" },
      "private-unattended": {
        help: "Required: confirm that prompts and answers may be written out",
      },
      "private-output": {
        value: "FILE",
        help: "Required: a new file, in a folder apart from those two",
      },
    },
    load: () => import("./transcript.ts"),
  },
  viewer: {
    summary: "Browse a project's runs in a web page",
    operands: ["PROJECT"],
    options: {
      port: {
        value: "N",
        help: "Listen on this port instead of the project's; 0 takes a free one",
      },
      listen: { value: "ADDRESS", help: "0.0.0.0 opens it to other machines, behind a token" },
    },
    load: () => import("./viewer.ts"),
  },
  models: {
    summary: "List what a host document installs",
    operands: ["[HOST|PROJECT]"],
    options: { "host-config": hostConfig, envelope },
    load: () => import("./models.ts"),
  },
  grants: {
    summary: "Show the permissions that a run would give its workers",
    operands: [TARGET],
    options: { "host-config": hostConfig, envelope },
    load: () => import("./grants.ts"),
  },
  "auth login": auth("Authorize an OAuth installation, and keep its grant for later runs"),
  "auth status": auth("Show the state of an installation's stored grant"),
  "auth logout": auth("Delete an installation's stored grant, and revoke it"),
  "host import": {
    summary: "Turn a Claude Desktop, Cursor or VS Code server list into a host document",
    operands: ["FILE"],
    options: {
      "connect": { help: "Start each server, to map and pin its tools" },
      "copy-values": { help: "Write out all arguments and URLs but those that look like secrets" },
      "env-file": envFile,
      verbose,
    },
    load: () => import("./host/import.ts"),
  },
  "host pin": {
    summary: "Show what changed in pinned tools, and print their new pins",
    operands: ["[HOST|PROJECT]"],
    options: {
      "host-config": hostConfig,
      "env-file": envFile,
      "alias": { value: "ALIAS", repeatable: true, help: "Start only this server" },
      "json": { help: "Print each tool's state and pin as JSON" },
      envelope,
      verbose,
    },
    load: () => import("./host/pin.ts"),
  },
  "host diff": {
    summary: "Show what changed in authority between two host documents",
    operands: ["OLD", "NEW"],
    options: { json: { help: "Print the changes as JSON, without their values" }, envelope },
    load: () => import("./host/diff.ts"),
  },
  docs: {
    summary: "List the manual's pages and schemas, or print one",
    operands: ["[PAGE]"],
    options: {},
    load: () => import("./docs.ts"),
  },
  completions: {
    summary: "Print a completion script for bash, zsh or fish",
    operands: ["SHELL"],
    options: {},
    load: () => import("./completions.ts"),
  },
};
