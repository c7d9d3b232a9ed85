/** What is running. Slim Linux images have no `ps`, and macOS has no /proc. */

/** The command line of each process, by id. A zombie, which nobody may ever reap, is left out. */
export function livingProcesses(): Map<number, string> {
  if (Deno.build.os !== "linux") {
    const { stdout } = new Deno.Command("ps", { args: ["-Aww", "-o", "pid=,stat=,args="] })
      .outputSync();
    const rows = new TextDecoder().decode(stdout).matchAll(/^ *(\d+) +[^Z ]\S* +(.*)$/gm);
    return new Map(rows.map(([, pid, line]) => [Number(pid), line]));
  }
  const living = new Map<number, string>();
  for (const { name } of Deno.readDirSync("/proc")) {
    try {
      if (!/^\d+$/.test(name) || /\) Z /.test(Deno.readTextFileSync(`/proc/${name}/stat`))) {
        continue;
      }
      living.set(Number(name), Deno.readTextFileSync(`/proc/${name}/cmdline`));
    } catch {
      // It ended meanwhile.
    }
  }
  return living;
}
