/** A scripted OpenAI-compatible server on loopback. */

// deno-lint-ignore no-explicit-any
type Body = any;

export interface Reply {
  text?: string;
  /** One `run_ptc_lisp` call. */
  program?: string;
  /** Arguments given as a string are sent as they are. */
  toolCalls?: { name: string; args: unknown; id?: string }[];
  finishReason?: string;
  /** Replaces the usual 10 prompt and 5 completion tokens; null leaves usage out. */
  usage?: Body;
  /** With `body`, the whole answer. */
  status?: number;
  body?: unknown;
}

export type Step =
  | Reply
  | Response
  | ((body: Body) => Reply | Response | Promise<Reply | Response>);

export interface Received {
  path: string;
  headers: Headers;
  text: string;
  body: Body;
}

function completion(reply: Reply, turn: number) {
  const { program, text = null, usage = { prompt_tokens: 10, completion_tokens: 5 } } = reply;
  const calls = program === undefined
    ? reply.toolCalls
    : [{ name: "run_ptc_lisp", args: { program } }];
  const tool_calls = calls?.map(({ name, args, id }, i) => ({
    id: id ?? `call_${turn}_${i}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const finish_reason = reply.finishReason ?? (calls ? "tool_calls" : "stop");
  const message = { role: "assistant", content: text, tool_calls };
  return { object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage };
}

/** Answers each request with the next step of `script`, and with status 500 once it has run out. */
export function startModelServer(script: Step[]) {
  const requests: Received[] = [];
  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} };
  const server = Deno.serve(options, async (request) => {
    const text = await request.text();
    const isJson = request.headers.get("content-type")?.includes("json");
    const body = isJson ? JSON.parse(text) : undefined;
    const { pathname, search } = new URL(request.url);
    const turn = requests.push({ path: pathname + search, headers: request.headers, text, body });
    const step = script[turn - 1] ?? { status: 500, body: { error: "the script has run out" } };
    const reply = typeof step === "function" ? await step(body) : step;
    if (reply instanceof Response) return reply;
    return Response.json(reply.body ?? completion(reply, turn), { status: reply.status });
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  return {
    origin,
    url: `${origin}/v1`,
    /** The `model` of an installation that uses this server. */
    selector: `openai-compat:${origin}/v1|scripted`,
    requests,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}
