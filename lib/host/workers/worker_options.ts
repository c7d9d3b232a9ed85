/**
 * Without its `worker-options` flag, Deno ends the process at the first confined worker, and no API
 * tells whether the flag is set. So a child with this process's flags and configuration tries first.
 */

const PROBE =
  `new Worker("data:text/javascript,", { type: "module", deno: { permissions: "none" } });
Deno.exit(0);`;

let checked: Promise<void> | undefined;

/** Throws unless this process may start confined workers. */
export function requireWorkerOptions(): Promise<void> {
  return checked ??= check();
}

async function check(): Promise<void> {
  // A compiled program's flags are fixed when it is built, and cannot be read.
  if (Deno.build.standalone) return;
  let allowed: boolean;
  try {
    allowed = await probe();
  } catch (cause) {
    if (!(cause instanceof Deno.errors.NotCapable)) throw cause;
    const message =
      "ptc needs all permissions, which it narrows for each worker. Run Deno with -A.";
    throw new Error(message, { cause });
  }
  if (allowed) return;
  throw new Error(
    "ptc confines its workers with an unstable Deno feature that is turned off. " +
      'Add "unstable": ["worker-options"] to deno.json, or pass --unstable-worker-options.',
  );
}

async function probe(): Promise<boolean> {
  const line = await commandLine();
  const words = line.slice(1, line.length - Deno.args.length);
  if (words.includes("--unstable-worker-options")) return true;
  if (words.includes("--no-config")) return false;
  const config = words.flatMap((word, i) =>
    word === "-c" || word === "--config"
      ? words[i + 1]
      : /^(?:-c|--config)=(.+)/.exec(word)?.[1] ?? []
  );
  // `deno run` looks for its configuration from the script's folder, the others from the working one.
  const script = Deno.mainModule.startsWith("file:") && !/^(test|bench|eval|repl)$/.test(words[0]);
  const { success } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", "--no-lock", "--no-npm", ...config.map((file) => `--config=${file}`), PROBE],
    cwd: script && !config.length ? new URL(".", Deno.mainModule) : undefined,
  }).output();
  return success;
}

async function commandLine(): Promise<string[]> {
  if (Deno.build.os === "linux") {
    return (await Deno.readTextFile("/proc/self/cmdline")).split("\0").slice(0, -1);
  }
  const ps = new Deno.Command("ps", { args: ["-ww", "-o", "args=", "-p", String(Deno.pid)] });
  return new TextDecoder().decode((await ps.output()).stdout).trim().split(" ");
}
