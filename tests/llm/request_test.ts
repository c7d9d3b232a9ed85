import assert from "node:assert/strict";
import { requestProblem } from "../../lib/kernel/model/request.ts";
import { HI, TOOLS } from "./setup.ts";

Deno.test("a transcript with tool calls, results and reasoning is a request", () => {
  const messages = [
    { role: "user", content: "hi" },
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "1", name: "f", args: {} }],
      reasoning: "x",
    },
    { role: "tool", tool_call_id: "1", content: "" },
  ];
  assert.equal(
    requestProblem(JSON.parse(JSON.stringify({ messages, tools: TOOLS, cache: true }))),
    null,
  );
});

Deno.test("a bad request is named by place, without its keys or values", () => {
  const cases = [
    [{}, "request.messages must be a list"],
    [
      { ...HI, canary: 1 },
      "request takes only the keys system, messages, tools, schema, cache, model",
    ],
    [
      { messages: [{ role: "tool", content: "canary" }] },
      "request.messages[0].tool_call_id must be a non-empty string",
    ],
    [{ ...HI, schema: {}, tools: TOOLS }, "a request cannot have both a schema and tools"],
  ] as const;
  for (const [request, problem] of cases) assert.equal(requestProblem(request as never), problem);
});
