import { PtcError } from "../config/diagnostic.ts";
import { loadPlan, openTarget, withDigests } from "../config/mod.ts";
import { Delivery, projectEnvelopes } from "../host/publish/delivery.ts";
import { ensureLayout } from "../host/publish/layout.ts";
import { startKernel } from "../host/session.ts";
import { giveUpPermissions } from "../host/workers/authority.ts";
import { Interruption } from "./interruption.ts";
import type { Invocation } from "./invocation.ts";
import type { Progress } from "./progress.ts";
import { printLine, printNotice } from "./terminal.ts";
import { withSession } from "./with_session.ts";

const MASKED_RESULT = "warning: where the recorded run had the value of a credential, " +
  "a replay has [masked]\n  fix: If that value is no secret, do not pass it as a credential.";

export async function execute(invocation: Invocation): Promise<void> {
  const { args, report, envelopes } = invocation;
  let progress: Progress | undefined;
  const kernel = startKernel((event) => progress?.see(event));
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
  if (target.project?.artifacts) await ensureLayout(target.project.artifacts.root);
  envelopes.push(...projectEnvelopes(target.project, report.runRef));
  let plan = await loadPlan(target, {
    hostConfig: args.get("host-config"),
    envFile: args.get("env-file"),
    input: args.get("input"),
    privateInput: args.get("private-input"),
    overrideDescriptor: args.get("component-override-descriptor"),
    namesRun: true,
    onWorkflow: (components, dir) => kernel.send("compileEarly", components, dir),
  });
  const delivery = new Delivery(report, plan, {
    traceDir: args.get("trace-dir"),
    inspect: args.get("inspect"),
    output: args.get("output"),
    privateOutput: args.get("private-output"),
  });
  if (args.has("inspect") && !delivery.artifacts.wants("trace")) {
    printNotice("warning: without --trace-dir, ptc's own readers cannot open the inspection file");
  }
  const [recordDir, replayDir] = [args.get("record"), args.get("replay")];
  if (delivery.artifacts.wants("trace") || recordDir || replayDir) plan = await withDigests(plan);
  const recorded = recordDir === undefined
    ? undefined
    : new (await import("../host/recording/record.ts")).Recorded(recordDir, plan);
  const replay = replayDir === undefined
    ? undefined
    : new (await import("../host/recording/replay.ts")).Replay(replayDir, plan);
  const selections = replay ? [] : plan.selections;
  const watched = selections.length > 0 && Deno.stderr.isTerminal() &&
    Deno.env.get("TERM") !== "dumb" && await import("./progress.ts");

  let notice: string | undefined;
  using interruption = new Interruption();
  await withSession(invocation, { kernel, plan, selections }, async (session) => {
    await session.compile();
    const taken = recorded ? [...envelopes, recorded.destination] : envelopes;
    const outputs = delivery.artifacts.reserve(taken.map(({ path }) => path));
    await session.preflight();
    if (args.has("authorize-mcp")) {
      const { forThisRun } = await import("./auth/prompt.ts");
      const choose = forThisRun(args.all("authorize-mcp"), plan.selections);
      await interruption.cutShort(() => session.authorize(choose), interruptedEarly);
    }
    const startedAt = Date.now();
    const providers = await interruption.cutShort(
      () => session.acquire(startedAt + plan.application.limits.run_duration_ms),
      (began) => interruptedEarly(began && selections.length > 0),
    );
    giveUpPermissions(selections, outputs);
    using _shown = progress = watched ? new watched.Progress(providers) : undefined;
    const request = { ...delivery.begin(startedAt), events: progress !== undefined };
    interruption.onSignal = () => session.interrupt(request.runId);
    const outcome = await ((recorded ?? replay)?.run(session, request) ?? session.run(request));
    notice = outcome.notice;
    delivery.record(outcome);
  });
  if (recorded) report.failures.push(...await recorded.publish());

  const shown = await delivery.publish();
  if (shown !== null) printLine(shown);
  if (notice) printNotice(notice);
  if (recorded?.masksResult || replay?.masksResult) printNotice(MASKED_RESULT);
}

function interruptedEarly(provider_activity: boolean): PtcError {
  return new PtcError("run_interrupted", {
    message: "the command was interrupted before the run began",
    remedy: "Run it again: the workflow had done nothing yet.",
    provider_activity,
  });
}
