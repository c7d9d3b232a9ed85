import { loadPlan, openTarget, withDigests } from "../config/mod.ts";
import { startKernel } from "../host/session.ts";
import { answer, type Invocation } from "./invocation.ts";
import { withSession } from "./with_session.ts";

export async function execute(invocation: Invocation): Promise<void> {
  const { args } = invocation;
  const kernel = startKernel();
  const target = openTarget(args.operands[0]);
  const plan = await withDigests(await loadPlan(target, { hostConfig: args.get("host-config") }));
  // Fixtures belong to the declaration. Adapters and executables belong to the machine.
  const selections = plan.selections.filter(({ source }) => source === "llm_replay");
  await withSession(invocation, { kernel, plan, selections }, async (session) => {
    await session.compile();
    await session.preflight();
    const digests = plan.application.digests!;
    answer(invocation, {
      application_content_digest: digests.content,
      effective_application_digest: digests.effective,
      installation_config_digests: digests.installations,
      ...await session.summarize(),
      provider_activity: false,
    });
  });
}
