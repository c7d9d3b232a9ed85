import assert from "node:assert/strict";
import { effectiveLimits } from "../../lib/config/limits.ts";
import type { ReplaySelection } from "../../lib/config/plan.ts";
import type { AcquireContext } from "../../providers/provider.ts";
import { check, requestHash } from "../../providers/replay/mod.ts";
import { ask, askInVain, callOf, HI, never, refusal } from "./setup.ts";

const HI_HASH = "sha256:19e21ad5462e808b27165af1d6f50bd3a1eff3a04bb4a4cd080a9871cbfa0929";
const OTHER_HASH = `sha256:${"a".repeat(64)}`;
const line = (changes: object = {}) =>
  JSON.stringify({
    schema_version: 1,
    request_hash: HI_HASH,
    response: { content: "frozen" },
    ...changes,
  });

async function replayOf(text: string | null, ceilings = {}) {
  const hostDir = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    if (text !== null) Deno.writeTextFileSync(`${hostDir}/r.jsonl`, text);
    const config = { max_entries: 100, max_result_bytes: 1000, ...ceilings };
    const selection = {
      alias: "m",
      installation: { fixtures: "r.jsonl" },
      config,
    } as ReplaySelection;
    const checked = await check(selection, { hostDir, limits: effectiveLimits(), warn() {} });
    return await checked.acquire({} as AcquireContext);
  } finally {
    Deno.removeSync(hostDir, { recursive: true });
  }
}

Deno.test("the hash is that of sorted UTF-8 JSON, without alias or reasoning", async () => {
  assert.equal(
    await requestHash({
      system: 'sé\n"日本" 😀',
      messages: [{ role: "user", content: "a/b" }],
      model: "m",
    }),
    "sha256:8d77e06f7c40cba79f1cacfaa1f510935f2bb0af7422293ce7325724e84f1c2a",
  );
  const turn = { role: "assistant", content: "a" };
  assert.equal(
    await requestHash({ messages: [{ ...turn, reasoning: "signed" }] }),
    await requestHash({ messages: [turn] }),
  );
});

Deno.test("a BOM, CRLF and blank lines are accepted, and recorded usage is reported", async () => {
  const tokens = { input: 3, output: 4, total_cost: 1.5e-6 };
  const model = await replayOf(
    `\ufeff\r\n${line({ response: { content: "é", tokens } })}\r\n \r\n`,
  );
  const result = await model.call(callOf(HI), never);
  assert(result.ok);
  assert.deepEqual(JSON.parse(result.payload), { content: "é", tokens });
  assert.deepEqual([result.usage?.input, result.usage?.costMicrousd], [3, 2]);
});

Deno.test("each run takes a sequence in call order, until it runs out", async () => {
  const responses = Array.from({ length: 50 }, (_, n) => ({ n }));
  const model = await replayOf(line({ response: undefined, responses }));
  assert.deepEqual(await Promise.all(responses.map(() => ask(model))), responses);
  assert.match((await askInVain(model)).hint!, /more "responses"/);
  assert((await model.call(callOf(HI, "another run"), never)).ok);
  model.endRun!("run");
  assert.deepEqual(await ask(model), { n: 0 });
});

Deno.test("a miss gives the hash to add", async () => {
  const miss = await askInVain(await replayOf(line({ request_hash: OTHER_HASH })));
  assert.deepEqual([miss.reason, JSON.parse(miss.details!)], ["not_found", {
    request_hash: HI_HASH,
  }]);
  assert.match(miss.hint!, new RegExp(`${HI_HASH} is not in r.jsonl`));
});

Deno.test("a bad line is refused by number and rule, and nothing in it is repeated", async () => {
  const other = (changes: object) => line({ request_hash: OTHER_HASH, ...changes });
  const cases: [string, RegExp, object?][] = [
    ['{"response":"canary', /valid JSON/],
    ['{"canary":1,"canary":2}', /repeats a key/],
    ['["canary"]', /JSON object/],
    [other({ canary: 1 }), /only the keys/],
    [other({ schema_version: 2 }), /schema_version/],
    [other({ request_hash: "canary" }), /request_hash/],
    [other({ responses: [{}] }), /exactly one/],
    [other({ response: undefined }), /exactly one/],
    [other({ response: "canary" }), /each response/],
    [other({ response: undefined, responses: [] }), /1 to 1024/],
    [other({ response: undefined, responses: Array(1025).fill({}) }), /1 to 1024/],
    [other({ response: { content: "canary".repeat(200) } }), /max_result_bytes/],
    [line(), /earlier line/],
    [other({}), /max_entries/, { max_entries: 1 }],
  ];
  for (const [bad, rule, ceilings] of cases) {
    const diagnostic = await refusal(replayOf(`${line()}\n\n${bad}\n`, ceilings));
    assert.equal(diagnostic.code, "fixtures_unreadable");
    assert.match(diagnostic.message, /line 3 /);
    assert.match(diagnostic.message, rule);
    assert.doesNotMatch(JSON.stringify(diagnostic), /canary/);
  }
});

Deno.test("a missing, empty or oversized file is refused", async () => {
  const cases = [[null, /not exist/], ["\n \n", /no entries/], [
    line().padEnd(8_000_001),
    /larger/,
  ]] as const;
  for (const [text, rule] of cases) assert.match((await refusal(replayOf(text))).message, rule);
});
