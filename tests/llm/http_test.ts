import assert from "node:assert/strict";
import { HttpError, readBody, send } from "../../providers/http.ts";
import { startModelServer } from "../support/model_server.ts";
import { ROOT } from "../support/ptc.ts";

async function failure(work: Promise<unknown>) {
  const error = await work.then(() => assert.fail("it succeeded"), (error) => error);
  assert(error instanceof HttpError, String(error));
  return [error.reason, error.sent];
}

Deno.test("a refused connection and a failed handshake are known to be unsent", async () => {
  const server = startModelServer([]);
  assert.deepEqual(await failure(send(server.url.replace("http", "https"))), ["tls", false]);
  await server[Symbol.asyncDispose]();
  assert.deepEqual(await failure(send(server.url)), ["refused", false]);
});

Deno.test("a request whose connection dies is not sent again, even after an earlier one", async () => {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  let received = 0;
  const serving = (async () => {
    for await (const connection of listener) {
      for await (const chunk of connection.readable) {
        if (!new TextDecoder().decode(chunk).endsWith("body")) continue;
        if (++received === 2) break;
        await connection.write(
          new TextEncoder().encode("HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n"),
        );
      }
    }
  })();
  const post = () =>
    send(`http://127.0.0.1:${listener.addr.port}`, { method: "POST", body: "body" });
  await (await post()).text();
  assert.deepEqual(await failure(post()), ["broken", true]);
  assert.equal(received, 2);
  listener.close();
  await serving;
});

Deno.test("a body may fill its ceiling, but not pass it", async () => {
  await using server = startModelServer([new Response("123456"), new Response("12345")]);
  assert.deepEqual(await failure(readBody(await send(server.url), 5)), ["too_large", true]);
  assert.equal((await readBody(await send(server.url), 5)).length, 5);
});

Deno.test("the request line holds only the path, and a body cut short is a failure", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const response = send(`http://127.0.0.1:${listener.addr.port}/v1?a=1`);
  const connection = await listener.accept();
  const head = new Uint8Array(1024);
  await connection.read(head);
  assert.match(new TextDecoder().decode(head), /^GET \/v1\?a=1 HTTP/);
  await connection.write(
    new TextEncoder().encode("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf"),
  );
  connection.close();
  assert.deepEqual(await failure(readBody(await response, 99)), ["broken", true]);
});

Deno.test("loopback is reached directly although HTTP_PROXY is set", async () => {
  await using proxy = startModelServer([]);
  await using server = startModelServer([{ text: "ok" }, { text: "ok" }]);
  const module = import.meta.resolve("../../providers/http.ts");
  const urls = [server.url, server.url.replace("127.0.0.1", "localhost")];
  const script = `import { send } from "${module}"; for (const url of ${
    JSON.stringify(urls)
  }) await send(url);`;
  const env = { HTTP_PROXY: proxy.origin, http_proxy: proxy.origin, NO_PROXY: "", no_proxy: "" };
  await new Deno.Command(Deno.execPath(), { args: ["eval", "--no-config", script], env }).output();
  assert.deepEqual([proxy.requests.length, server.requests.length], [0, 2]);
});

Deno.test("calls do not queue behind one another at a server that offers HTTP/2", async () => {
  // More than the 200 streams that this server allows on a connection.
  const count = 230;
  const everyone = Promise.withResolvers();
  const file = (ending) => `${ROOT}/fixtures/servers/loopback_test.${ending}`;
  const [cert, key] = ["crt", "key"].map((ending) => Deno.readTextFileSync(file(ending)));
  let open = 0;
  const options = { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} };
  await using server = Deno.serve(options, async () => {
    if (++open === count) everyone.resolve();
    await everyone.promise;
    return new Response();
  });
  const script = `import { send } from "${import.meta.resolve("../../providers/http.ts")}";
    const signal = AbortSignal.timeout(30_000);
    const post = () => send("https://127.0.0.1:${server.addr.port}", { method: "POST", signal });
    await Promise.all(Array.from({ length: ${count} }, post));`;
  const args = ["eval", "--no-config", script];
  const env = { DENO_CERT: file("crt"), NO_PROXY: "127.0.0.1" };
  const { success } = await new Deno.Command(Deno.execPath(), { args, env }).output();
  everyone.resolve();
  assert(success, `only ${open} calls were open at once`);
});
