import assert from "node:assert/strict";
import { type Route, ROUTES } from "../../providers/llm/routes.ts";
import { startModelServer, type Step } from "../support/model_server.ts";
import {
  ask,
  askInVain,
  callOf,
  HI,
  KEY,
  never,
  open,
  type Options,
  refusal,
  TOOLS,
} from "./setup.ts";
import { serviceAccount, SIGNATURE, VENDORS } from "./vendors.ts";

async function connect(route: Route, script: Step[], options: Options = {}) {
  const server = startModelServer(script);
  const tokens = startModelServer([{ body: { access_token: KEY, expires_in: 3599 } }]);
  const key = route.name === "google_vertex" ? (await serviceAccount(tokens.url)).key : KEY;
  const model = route.name === "openai-compat"
    ? await open(`openai-compat:${server.origin}|MODEL`, options)
    : await open(`${route.name}:${route.example}`, { base_url: server.origin, key, ...options });
  return {
    model,
    requests: server.requests,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await tokens[Symbol.asyncDispose]();
    },
  };
}

const SCHEMA = {
  type: "object",
  properties: { n: { type: "integer" } },
  required: ["n"],
  additionalProperties: false,
};

for (const route of ROUTES) {
  const name = `${route.name}:${route.example}`;
  const [dialect, path, header] = VENDORS[name];

  Deno.test(`${name} completes text, and counts and prices each token once`, async () => {
    const pricing = { input: "3", output: "15", cache_read: "0.31" };
    await using link = await connect(route, [{ body: dialect.answer("héllo") }], { pricing });
    assert.deepEqual(await ask(link.model, { ...HI, system: "Be brief." }), {
      content: "héllo",
      finish_reason: "stop",
      // 40 × 3 + 60 × 0.31 + 30 × 15 = 588.6
      tokens: {
        input: 100,
        output: 30,
        cache_read: 60,
        total_cost: { currency: "USD", microunits: 589 },
      },
    });
    const [request] = link.requests;
    assert.equal(request.path, path);
    assert.equal(request.headers.get(header), header === "authorization" ? `Bearer ${KEY}` : KEY);
    const { system, cap } = dialect.read(request.body);
    assert.deepEqual([system, cap], ["Be brief.", 4096]);
  });

  Deno.test(`${name} calls a tool, and gets its signature and exact arguments back`, async () => {
    await using link = await connect(route, [{ body: dialect.answer() }, {
      body: dialect.answer("done"),
    }]);
    const first = await link.model.call(callOf({ ...HI, tools: TOOLS }), never);
    assert(first.ok, JSON.stringify(first));
    assert.match(first.payload, /"name":"lookup","args":\{"id":9007199254740993\}/);
    const { content, tool_calls, reasoning, finish_reason } = JSON.parse(first.payload);
    assert.equal(finish_reason, "tool_calls");
    const messages = [
      ...HI.messages,
      { role: "assistant", content, tool_calls, reasoning },
      { role: "tool", tool_call_id: tool_calls[0].id, content: "row 7" },
    ];
    await ask(link.model, JSON.stringify({ messages, tools: TOOLS }).replace("740992", "740993"));
    const { body, text } = link.requests[1];
    const { tool, result } = dialect.read(body);
    assert.deepEqual([tool, result], ["lookup", "row 7"]);
    assert(text.includes(JSON.stringify(SIGNATURE)), text);
    assert.match(text, /id\\?":9007199254740993/);
  });

  Deno.test(`${name} asks for a schema natively, and names the limit that cut an answer`, async () => {
    const script = ['{"n":7}', '{"n":', "Once up"].map((text, i) => ({
      body: dialect.answer(text, i > 0),
    }));
    const options = { structured_output_mode: "json_schema", params: { max_tokens: 50 } } as const;
    await using link = await connect(route, script, options);
    const response = await ask(link.model, { ...HI, schema: SCHEMA });
    assert.deepEqual([response.structured_output, response.content], [{ n: 7 }, undefined]);
    assert.deepEqual(dialect.read(link.requests[0].body).schema, SCHEMA);
    const cut = await askInVain(link.model, { ...HI, schema: SCHEMA });
    assert.match(cut.hint!, /50 tokens, set by params.max_tokens in the host document/);
    assert.equal(cut.usage?.output, 30);
    const { output_limit } = await ask(link.model);
    assert.deepEqual(output_limit, { name: "max_tokens", value: 50, bindings: ["configured"] });
  });

  Deno.test(`${name} sends json_object only where the vendor has that control`, async () => {
    const options = { structured_output_mode: "json_object" } as const;
    if (!route.jsonObject) {
      const { code } = await refusal(open(name, { ...options, base_url: "http://127.0.0.1:1" }));
      return assert.equal(code, "model_contract_unsupported");
    }
    await using link = await connect(route, [{ body: dialect.answer('{"n":7}') }], options);
    assert.deepEqual((await ask(link.model, { ...HI, schema: SCHEMA })).structured_output, {
      n: 7,
    });
    assert.match(link.requests[0].text, /"type":"json_object"/);
    assert.match(dialect.read(link.requests[0].body).system, /JSON.*"required":\["n"\]/);
  });

  Deno.test(`${name} classifies failures, and neither retries nor follows a redirect`, async () => {
    const cases: [Step, string, boolean][] = [
      [{ status: 400, body: dialect.error("bad") }, "invalid_request", false],
      [{ status: 401, body: dialect.error("who?") }, "authentication_failed", false],
      [{ status: 429, body: dialect.error("slow down") }, "rate_limited", true],
      [{ status: 503, body: dialect.error("busy") }, "unavailable", true],
      [{ status: 200, body: dialect.error("late failure") }, "unavailable", true],
      [{ status: 200, body: {} }, "unavailable", true],
      [{ status: 200, body: { choices: [], candidates: [] } }, "unavailable", true],
      [new Response("<html>a portal</html>"), "unavailable", true],
      [
        new Response(null, { status: 307, headers: { location: "/moved" } }),
        "invalid_request",
        false,
      ],
    ];
    await using link = await connect(route, cases.map(([step]) => step));
    for (const [i, [, reason, retryable]] of cases.entries()) {
      const failure = await askInVain(link.model);
      assert.deepEqual([failure.reason, failure.retryable, link.requests.length], [
        reason,
        retryable,
        i + 1,
      ]);
    }
  });

  Deno.test(`${name} sends each param that it admits, and refuses the others`, async () => {
    const params = {
      temperature: [0.37, /"temperature":0.37/],
      top_p: [0.37, /"top_?p":0.37/i],
      seed: [0, /"seed":0/],
      presence_penalty: [0.37, /"presence_?penalty":0.37/i],
      frequency_penalty: [0.37, /"frequency_?penalty":0.37/i],
      reasoning_effort: ["low", /(effort|level)":"low"/i],
    } as const;
    for (const [param, [value, onWire]] of Object.entries(params)) {
      const options = { params: { [param]: value } };
      const selector = route.name === "openai-compat" ? "openai-compat:|MODEL" : name;
      const refused = await open(selector, { ...options, base_url: "http://127.0.0.1:1" })
        .then(() => null, (error) => error.diagnostic);
      if (refused?.phase === "local_preflight") {
        assert.match(refused.message, new RegExp(`params.${param}$`));
        continue;
      }
      await using link = await connect(route, [], options);
      await askInVain(link.model);
      assert.match(link.requests[0].text, onWire);
    }
  });

  Deno.test(`${name} gives an answer whose usage is null, and reports none`, async () => {
    const body = { ...dialect.answer("ok"), usage: null, usageMetadata: null };
    await using link = await connect(route, [{ body }]);
    assert.deepEqual(await ask(link.model), { content: "ok", finish_reason: "stop" });
  });

  Deno.test(`${name} is probed with the least output that it allows`, async () => {
    await using link = await connect(route, [{ body: dialect.answer("H", true) }]);
    assert.equal((await link.model.probe!(never)).input, 100);
    assert.equal(dialect.read(link.requests[0].body).cap, path.endsWith("/responses") ? 16 : 1);
  });
}
