/** The provider rows of a readiness report. */

import { type Diagnostic, providerSubject } from "../../config/diagnostic.ts";
import { boundCredentials, boundVariables, oauthOf } from "../../config/installation.ts";
import type { Host, Installation, Plan } from "../../config/plan.ts";

export interface Check {
  readonly name: string;
  readonly status: "pass" | "skipped" | "fail";
  readonly code: string;
}

type Operation = "local" | "selection" | "credentials" | "authorization" | "connectivity";

export function providerChecks(
  host: Host | null,
  plan: Plan | undefined,
  connect: boolean,
  failure: Diagnostic | undefined,
): Check[] {
  const installed = plan
    ? plan.selections.map(({ alias, installation }) => [alias, installation] as const)
    : [...host?.install ?? []];
  return installed.flatMap(([alias, installation]) =>
    operations(installation).map((operation) => ({
      name: `provider/${alias}/${operation}`,
      ...plan
        ? verdict(alias, operation, connect, failure && attributed(failure, plan))
        : { status: "skipped", code: "application_required" } as const,
    }))
  );
}

export function readiness(checks: readonly Check[]): string {
  if (!checks.length) return "not_applicable";
  return checks.every(({ status }) => status === "pass") ? "ready" : "unverified";
}

/** A bad env file is the failure of the first provider that needs it, after its local check. */
function attributed(failure: Diagnostic, { selections }: Plan): Diagnostic {
  if (!failure.code.startsWith("environment_file_")) return failure;
  const needing = selections.find((one) => boundVariables([one]).length > 0)!;
  return {
    ...failure,
    phase: "active_preflight",
    subject: providerSubject(needing, "credentials"),
  };
}

function operations(installation: Installation): Operation[] {
  const { source } = installation;
  const needed: [Operation, unknown][] = [
    ["local", true],
    ["selection", true],
    ["credentials", boundCredentials(installation).length],
    ["authorization", oauthOf(installation)],
    ["connectivity", source === "mcp" || source === "llm"],
  ];
  return needed.filter(([, applies]) => applies).map(([operation]) => operation);
}

function verdict(
  alias: string,
  operation: Operation,
  connect: boolean,
  failure: Diagnostic | undefined,
): Omit<Check, "name"> {
  const passed = { status: "pass", code: "available" } as const;
  const subject = failure?.subject?.name === alias ? failure.subject : null;
  const failed = subject?.operation === "acquisition" ? "connectivity" : subject?.operation;
  if (failed === operation) return { status: "fail", code: failure!.code };
  if (operation === "selection") return { status: "pass", code: "declarative" };
  if (!failure) {
    return connect || operation === "local"
      ? passed
      : { status: "skipped", code: "requires_connect" };
  }
  // An endpoint that rejects a credential has been reached.
  const reached = subject && failure.code === "authentication_rejected" &&
    failure.provider_activity;
  const checkedLocally = ["active_preflight", "provider_acquisition"].includes(failure.phase);
  if (operation === "local" ? checkedLocally : operation === "connectivity" && reached) {
    return passed;
  }
  return { status: "skipped", code: "not_verified_due_to_failure" };
}
