import { loadPlan, openTarget, withDigests } from "../config/mod.ts";
import { giveUpPermissions } from "../host/authority.ts";
import { Delivery, ledgerEntries } from "../host/delivery.ts";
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
  report.members = {
    artifact_class: "unclassified",
    artifact_state: {
      trace: unwritten("trace-dir"),
      inspection: unwritten("inspect"),
      result: unwritten("output", "private-output"),
    },
    execution: { state: "not_started" },
  };

  const target = openTarget(args.operands[0]);
  if (target.project?.artifacts) ensureLayout(target.project.artifacts.root);
  envelopes.push(...ledgerEntries(target.project, report.runRef));
  let plan = await loadPlan(target, {
    hostConfig: args.get("host-config"),
    envFile: args.get("env-file"),
    input: args.get("input"),
    privateInput: args.get("private-input"),
    overrideDescriptor: args.get("component-override-descriptor"),
    namesRun: true,
  });
  const delivery = new Delivery(report, plan, {
    traceDir: args.get("trace-dir"),
    inspect: args.get("inspect"),
    output: args.get("output"),
    privateOutput: args.get("private-output"),
  });
  if (delivery.artifacts.wants("trace")) plan = await withDigests(plan);

  await withSession(invocation, { kernel, plan }, async (session) => {
    await session.compile();
    delivery.artifacts.reserve(envelopes.map(({ path }) => path));
    await session.preflight();
    const startedAt = Date.now();
    await session.acquire(startedAt + plan.application.limits.run_duration_ms);
    giveUpPermissions(plan.selections);
    delivery.record(await interruptibly(session, delivery.begin(startedAt)));
  });

  const shown = delivery.publish();
  if (shown !== null) printLine(shown);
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
