/** The `llm` source: live models. */

import { providerSubject, PtcError, type Subject } from "../../lib/config/diagnostic.ts";
import { type Limits, WORD_BYTES } from "../../lib/config/limits.ts";
import type { LlmSelection } from "../../lib/config/plan.ts";
import type { Check, CheckContext } from "../provider.ts";
import { resolveAccess } from "./access.ts";
import type { Access } from "./adapters.ts";
import { resolveTarget, type Target } from "./address.ts";
import { checkContract } from "./contract.ts";
import { liveModel } from "./live_model.ts";
import { catalogTariff, type Tariff } from "./prices.ts";

function responseCeiling({ config }: LlmSelection, { provider_heap_words: words }: Limits) {
  const bytes = Math.min(words * WORD_BYTES, config.max_response_bytes);
  const name = bytes < config.max_response_bytes
    ? "limits.provider_heap_words"
    : "max_response_bytes";
  return { bytes, name: `the ${bytes} bytes that ${name} allows` };
}

async function findTariff(
  { alias, installation: { model, pricing } }: LlmSelection,
  target: Target,
  context: CheckContext,
): Promise<Tariff> {
  const listed = await catalogTariff(target);
  const tariff: Tariff = pricing ? () => pricing : listed ?? (() => null);
  const unbudgetable = context.limits.llm_cost_microusd && !tariff(0, Date.now());
  if (!listed && (target.route.catalog || unbudgetable)) {
    context.warn({
      code: "model_uncataloged",
      message: "the price catalog does not list this model",
      provider: alias,
      model: target.isPublic ? model : null,
    });
  }
  if (!unbudgetable) return tariff;
  throw new PtcError("model_contract_unsupported", {
    message: "llm_cost_microusd needs the model's rates, and none are known",
    remedy: "Add pricing to the installation, or remove limits.llm_cost_microusd.",
  });
}

/** `mask` knows whole credentials, but one that is a JSON object is sent in parts. */
function maskingParts(mask: (text: string) => string, access: Access) {
  const parts = [access.accessKeyId, access.secretAccessKey, access.sessionToken];
  return (text: string) =>
    parts.reduce<string>((rest, part) => part ? rest.replaceAll(part, "***") : rest, mask(text));
}

/** Runs `step`, naming the selection in the `PtcError` that it may throw. */
async function about<T>(
  selection: LlmSelection,
  operation: Subject["operation"],
  step: () => Promise<T>,
): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof PtcError)) throw error;
    throw PtcError.from(error.diagnostic, { subject: providerSubject(selection, operation) });
  }
}

/** Local preflight: resolves the route, finds the model's rates, and rehearses a request. */
export const check: Check<LlmSelection> = (selection, context) =>
  about(selection, "local", async () => {
    const { installation } = selection;
    const target = resolveTarget(installation);
    const tariff = await findTariff(selection, target, context);
    const cap = await checkContract(selection, target, context.limits.llm_request_output_tokens);
    const ceiling = responseCeiling(selection, context.limits);
    return {
      acquire: (acquiring) =>
        about(selection, "credentials", async () => {
          const secret = installation.credential && acquiring.credential(installation.credential);
          const access = await resolveAccess(target, installation, secret);
          const budgeted = context.limits.llm_cost_microusd !== null;
          const connection = { selection, target, access, tariff, budgeted, ceiling };
          return liveModel(connection, cap, maskingParts(acquiring.mask, access));
        }),
    };
  });
