import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { application, folder, ptc, ROOT } from "../support/ptc.ts";

const read = (path) => Deno.readTextFileSync(join(ROOT, path));
const filesIn = (top, root = ROOT) =>
  readdirSync(join(root, top), { recursive: true })
    .filter((file) => !/(^|\/)\./.test(file) && Deno.statSync(join(root, top, file)).isFile).sort();
const listed = async () => (await ptc(["docs"])).stdout.match(/(?<=^ {2})\S+/gm);

Deno.test("every page of docs/ and every schema is served as it is", async () => {
  const pages = filesIn("docs").filter((file) => file.endsWith(".md"));
  const schemas = filesIn("schemas").filter((file) => file.endsWith(".schema.json"));
  const files = [
    ...pages.map((file) => `docs/${file}`),
    ...schemas.map((file) => `schemas/${file}`),
  ];
  const names = await listed();
  assert.equal(names.length, files.length, "run `deno task generate`");
  const served = await Promise.all(names.map(async (name) => (await ptc(["docs", name])).stdout));
  assert.deepEqual(files.filter((file) => !served.includes(read(file))), []);
});

Deno.test("every page that a remedy or a page cites is served", async () => {
  const texts = ["lib", "providers", "schemas", "docs", "fixtures/examples", "fixtures/scaffold"]
    .flatMap((top) => filesIn(top).map((file) => `${top}/${file}`)).concat("README.md").map(read);
  const cited = new Set(texts.flatMap((text) => text.match(/(?<=ptc docs )[a-z][a-z-]*/g) ?? []));
  assert(cited.has("schema-host"));
  const names = await listed();
  assert.deepEqual([...cited].filter((name) => !names.includes(name)), []);
});

Deno.test("every link leads to a file and heading, and the README links every page", () => {
  const inside = (top) =>
    filesIn(top).filter((file) => file.endsWith(".md")).map((file) => join(top, file));
  const prose = (page) => read(page).replace(/^```.*?^```$/gms, "");
  const anchors = (page) =>
    prose(page).match(/(?<=^#+ ).*/gm)
      .map((title) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
  const links = (page) =>
    [...prose(page).replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)]
      .map(([, file, anchor]) => ({
        page,
        target: file ? join(dirname(page), file) : page,
        anchor,
      }));
  const broken = ["README.md", "CHANGELOG.md", ...inside("docs"), ...inside("fixtures")]
    .flatMap(links).filter(({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor))
    );
  assert.deepEqual(broken, []);
  const linked = links("README.md").map(({ target }) => target);
  assert.deepEqual(inside("docs").filter((page) => !linked.includes(page)), []);
});

Deno.test("PtcRunner's page names and a page's links lead to a page", async () => {
  const source = read("lib/cli/docs.ts");
  const names = await listed();
  const targets = [...source.matchAll(/^ {2}"[a-z-]+": "([a-z-]+)",$/gm)].map(([, name]) => name);
  assert(targets.length > 10);
  assert.deepEqual(targets.filter((name) => !names.includes(name)), []);
  for (const name of ["host-configuration", "host.md#budgets", "../host.md"]) {
    assert.equal((await ptc(["docs", name])).stdout, read("docs/host.md"));
  }
  const { code, stderr } = await ptc(["docs", "limts"]);
  assert.equal(code, 2);
  assert.match(stderr, /did you mean limits\?/);
});

Deno.test("init copies the scaffold and each example whole, with a .gitignore", async () => {
  using app = folder();
  const names = readdirSync(join(ROOT, "fixtures/examples"));
  for (const name of names) {
    assert.equal((await app.ptc(["init", name, "--example", name])).code, 0);
    const files = filesIn(`fixtures/examples/${name}`);
    assert.deepEqual(filesIn(name, app.dir), files, "run `deno task generate`");
    for (const file of files) {
      assert.equal(app.read(`${name}/${file}`), read(`fixtures/examples/${name}/${file}`));
    }
    assert.match(app.read(`${name}/.gitignore`), /^\.env\n\.ptc\/$/m);
  }
  assert.equal((await app.ptc(["run", "llm-replay"])).code, 0);
  const { code, stderr } = await app.ptc(["init", "new", "--example", "tutorial"]);
  assert.equal(code, 2);
  assert.match(stderr, /kernel-tutorial/);
  assert.deepEqual(app.list(), names.sort());
  await app.ptc(["init", "new"]);
  assert.deepEqual(filesIn("new", app.dir), filesIn("fixtures/scaffold"));
});

Deno.test("bash completes commands, options and their values", async () => {
  const script = (await ptc(["completions", "bash"])).stdout;
  const complete = (line) => {
    const call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ptc; echo "${COMPREPLY[*]}"';
    const args = ["-c", `${script}\n${call}`, "bash", ...line.split(" ")];
    return new TextDecoder().decode(new Deno.Command("bash", { args }).outputSync().stdout).trim();
  };
  assert.equal(complete("ptc val"), "validate");
  assert.equal(complete("ptc host d"), "diff");
  assert.equal(complete("ptc host diff a b --j"), "--json");
  assert.equal(complete("ptc run app --private-"), "--private-input --private-output");
  assert.equal(complete("ptc init app --example ke"), "kernel-tutorial");
  assert.equal(complete("ptc docs schema-h"), "schema-host");
  // With nothing offered, bash falls back to file names.
  assert.equal(complete("ptc run --input "), "");
});

Deno.test("the agent guide's workflow runs, and its manifest fits the documented host", async () => {
  const block = (page, language) =>
    new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(read(`docs/${page}.md`))[1];
  using app = folder({
    ...application("1"),
    "main.clj": block("agent-guide", "clojure"),
    "agent.json": block("agent-guide", "json"),
    "host.json": block("host", "json"),
  });
  const stdin = '{"orders": [{"amount": 2}, {"amount": 3}]}';
  const { stdout } = await app.ptc(["run", "ptc.json", "--input", "-"], { stdin });
  assert.equal(stdout, '{"total":5}\n');
  const { code, stderr } = await app.ptc(["validate", "agent.json", "--host-config", "host.json"]);
  assert.equal(code, 0, stderr);
});
