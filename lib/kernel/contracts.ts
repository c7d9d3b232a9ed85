/** The manifest's input and result contracts, and how a value that breaks a schema is reported. */

import type { DiagnosticParts, DiagnosticSource } from "../config/diagnostic.ts";
import type { Contract } from "../config/plan.ts";
import { type JsonObject, parseJson, pointer } from "../json/mod.ts";
import {
  compileContract,
  describeViolation,
  type Validator,
  type Violation,
} from "../json/schema/mod.ts";

export interface CompiledContract {
  readonly source: DiagnosticSource;
  readonly validate: Validator;
}

export function compiledContract(
  { file, schema }: Contract,
  kind: "input_contract" | "result_contract",
): CompiledContract {
  return { source: { kind, name: file }, validate: compileContract(parseJson(schema)) };
}

/** The parts of `input_contract_failed` or `result_contract_failed`. None comes from the value. */
export function contractFailure(
  { source }: CompiledContract,
  violations: readonly Violation[],
): DiagnosticParts {
  const [{ path, missing = [] }] = violations;
  return {
    source,
    path: pointer([...path, ...missing.slice(0, 1)]) || null,
    detail: `By ${source.name}, ${violations.map(describeViolation).join("; ")}.`,
  };
}

/** Violations as a program, and so a model, may see them. */
export function violationRows(violations: readonly Violation[]): JsonObject[] {
  return violations.map((violation) => (
    {
      path: pointer(violation.path),
      rule: violation.keyword,
      message: describeViolation(violation),
    }
  ));
}
