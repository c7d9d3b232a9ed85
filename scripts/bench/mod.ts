/** `deno task bench [SUITE…]`. Every suite checks each result that it times. */

const SUITES: Record<string, () => Promise<{ run(scratch: string): Promise<void> }>> = {
  serve: () => import("./serve.ts"),
  process: () => import("./process.ts"),
  growth: () => import("./growth.ts"),
  evaluation: () => import("./evaluation/mod.ts"),
  evidence: () => import("./evidence.ts"),
  viewer: () => import("./viewer.ts"),
};

for (const name of Deno.args.length ? Deno.args : Object.keys(SUITES)) {
  if (!Object.hasOwn(SUITES, name)) throw new Error(`The suites are ${Object.keys(SUITES)}.`);
  const scratch = Deno.makeTempDirSync({ prefix: "ptc-bench-" });
  try {
    await (await SUITES[name]()).run(scratch);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}
