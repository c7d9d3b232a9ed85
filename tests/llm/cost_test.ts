import assert from "node:assert/strict";
import * as fc from "fast-check";
import { costOf, dearestCost } from "../../providers/llm/prices.ts";
import { startModelServer } from "../support/model_server.ts";
import { ask, callOf, HI, open } from "./setup.ts";

const CHOICES = '"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}]';

async function tokensFor(usage: string, options = {}) {
  await using server = startModelServer([new Response(`{${CHOICES},"usage":${usage}}`)]);
  return (await ask(await open(server.selector, options))).tokens;
}

Deno.test("a reported cost is read as a decimal, rounded up, and wins over rates", async () => {
  const cases = {
    '"cost":0.000123': 123,
    '"cost":0.00012300000000000000001': 124,
    '"cost":"1e-9"': 1,
    '"cost":0': 0,
    '"cost":0.07': 70_000,
    '"cost":0.1,"is_byok":true,"cost_details":{"upstream_inference_cost":0.2}': 300_000,
    '"cost_in_usd_ticks":10001': 2,
    '"cost":-1': 9,
    '"cost":1e300': 9,
  };
  for (const [cost, microunits] of Object.entries(cases)) {
    const usage = `{"prompt_tokens":1,"completion_tokens":1,${cost}}`;
    const { total_cost } = await tokensFor(usage, { pricing: { input: "4", output: "5" } });
    assert.equal(total_cost.microunits, microunits, cost);
  }
});

Deno.test("what a server leaves out stays unknown, and is never zero", async () => {
  const priced = { pricing: { input: "4", output: "5" } };
  assert.equal(await tokensFor("null", priced), undefined);
  assert.deepEqual(await tokensFor('{"prompt_tokens":7}', priced), { input: 7 });
  assert.deepEqual(await tokensFor('{"cost":1}'), {
    total_cost: { currency: "USD", microunits: 1e6 },
  });
  assert.deepEqual(await tokensFor('{"prompt_tokens":7,"completion_tokens":1}'), {
    input: 7,
    output: 1,
  });
});

Deno.test("reasoning that a server counts only in the total is output", async () => {
  const usage = '{"prompt_tokens":7,"completion_tokens":1,"total_tokens":58}';
  assert.deepEqual(await tokensFor(usage), { input: 7, output: 51 });
});

Deno.test("a quote covers the request's bytes and the output cap, at the dearest rate", async () => {
  const model = "anthropic:claude-sonnet-4-5";
  const params = { max_tokens: 100 };
  const quote = async (cache: boolean, request: object) => {
    const { tokens, costMicrousd } = (await open(model, { params, cache })).quote!(
      callOf(request),
    )!;
    assert(tokens >= JSON.stringify(request).length + 100);
    return { input: tokens - 100, costMicrousd };
  };
  const plain = await quote(false, HI);
  assert.equal(plain.costMicrousd, plain.input * 3 + 1500);
  assert.equal((await quote(true, HI)).costMicrousd, Math.ceil(plain.input * 3.75) + 1500);
  const long = await quote(false, { ...HI, system: "x".repeat(200_000) });
  assert.equal(long.costMicrousd, long.input * 6 + 2250);
  assert.equal((await open("ollama:llama3")).quote!(callOf(HI))!.costMicrousd, null);
});

Deno.test("no usage within a quote's bounds costs more than the quote", () => {
  const rate = fc.nat(99_999_999).map((n) => `${Math.floor(n / 1e6)}.${n % 1e6}`);
  const rates = fc.record({ input: rate, output: rate, cache_read: rate, cache_write: rate });
  const count = fc.nat(500_000);
  fc.assert(
    fc.property(
      rates,
      count,
      count,
      count,
      count,
      (pricing, plain, cacheRead, cacheCreation, output) => {
        const input = plain + cacheRead + cacheCreation;
        const bound = dearestCost(() => pricing, { input, output }, {
          times: [0],
          writesCache: true,
        });
        return costOf({ input, output, cacheRead, cacheCreation }, pricing)! <= bound!;
      },
    ),
    { seed: 6, numRuns: 300 },
  );
});
