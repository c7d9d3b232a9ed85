/** The `llm_replay` source: frozen model responses, matched by the hash of the request. */

import type { ReplaySelection } from "../../lib/config/plan.ts";
import { canonicalJson, type JsonObject, parseJson, sha256Digest } from "../../lib/json/mod.ts";
import { LLM_CAPABILITY, type LlmRequest } from "../../lib/kernel/model/request.ts";
import type { CallFailure } from "../../lib/kernel/provider_port.ts";
import type { Check, Provider } from "../provider.ts";
import { type Fixtures, readFixtures } from "./fixtures.ts";

/** The `request_hash` of a valid neutral request. Its alias and opaque reasoning are left out. */
export async function requestHash(request: JsonObject): Promise<string> {
  const { model: _, messages, ...rest } = request as LlmRequest;
  const plain = (messages as JsonObject[]).map(({ reasoning: _, ...message }) => message);
  return await sha256Digest(canonicalJson({ ...rest as JsonObject, messages: plain }));
}

function miss(hash: string, hint: string): CallFailure {
  return {
    ok: false,
    kind: "provider_error",
    reason: "not_found",
    retryable: false,
    dispatch: "answered",
    details: JSON.stringify({ request_hash: hash }),
    hint: `request_hash ${hash} ${hint}`,
  };
}

async function replay(
  { alias, installation, config }: ReplaySelection,
  fixtures: Fixtures,
): Promise<Provider> {
  const file = installation.fixtures;
  const cursors = new Map<string, Map<string, number>>();
  const contentSnapshotHash = await sha256Digest(fixtures.text);
  const acquisition = JSON.stringify({
    source: "llm_replay",
    format_version: 1,
    entry_count: fixtures.entries.size,
    response_count: fixtures.entries.values().reduce((sum, { length }) => sum + length, 0),
    max_result_bytes: config.max_result_bytes,
    fixture_set_hash: contentSnapshotHash,
    content_snapshot_hash: contentSnapshotHash,
  });
  /** Hashing may finish out of order, and parallel calls must take a sequence in call order. */
  let hashed: Promise<unknown> = Promise.resolve();
  return {
    description: { alias, capabilities: [LLM_CAPABILITY], acquisition, contentSnapshotHash },
    async call({ runId, payload }) {
      const cursor = cursors.get(runId) ?? new Map<string, number>();
      cursors.set(runId, cursor);
      const hashing = requestHash(parseJson(payload) as JsonObject);
      const hash = await (hashed = hashed.then(() => hashing, () => hashing));
      const answers = fixtures.entries.get(hash);
      if (!answers) {
        return miss(hash, `is not in ${file}. Add a line for it, or record the run again.`);
      }
      const used = cursor.get(hash) ?? 0;
      cursor.set(hash, used + 1);
      return answers[used] ??
        miss(hash, `has used up its ${answers.length} in ${file}. Give its line more "responses".`);
    },
    endRun: (runId) => void cursors.delete(runId),
  };
}

/** Local preflight: reads the fixture file, which later calls use as it was then. */
// deno-lint-ignore require-await
export const check: Check<ReplaySelection> = async (selection, { hostDir }) => {
  const fixtures = readFixtures(selection, hostDir);
  return { acquire: () => replay(selection, fixtures) };
};
