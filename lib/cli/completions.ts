/** Completion scripts for shells, generated from the table of commands. */

import { member } from "../json/mod.ts";
import { badArguments } from "./arguments.ts";
import { type Command, COMMANDS } from "./commands.ts";
import { PAGES } from "./embedded/pages.ts";
import { exampleNames } from "./init.ts";
import type { Invocation } from "./invocation.ts";
import { printLine } from "./terminal.ts";

const SHELLS: Readonly<Record<string, () => string>> = { bash, zsh, fish };

export function execute({ args }: Invocation): void {
  const script = member(SHELLS, args.operands[0]);
  if (script) return printLine(script());
  throw badArguments(
    `There are no completions for ${args.operands[0]}.`,
    `Choose from ${Object.keys(SHELLS).join(", ")}.`,
  );
}

/** The words that may stand for a placeholder. Where there are none, shells offer files. */
function choices(placeholder = ""): string {
  const lists: Record<string, string[]> = {
    "[PAGE]": Object.keys(PAGES),
    "EXAMPLE": exampleNames(),
    "SHELL": Object.keys(SHELLS),
  };
  return lists[placeholder]?.join(" ") ?? "";
}

/** What may follow each start of a command's name: "" for the first word, or a group. */
function nextWords(): Map<string, Map<string, string>> {
  const first = new Map([["help", "List the commands, or a command's options"]]);
  const next = new Map([["", first], ["help", first]]);
  for (const [name, { summary }] of Object.entries(COMMANDS)) {
    const [head, second] = name.split(" ");
    first.set(head, second ? `The ${head} commands` : summary);
    if (second) next.set(head, (next.get(head) ?? new Map()).set(second, summary));
  }
  return next;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** `case` branches that set `offer`, given `line` (the words so far), `previous` and `current`. */
function branches(): string {
  const words = [...nextWords()].map(([start, next]) =>
    `    ${quoted(start && `${start} `)}) offer=${quoted([...next.keys()].join(" "))} ;;`
  );
  const commands = Object.entries(COMMANDS).map(([name, command]) => {
    const values = Object.entries(command.options).filter(([, { value }]) => value).map((
      [long, { short, value }],
    ) => `        --${long}:*${short ? `|-${short}:*` : ""}) offer=${quoted(choices(value))} ;;`);
    const options = [...Object.keys(command.options), "help"].map((long) => `--${long}`);
    return [
      `    ${quoted(`${name} `)}*)`,
      '      case "$previous:$current" in',
      ...values,
      `        *:-*) offer=${quoted(options.join(" "))} ;;`,
      `        *) offer=${quoted(choices(command.operands[0]))} ;;`,
      "      esac ;;",
    ].join("\n");
  });
  return ['  case "$line" in', ...words, ...commands, "  esac"].join("\n");
}

function bash(): string {
  return `_ptc() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} line= offer= i
  for ((i = 1; i < COMP_CWORD; i++)); do line+="\${COMP_WORDS[i]} "; done
${branches()}
  COMPREPLY=($(compgen -W "$offer" -- "$current"))
}
complete -o default -F _ptc ptc`;
}

function zsh(): string {
  return `#compdef ptc
_ptc() {
  local current=$PREFIX previous=\${words[CURRENT-1]} line= offer= i
  for ((i = 2; i < CURRENT; i++)); do line+="\${words[i]} "; done
${branches()}
  if [[ -n $offer ]]; then compadd -- \${=offer}; else _files; fi
}
if [[ $funcstack[1] == _ptc ]]; then _ptc "$@"; else compdef _ptc ptc; fi`;
}

function fish(): string {
  const when = (pattern: string) => `complete -c ptc -n ${quoted(`__ptc_line "${pattern}"`)}`;
  const words = [...nextWords()].flatMap(([start, next]) =>
    [...next].map(([word, help]) =>
      `${when(start && `${start} `)} -f -a ${word} -d ${quoted(help)}`
    )
  );
  const rules = ([name, { operands, options }]: [string, Command]) => {
    const offer = (list: string) => `-f -a ${quoted(list)}`;
    return [
      ...choices(operands[0]) ? [offer(choices(operands[0]))] : [],
      ...Object.entries(options).map(([long, { short, value, help }]) =>
        [
          `-l ${long}`,
          short && `-s ${short}`,
          value && "-r",
          choices(value) && offer(choices(value)),
        ]
          .concat(`-d ${quoted(help)}`).filter(Boolean).join(" ")
      ),
    ].map((rule) => `${when(`${name} *`)} ${rule}`);
  };
  return `function __ptc_line
  set -l words (commandline -opc)
  string match -q -- "ptc $argv[1]" (string join ' ' -- ptc $words[2..] '')
end
${[...words, ...Object.entries(COMMANDS).flatMap(rules)].join("\n")}`;
}
