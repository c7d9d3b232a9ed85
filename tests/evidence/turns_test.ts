import assert from "node:assert/strict";
import { failure as refusal, reply } from "../agent/support.ts";
import { answer, mission, model } from "../kernel/support.ts";
import { sleep } from "../support/wait.ts";
import { evidenceOf } from "./support.ts";

/** Runs `body` against a model that answers with `respond(request, turn)`. */
async function converse(body, respond) {
  let turn = 0;
  const call = async (request) => {
    const step = await respond(request, turn++);
    return step.ok === false ? step : answer(typeof step === "string" ? reply(step) : step);
  };
  const found = await evidenceOf(body, {
    libraries: ["agent.core", "llm"],
    missions: [mission("default")],
    providers: [model("m", call)],
  });
  return { ...found, conversation: found.evidence.conversation("r") };
}

const agent = (task) => `(agent.core/run-value "${task}" {"max_turns" 6})`;
const shape = ({ streams }) =>
  streams.map(({ turns }) =>
    turns.map((turn) => turn.generated.map(({ source }) => source).join())
  );

Deno.test("each turn holds only its new messages, its reply and the program that it wrote", async () => {
  const script = [
    "(def n 1)",
    { content: "Let me think. ".repeat(200) },
    { content: "" },
    "(return n)",
  ];
  const { conversation, read } = await converse(agent("Count."), (_, turn) => script[turn]);
  assert.equal(conversation["complete?"], true);
  assert.deepEqual(shape(conversation), [["(def n 1)", "", "", "(return n)"]]);
  const [{ turns }] = conversation.streams;
  const roles = turns.map(({ messages_added }) => messages_added.map(({ role }) => role));
  assert.deepEqual(roles, [["user"], ["tool"], ["user"], ["user"]]);
  assert.deepEqual(turns.map((turn) => "system" in turn), [true, false, false, false]);
  const { evaluation_id } = turns[3].generated[0];
  const [last] = await read("turns", { evaluation_id });
  assert.deepEqual([last.turn, last.system], [4, turns[0].system]);
  assert.equal((await read("model_exchanges"))[3].arguments.messages.length, 6);
});

Deno.test("a repeated program, and a repeated conversation, are told apart by their order", async () => {
  const script = ["(+ 1 1)", "(+ 1 1)", "(return 2)"];
  const body = `[${agent("Add.")} ${agent("Add.")}]`;
  const { conversation } = await converse(body, (_, turn) => script[turn % 3]);
  assert.deepEqual([conversation["complete?"], shape(conversation)], [true, [script, script]]);
});

Deno.test("parallel agents get a stream each", async () => {
  const body = `(pmap #(agent.core/run-value % {"max_turns" 3}) ["7" "8" "9"])`;
  const { conversation } = await converse(body, async ({ messages }) => {
    const [n] = /[789]/.exec(messages[0].content);
    await sleep(10 - n);
    return messages.length === 1 ? `(inc ${n})` : `(return ${n})`;
  });
  assert.equal(conversation["complete?"], true);
  assert.deepEqual(shape(conversation), [7, 8, 9].map((n) => [`(inc ${n})`, `(return ${n})`]));
});

Deno.test("identical parallel conversations are called ambiguous, not guessed at", async () => {
  const body = `(pmap #(agent.core/run-value % {"max_turns" 3}) ["Same." "Same."])`;
  const respond = ({ messages }) => messages.length === 1 ? "(inc 1)" : "(return 1)";
  const { conversation, read } = await converse(body, respond);
  assert.deepEqual([conversation["complete?"], conversation.missing_exchange_count], [false, 0]);
  assert.equal((await read("generated_sources"))[0].relationships[0].state, "ambiguous");
});

Deno.test("a failed call and its retry stay in one stream; an invented reply starts another", async () => {
  const say = (role, content) => `{"role" "${role}" "content" "${content}"}`;
  const ask = (...messages) => `(llm/request {"messages" [${messages.join(" ")}]})`;
  const after = (said) => ask(say("user", "a"), say("assistant", said), say("user", "c"));
  const body = `(do ${ask(say("user", "a"))} ${after("other")} ${after("b")} ${after("b")} 1)`;
  const respond = (_, turn) => turn === 2 ? refusal("rate_limited") : { content: "b" };
  const { conversation: { streams } } = await converse(body, respond);
  const outcomes = streams.map(({ turns }) => turns.map(({ outcome }) => outcome));
  assert.deepEqual(outcomes, [["ok", "error", "ok"], ["ok"]]);
});
