import { loadPlan, openTarget, PtcError, withDigests } from "../config/mod.ts";
import { Artifacts } from "../host/artifacts.ts";
import { Destination } from "../host/destination.ts";
import { ENVELOPE_CODES, execution, runResult } from "../host/envelope.ts";
import { ensureLayout } from "../host/layout.ts";
import { type Session, startKernel } from "../host/session.ts";
import type { RunOutcome } from "../kernel/outcome.ts";
import type { Invocation } from "./invocation.ts";
import { printLine } from "./terminal.ts";
import { withSession } from "./with_session.ts";

export async function execute(invocation: Invocation): Promise<void> {
  const { args, report, envelopes } = invocation;
  const kernel = startKernel();
  const unwritten = (...options: string[]) =>
    options.some((option) => args.has(option)) ? "not_written" : "not_requested";
  const members: Record<string, unknown> = report.members = {
    artifact_class: "unclassified",
    artifact_state: {
      trace: unwritten("trace-dir"),
      inspection: unwritten("inspect"),
      result: unwritten("output", "private-output"),
    },
    execution: { state: "not_started" },
  };

  const target = openTarget(args.operands[0]);
  const layout = target.project?.artifacts;
  if (layout) ensureLayout(layout.root);
  if (layout?.envelope) {
    const ledger = `${layout.root}/envelopes/${report.runRef}.json`;
    envelopes.push(new Destination(ledger, ENVELOPE_CODES));
  }
  let plan = await loadPlan(target, {
    hostConfig: args.get("host-config"),
    envFile: args.get("env-file"),
    input: args.get("input"),
    privateInput: args.get("private-input"),
    overrideDescriptor: args.get("component-override-descriptor"),
  });
  const artifacts = new Artifacts(plan, report.runRef, {
    traceDir: args.get("trace-dir"),
    output: args.get("output"),
    privateOutput: args.get("private-output"),
  });
  members.artifact_class = artifacts.private ? "private" : "normal";
  members.artifact_state = artifacts.state;
  const trace = artifacts.wants("trace");
  if (trace) plan = await withDigests(plan);

  let outcome: RunOutcome | undefined;
  await withSession(invocation, { kernel, plan }, async (session) => {
    await session.compile();
    artifacts.reserve(envelopes.map(({ path }) => path));
    await session.preflight();
    const startedAt = Date.now();
    await session.acquire(startedAt + plan.application.limits.run_duration_ms);
    outcome = await interruptibly(session, { runId: report.runRef, startedAt, trace });
    members.execution = execution(outcome);
    if (!outcome.ok) throw PtcError.from(outcome.diagnostic);
  });

  if (outcome?.trace) report.failures.push(...artifacts.publish("trace", outcome.trace));
  if (!outcome?.ok) return;
  // A result that was paid for is delivered even if cleanup or the trace failed.
  report.failures.push(...artifacts.publish("result", `${outcome.result}\n`));
  const shown = artifacts.private || args.has("private-output") ? null : outcome.result;
  if (shown !== null) printLine(shown);
  if (!report.failures.length) report.result = runResult(shown);
}

/** The first signal ends the run in order, with its trace and envelope; a second ends the process. */
async function interruptibly(
  session: Session,
  request: Parameters<Session["run"]>[0],
): Promise<RunOutcome> {
  const signals = ["SIGINT", "SIGTERM"] as const;
  const stopListening = () => signals.forEach((name) => Deno.removeSignalListener(name, interrupt));
  const interrupt = () => {
    stopListening();
    session.interrupt(request.runId);
  };
  const outcome = session.run(request);
  for (const name of signals) Deno.addSignalListener(name, interrupt);
  return await outcome.finally(stopListening);
}
