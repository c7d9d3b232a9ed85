/** The structure of a command envelope. Only the generator loads it: envelopes are not read back. */

import * as z from "zod/mini";
import { annotate, doc, matching, name, optional, sha256 } from "./parts.ts";
import { count, runUsage, usageRows } from "./usage.ts";

/** What the schema needs of a row of the diagnostic catalog. */
interface Code {
  readonly phase: string;
  readonly code: string;
}

const words = (text: string) => z.enum(text.split(" "));
const byName = <S extends z.ZodMiniType>(value: S) => z.record(name(), value);
const destination = () => words("workflow mission");

function diagnostic(codes: readonly Code[]) {
  const source = z.strictObject({
    kind: words(
      "project host application external_input input_contract result_contract component component_override runtime",
    ),
    name: doc("A logical name, never a path of the machine.", z.string()),
  });
  const subject = z.strictObject({
    kind: z.literal("provider"),
    name: name(),
    operation: words(
      "declaration selection local application credentials authorization connectivity acquisition execution cleanup",
    ),
    occurrence: z.nullable(z.strictObject({ destination: destination(), index: count() })),
  });
  const schema = z.strictObject({
    phase: z.enum([...new Set(codes.map(({ phase }) => phase))]),
    code: doc("See `ptc docs diagnostics`.", z.enum(codes.map(({ code }) => code))),
    message: doc("For people. Branch on code instead.", z.string()),
    source: doc("The document at fault.", z.nullable(source)),
    path: doc(
      "A JSON Pointer into it, with keys that its author chose as *.",
      z.nullable(z.string()),
    ),
    span: doc(
      "A half-open range of bytes in a component's file.",
      z.nullable(z.strictObject({ start_byte: count(), end_byte: count() })),
    ),
    subject: doc("The provider at fault.", z.nullable(subject)),
    notes: z.array(z.string()),
    retryable: doc("Whether the same command may succeed later.", z.boolean()),
    provider_activity: doc("Whether a provider may have been started or contacted.", z.boolean()),
  });
  return annotate(schema, { id: "diagnostic" });
}

function runMembers(error: z.ZodMiniType) {
  const state = words("not_requested not_written written recovery_written failed");
  const ended = z.strictObject({
    state: z.literal("finished"),
    outcome: words("ok error"),
    diagnostic: z.nullable(error),
    usage: runUsage(),
    evaluation_memory: z.strictObject({
      defined_count: count(),
      history_count: count(),
      memory_bytes: count(),
      history_bytes: count(),
      bytes: count(),
    }),
    last_evaluation_error: z.nullable(z.strictObject({ kind: z.string(), message: z.string() })),
  });
  const unended = z.strictObject({ state: words("not_started incomplete") });
  return {
    artifact_class: words("unclassified normal private"),
    artifact_state: annotate(z.strictObject({ trace: state, inspection: state, result: state }), {
      id: "artifact_state",
    }),
    execution: annotate(z.union([unended, ended]), { id: "execution" }),
  };
}

function results() {
  const installed = { alias: name(), source: z.string(), installation_revision: name() };
  const model_selector = optional("Absent where it would disclose an endpoint.", z.string());
  const dataClass = words("normal private_inspection");
  const names = z.array(z.string());
  return {
    "run": z.union([
      z.strictObject({ result_class: z.literal("normal"), value: z.nonoptional(z.unknown()) }),
      z.strictObject({ result_class: z.literal("private") }),
    ]),
    "validate": z.strictObject({
      application_content_digest: sha256(),
      effective_application_digest: sha256(),
      installation_config_digests: byName(sha256()),
      workflow_bundle_hash: z.string(),
      mission_bundle_hashes: byName(z.nullable(z.string())),
      mission_grants: byName(z.strictObject({ data: names, exports: names, providers: names })),
      provider_activity: z.literal(false),
    }),
    "doctor": z.strictObject({
      checks: z.array(
        z.strictObject({ name: z.string(), status: words("pass skipped fail"), code: z.string() }),
      ),
      model_aliases: z.array(z.strictObject({
        ...installed,
        selected: z.boolean(),
        default: z.nullable(z.boolean()),
        model_selector,
      })),
      provider_activity: z.boolean(),
      readiness: words("not_applicable ready unverified failed"),
      usage: z.strictObject({
        llm_usage_state: words("available unavailable"),
        llm_usage: z.nullable(usageRows()),
      }),
    }),
    "models": z.strictObject({
      installations: z.array(z.strictObject({
        ...installed,
        destinations: z.array(destination()),
        data_class: dataClass,
        accepts_data: z.array(dataClass),
        model_selector,
      })),
    }),
    "init": z.strictObject({ created: names }),
    "host diff": z.strictObject({
      changes: z.array(z.strictObject({
        path: doc("Keys from the host document's root.", names),
        change: words("added removed changed"),
        direction: words("widens narrows neutral"),
      })),
      stale_revisions: doc("Aliases that changed without a new revision.", z.array(name())),
    }),
  };
}

/** `commands` are all that take `--envelope`. The result of one that is not known here is free. */
export function envelopeSchema(codes: readonly Code[], commands: readonly string[]) {
  const error = diagnostic(codes);
  const warning = z.strictObject({
    code: z.literal("model_uncataloged"),
    message: z.string(),
    provider: name(),
    model: z.nullable(z.string()),
  });
  const common = {
    schema_version: z.literal(4),
    run_ref: doc("Names this command and its artifacts.", matching(/^cmd-[0-9a-hjkmnp-tv-z]{26}$/)),
    warnings: annotate(z.array(warning), { id: "warnings" }),
  };
  const known: Record<string, z.ZodMiniType> = results();
  const branches = commands.flatMap((command) => {
    const members = {
      command: z.literal(command),
      ...common,
      ...command === "run" && runMembers(error),
    };
    const id = `${command.replace(" ", "_")}_result`;
    const result = known[command] ? annotate(known[command], { id }) : z.optional(z.unknown());
    return [
      z.strictObject({ ...members, status: z.literal("ok"), result }),
      z.strictObject({
        ...members,
        status: z.literal("error"),
        error,
        secondary_errors: z.array(error),
        // A report is kept beside the failure that it explains.
        ...!["run", "validate", "models", "init"].includes(command) &&
          { result: z.optional(result) },
      }),
    ];
  });
  return doc("The machine-readable account of one command.", z.union(branches));
}
