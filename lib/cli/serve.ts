import { basename, dirname, resolve } from "node:path";
import { diagnosticOf } from "../config/diagnostic.ts";
import { Application } from "../host/application.ts";
import * as serve from "../serve/mod.ts";
import { type Arguments, badArguments } from "./arguments.ts";
import { Interruption } from "./interruption.ts";
import type { Invocation } from "./invocation.ts";
import { renderDiagnostic, renderWarning } from "./messages.ts";
import { printLine, printNotice } from "./terminal.ts";

/** How long clients get to read their answers once the last run has ended. */
const FLUSH_MS = 5000;

export async function execute({ args, report }: Invocation): Promise<void> {
  const port = args.integer("port", 0, 65_535) ?? 4100;
  const maxRuns = args.integer("max-runs", 1, 1_000_000) ?? 1000;
  const hosts = args.all("allow-host").map(hostName);
  const mission = args.get("mission");
  const options = { hostConfig: args.get("host-config"), envFile: args.get("env-file"), mission };
  const applications = new Map<string, Application>();
  try {
    const tools: serve.Tool[] = [];
    for (const [name, path] of targets(args)) {
      const application = await Application.open(path, options);
      applications.set(name, application);
      warn(name, application);
      tools.push(
        mission ? await serve.missionTool(application) : serve.applicationTool(name, application),
      );
    }
    const service = new serve.Service(applications, maxRuns, (name, runRef, said) => {
      const text = typeof said === "string" ? said : renderDiagnostic(said, args.has("verbose"));
      printNotice(`${name} ${runRef} ${text}`);
    });
    if (args.has("stdio")) {
      await Promise.race([
        new Interruption().signalled(),
        serve.mcpOverStdio(service, tools, printLine),
      ]);
      await service.drain();
      // The SDK writes an answer some microtasks after its run has ended.
      await pause(0);
      return;
    }
    const given = Deno.env.get("PTC_SERVE_TOKEN")?.trim();
    const token = given || serve.newToken();
    const handler = serve.routes(service, tools, { token, hosts });
    const hostname = args.get("listen")?.replace(/^\[(.*)\]$/, "$1") ?? "127.0.0.1";
    const server = await serve.listen(hostname, port, handler);
    const stopping = new Interruption().signalled();
    if (!given) printLine(`PTC_SERVE_TOKEN=${token}`);
    printLine(`Serving ${[...applications.keys()].join(", ")} at ${server.url}`);
    await stopping;
    // A refused connection, unlike a 503, is one that a load balancer may safely try elsewhere.
    const closed = server.shutdown();
    await service.drain();
    await Promise.race([closed, pause(FLUSH_MS)]);
  } catch (error) {
    report.failures.push(diagnosticOf(error));
  } finally {
    const closing = [...applications.values()].map((application) => application.close());
    for (const result of await Promise.allSettled(closing)) {
      if (result.status === "rejected") report.failures.push(diagnosticOf(result.reason));
    }
  }
}

function refuse(detail: string, remedy = "Run `ptc help serve`."): never {
  throw badArguments(detail, remedy);
}

function hostName(name: string): string {
  if (/^[\w.-]+$/.test(name)) return name.toLowerCase();
  return refuse("--allow-host takes a host name, without scheme, port or wildcard");
}

/** The path of each application, by the name that it is served under. */
function targets(args: Arguments): Map<string, string> {
  if (args.operands.length === 0) refuse("MANIFEST|PROJECT is missing");
  if (args.has("mission") && args.operands.length > 1) refuse("--mission takes one application");
  const paths = new Map<string, string>();
  for (const operand of args.operands) {
    const [, given, path] = /^(?:([^=/]*)=)?(.*)$/s.exec(operand)!;
    const name = args.has("mission") ? serve.MISSION_TOOL : given ?? nameOf(path);
    const remedy = `Name it yourself, as in NAME=${path}.`;
    // What model providers accept as a tool's name.
    if (!/^[\w-]{1,64}$/.test(name)) {
      refuse(`the name "${name}" is not 1 to 64 ASCII letters, digits, - and _`, remedy);
    }
    if (paths.has(name)) refuse(`two applications are named ${name}`, remedy);
    paths.set(name, path);
  }
  return paths;
}

/** `a/ptc.json`, `a/ptc-project.json`, `a.ptc-project.json`, `a.json` and the folder `a` are all `a`. */
function nameOf(path: string): string {
  const whole = resolve(path);
  const stem = basename(whole).replace(/((^|\.)ptc(-project)?)?\.jsonc?$/, "");
  return (stem || basename(dirname(whole))).replace(/[. ]/g, "-");
}

function warn(name: string, application: Application): void {
  for (const warning of application.warnings) printNotice(renderWarning(warning));
  if (!application.private || application.keepsResults) return;
  printNotice(
    `warning: ${name} is private, so its values are not served, and no project keeps them\n` +
      "  fix: Serve it from a project file that sets artifacts.result.",
  );
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
