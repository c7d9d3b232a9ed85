/** Runs a command with `--envelope`, and holds the envelope to its published schema. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { type folder, type Options, ROOT } from "./ptc.ts";

const SCHEMA = join(ROOT, "schemas/ptc-command-envelope-v4.schema.json");
const validator = new Validator(JSON.parse(Deno.readTextFileSync(SCHEMA)), "2020-12");

export function isEnvelope(value: unknown): boolean {
  return validator.validate(value).valid;
}

export async function withEnvelope(
  app: ReturnType<typeof folder>,
  args: string[],
  options?: Options,
) {
  const name = `envelope-${crypto.randomUUID()}.json`;
  const finished = await app.ptc([...args, "--envelope", name], options);
  const text = app.read(name);
  const envelope = JSON.parse(text);
  assert(isEnvelope(envelope), `the schema refuses ${text}`);
  return { ...finished, envelope, text };
}
