/** How every build starts Deno. */

import start from "./start.sh" with { type: "text" };

/** The main thread starts with every permission, and hands each worker only its grant. */
export const FLAGS: readonly string[] = [
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--no-remote",
  "--no-prompt",
  "--unstable-worker-options",
  "--allow-all",
];

/** V8 is tuned for pages that stay open; these suit a process that lives for a moment. */
export const V8_FLAGS: readonly string[] = [
  // A small run ends before any collection, and a large one reuses these pages: fresh ones are slow.
  "--min-semi-space-size=10",
  "--max-semi-space-size=10",
  // Nor is there one while the run is idle, which it is just before it ends.
  "--no-minor-gc-task",
  // The optimizers' threads would take the evaluation's core, for code that a short run never uses.
  "--concurrent-maglev-max-threads=1",
  "--concurrent-turbofan-max-threads=1",
  "--invocation-count-for-turbofan=150000",
  "--invocation-count-for-osr=150000",
  "--no-osr-from-maglev",
  // So the quicker optimizer inlines as it would if it were the only one.
  "--max-maglev-inlined-bytecode-size=460",
  "--min-maglev-inlining-frequency=0.1",
  // Code that runs once per tool call is no faster as baseline code, and twice as fast optimized.
  // Any sooner, and lukewarm functions keep the optimizer from the hot ones.
  "--no-sparkplug",
  "--invocation-count-for-maglev=200",
  "--minimum-invocations-after-ic-update=200",
];

const MALLOC = [
  "hugetlb=1",
  // Each arena takes large pages of its own, and a fresh one can take milliseconds.
  "arena_max=3",
  "top_pad=16777216",
  "mmap_threshold=33554432",
  "trim_threshold=100000000",
];

/** The shell function `start`. */
export const START: string = start
  .replace("@FLAGS@", FLAGS.join(" "))
  // Deno caches only what V8 compiled while loading; `--no-lazy` makes that everything.
  .replace("@V8_FLAGS@", ["--no-lazy", ...V8_FLAGS].join())
  .replace("@MALLOC@", MALLOC.map((setting) => `glibc.malloc.${setting}`).join(":"));
