/** What an interactive session says of a form that failed. */

import { type Diagnostic, diagnostic, type DiagnosticParts } from "../../config/diagnostic.ts";
import { placeOf } from "../bundles.ts";
import { failureOf } from "../failure.ts";
import type { Evaluated, Fault } from "../mission.ts";
import type { Scope } from "../scope.ts";

export interface Reporting {
  /** Keeps whatever data could have shaped out of diagnostics. */
  readonly redact: boolean;
  /** Whether no manifest stands behind the session, so that no limit can be raised. */
  readonly fixedLimits: boolean;
}

interface Form {
  readonly source: string;
  readonly name: string;
}

const REDACTED = "[redacted: the message could quote private data]";

/** The diagnostic of an evaluation, or null if it succeeded. */
export function formFailure(
  { scope, outcome, fault }: Evaluated,
  form: Form,
  madeCalls: boolean,
  reporting: Reporting,
): Diagnostic | null {
  if (fault?.kind === "cancelled") {
    return diagnostic("run_interrupted", {
      message: "the form was interrupted",
      detail: madeCalls ? "Calls that it had already sent may have taken effect." : undefined,
      remedy: "",
    });
  }
  if (fault) return withoutManifestAdvice(faultFailure(scope, fault, form, reporting), reporting);
  if (outcome.status !== "failed") return null;
  const failure = failureOf(scope.run, outcome.value);
  const terminal = { ...failure.terminal, ...reporting.redact && { detail: undefined } };
  if (failure.code !== "explicit_failure") {
    return withoutManifestAdvice({ ...failure, terminal }, reporting);
  }
  return diagnostic(failure.code, { ...terminal, message: "the form called fail", remedy: "" });
}

/** `failure`, without advice to edit a manifest that does not exist. */
export function withoutManifestAdvice(failure: Diagnostic, { fixedLimits }: Reporting): Diagnostic {
  if (!fixedLimits || !failure.terminal.remedy?.startsWith("Raise limits.")) return failure;
  const remedy = "Do less at a time. Only a session with --manifest or --project can raise limits.";
  return { ...failure, terminal: { ...failure.terminal, remedy } };
}

function faultFailure(scope: Scope, fault: Fault, form: Form, { redact }: Reporting): Diagnostic {
  const { run, environment } = scope;
  const place = placeOf(fault.error, environment.units);
  if (fault.limit) {
    return run.breach(fault.limit, undefined, { ...place, ...redact && { detail: undefined } });
  }
  return diagnostic("evaluation_failed", {
    ...place,
    ...redact && compiles(scope, form) && { detail: REDACTED },
    message: `the form ended in ${fault.kind}`,
    remedy: missionAdvice(scope, fault, place),
  });
}

/** If it does not, nothing ran, and its error was made of its own text and of names alone. */
function compiles({ run, environment }: Scope, { source }: Form): boolean {
  const { definitions } = run.continuations.of(environment);
  return environment.bundle.check(source, { tools: environment.tools, definitions }).ok;
}

function missionAdvice({ run, environment }: Scope, { kind }: Fault, at: DiagnosticParts): string {
  const missions = [...run.grants.missions.keys()];
  const callsData = kind === "not_callable" && at.excerpt?.startsWith("(data/", at.column! - 1);
  const elsewhere = callsData || kind === "unknown_namespace" || kind === "unknown_tool";
  if (environment.kind !== "workflow" || missions.length === 0 || !elsewhere) return "";
  return "This session is the workflow. For a mission's code, data and tools, pass --mission " +
    `with one of: ${missions.join(", ")}.`;
}
