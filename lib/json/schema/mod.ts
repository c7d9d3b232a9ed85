/**
 * JSON Schema validation (draft-07 and 2020-12) of lossless values.
 *
 * `@cfworker/json-schema` does not fit: it knows neither `bigint` nor `WholeFloat`, runs a server's
 * patterns on the backtracking engine, follows `$ref` cycles until the stack ends, compares all
 * pairs for `uniqueItems`, and quotes submitted keys and values in its errors.
 */

export { closeContract, compileContract } from "./contract.ts";
export { type Author, compileSchema, type Validator } from "./compile.ts";
export { describeViolation, SchemaError, type Violation } from "./violation.ts";
