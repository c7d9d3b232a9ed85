// Loaded first by the main thread and the provider worker of a temporary bundle. It names each
// file, pipe and network operation on stderr, as "main linkSync 2", and fails the one in FAULT.

import { Socket } from "node:net";

const inWorker = "WorkerGlobalScope" in globalThis;
const setting = inWorker ? self.name : Deno.env.get("FAULT") ?? "{}";
const { at, how } = JSON.parse(setting);

const FILE_CALL =
  /^(open|l?stat|realPath|read(Dir|Link|(Text)?File)|write(Text)?File|link|rename|mkdir|remove)(Sync)?$/;
const counts = new Map();
let diskGone = false;

function wrap(owner, key, name, { onDisk = false, error = ioError, before } = {}) {
  const real = owner[key];
  const isAsync = !/Sync$|spawn|connect/.test(key);
  owner[key] = function (...args) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    const operation = `${inWorker ? "providers" : "main"} ${name} ${counts.get(name)}`;
    console.error(`@@ ${operation}`);
    if (operation !== at && !(onDisk && diskGone)) return real.apply(this, args);
    if (!diskGone) before?.(real, args);
    if (how === "kill") Deno.kill(Deno.pid, "SIGKILL");
    diskGone = how === "for good";
    if (isAsync) return Promise.reject(error());
    throw error();
  };
}

function ioError() {
  return Object.assign(new Error("Input/output error (os error 5)"), { code: "EIO" });
}

function writeHalf(write, [path, content, options]) {
  write(path, content.slice(0, content.length / 2), options);
}

for (const key of Object.keys(Deno).filter((key) => FILE_CALL.test(key))) {
  wrap(Deno, key, key, { onDisk: true, before: /^write.*Sync/.test(key) ? writeHalf : undefined });
}
for (const key of ["read", "readSync", "write", "writeSync", "sync", "syncSync"]) {
  wrap(Deno.FsFile.prototype, key, `file.${key}`, { onDisk: true });
}

if (inWorker) {
  wrap(globalThis, "fetch", "fetch", { error: () => new TypeError("fetch failed") });
  wrap(Socket.prototype, "connect", "connect");
} else {
  wrap(Deno.stdout, "writeSync", "stdout");
  wrap(Deno.stderr, "writeSync", "stderr");
  wrap(Deno.Command.prototype, "spawn", "spawn");
  wrap(WritableStreamDefaultWriter.prototype, "write", "pipe.write");
  wrap(ReadableStreamBYOBReader.prototype, "read", "pipe.read");
  // A worker may not read FAULT.
  globalThis.Worker = class extends Worker {
    constructor(url, options) {
      super(url, { ...options, name: setting });
    }
  };
}
