import { diagnosticOf } from "../config/diagnostic.ts";
import type { Plan, Selection } from "../config/plan.ts";
import { type Kernel, Session } from "../host/session.ts";
import type { Invocation } from "./invocation.ts";

/** Runs `steps` in a session, then closes it. Failures and warnings go to the report. */
export async function withSession(
  { report }: Invocation,
  opening: { kernel: Kernel; plan: Plan; selections?: readonly Selection[] },
  steps: (session: Session) => Promise<void>,
): Promise<void> {
  const session = new Session(opening.kernel, opening.plan, opening.selections);
  report.warnings = session.warnings;
  const note = (error: unknown) => {
    const failure = diagnosticOf(error);
    const provider_activity = failure.provider_activity || session.providerActivity;
    report.failures.push({ ...failure, provider_activity });
  };
  await steps(session).catch(note);
  await session.close().catch(note);
}
