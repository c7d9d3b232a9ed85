/** Fast paths for the commonest builtins. Whatever a path does not cover goes to the builtin. */

import { MIN_LINKED } from "../values/text_builder.ts";

/** A value in emitted code. */
export interface Operand {
  readonly code: string;
  /** It is a small integer literal. */
  readonly small?: boolean;
  /** It is a constant that only `===` can match. */
  readonly atom?: boolean;
  readonly keyword?: boolean;
  readonly isBoolean?: boolean;
  /** It needs no holding: it is tiny, a constant, or a part of what the whole call holds. */
  readonly isCounted?: boolean;
  /** For a constant key: the name of a constant with the member to read from a JSON object. */
  readonly member?: () => string;
}

/** Gives statements that set `to`, or nothing. `slow` is the expression that calls the builtin. */
type Template = (to: string, args: readonly Operand[], slow: string) => string | undefined;

const ZERO: Operand = { code: "0", small: true };
const ONE: Operand = { code: "1", small: true };
const TWO: Operand = { code: "2", small: true };

function each(args: readonly Operand[], test: (code: string) => string): string {
  return args.filter(({ small }) => !small).map(({ code }) => test(code)).join("&&") || "true";
}

function numbers(args: readonly Operand[]): string {
  return each(args, (code) => `typeof ${code}==="number"`);
}

function arithmetic(operator: string, right?: Operand): Template {
  return (to, given, slow) => {
    const args = right ? [...given, right] : given;
    if (args.length !== 2) return;
    // Adding zero turns a product of -0 into the integer 0.
    const result = `${args[0].code} ${operator} ${args[1].code}${operator === "*" ? "+0" : ""}`;
    const small = each([...args, { code: to }], (code) => `(${code}|0)===${code}`);
    const isRight = `${small}||isExact(${args[0].code},${args[1].code},${to})`;
    return `if(!(${numbers(args)}&&(${to}=${result},${isRight})))${to}=${slow};`;
  };
}

const fraction: Template = (to, args, slow) => {
  if (args.length !== 2) return;
  const quotient = `${to}=${args[0].code}/${args[1].code}`;
  return `if(!(${numbers(args)}&&(${quotient},floor(${to})<${to})))${to}=${slow};`;
};

/** Comparing longer strings costs fuel. */
function shortText({ code }: Operand): string {
  return `typeof ${code}==="string"&&${code}.length<256`;
}

function comparison(operator: string, right?: Operand): Template {
  return (to, given, slow) => {
    const args = right ? [...given, right] : given;
    if (args.length !== 2) return;
    return `${to}=${numbers(args)}?${args[0].code} ${operator} ${args[1].code}:${slow};`;
  };
}

/** Division of a small integer that is not negative by a positive one, where all kinds agree. */
function division(result: (a: string, b: string) => string, right?: Operand): Template {
  return (to, given, slow) => {
    const args = right ? [...given, right] : given;
    const [{ code: a }, { code: b }] = args;
    const small = each(args, (code) => `(${code}|0)===${code}`);
    return `${to}=${numbers(args)}&&${small}&&${a}>=0&&${b}>0?${result(a, b)}:${slow};`;
  };
}

/** A NaN in first place is left to the builtin. */
function extreme(operator: string): Template {
  return (to, args, slow) => {
    if (args.length !== 2) return;
    const [{ code: a }, { code: b }] = args;
    return `${to}=${numbers(args)}&&${a}===${a}?${a} ${operator} ${b}?${a}:${b}:${slow};`;
  };
}

function equality(operator: string): Template {
  return (to, args, slow) => {
    if (args.length !== 2) return;
    const test = `${args[0].code}${operator}${args[1].code}`;
    if (args.some(({ atom }) => atom)) return `${to}=${test};`;
    const texts = args.some(({ small }) => small) ? "" : `||${shortText(args[0])}`;
    return `${to}=${numbers(args)}${texts}?${test}:${slow};`;
  };
}

const compare: Template = (to, args, slow) => {
  const [{ code: a }, { code: b }] = args;
  const texts = `${shortText(args[0])}&&typeof ${b}==="string"?${a}<${b}?-1:${a}===${b}?0:1`;
  return `${to}=${numbers(args)}?${a}<${b}?-1:${a}>${b}?1:0:${texts}:${slow};`;
};

const get: Template = (to, [{ code: from }, key], slow) =>
  key.member &&
  `${to}=${from}!==null&&(${from}).constructor===Object?${from}[${key.member()}]:` +
    `${from} instanceof Dict?${from}.${
      key.keyword ? "field" : "get"
    }(${key.code}):undefined;if(${to}===undefined)${to}=${slow};`;

/** Reads an array at the constant `index`, or else at its second operand. */
function element(index?: number): Template {
  return (to, [{ code: from }, key], slow) => {
    const at = index ?? key.code;
    const isIndex = index !== undefined || key.small ? "" : `&&typeof ${at}==="number"`;
    return `if(!(${from} instanceof Array${isIndex}&&(${to}=${from}[${at}])!==undefined))${to}=${slow};`;
  };
}

function ofArray(result: (array: string) => string): Template {
  return (to, [{ code }], slow) => `${to}=${code} instanceof Array?${result(code)}:${slow};`;
}

/** A short text of two parts, which are strings without links or small integers. */
const str: Template = (to, args, slow) => {
  if (args.length !== 2) return;
  const plain = each(
    args,
    (x) =>
      `(typeof ${x}==="string"?${x}.length<${MIN_LINKED}:typeof ${x}==="number"&&(${x}|0)===${x})`,
  );
  return `if(${plain}){${to}=""+${args[0].code}+${
    args[1].code
  };charge(16+${to}.length);}else ${to}=${slow};`;
};

const TEMPLATES = new Map<string | undefined, Template>([
  ["+", arithmetic("+")],
  ["-", (to, args, slow) => arithmetic("-")(to, args.length === 1 ? [ZERO, ...args] : args, slow)],
  ["*", arithmetic("*")],
  ["/", fraction],
  ["inc", arithmetic("+", ONE)],
  ["dec", arithmetic("-", ONE)],
  ["mod", division((a, b) => `${a}%${b}`)],
  ["rem", division((a, b) => `${a}%${b}`)],
  ["quot", division((a, b) => `${a}/${b}|0`)],
  ["even?", division((a) => `(${a}&1)===0`, TWO)],
  ["odd?", division((a) => `(${a}&1)===1`, TWO)],
  ["<", comparison("<")],
  [">", comparison(">")],
  ["<=", comparison("<=")],
  [">=", comparison(">=")],
  ["min", extreme("<")],
  ["max", extreme(">")],
  ["compare", compare],
  ["zero?", comparison("===", ZERO)],
  ["pos?", comparison(">", ZERO)],
  ["neg?", comparison("<", ZERO)],
  ["=", equality("===")],
  ["not=", equality("!==")],
  ["not", (to, [{ code }]) => `${to}=${code}===null||${code}===false;`],
  ["nil?", (to, [{ code }]) => `${to}=${code}===null;`],
  ["some?", (to, [{ code }]) => `${to}=${code}!==null;`],
  ["get", (to, args, slow) => get(to, args, slow) ?? element()(to, args, slow)],
  ["nth", element()],
  ["first", element(0)],
  ["second", element(1)],
  ["peek", ofArray((array) => `${array}.length?${array}[${array}.length-1]:null`)],
  ["count", ofArray((array) => `${array}.length`)],
  ["empty?", ofArray((array) => `${array}.length===0`)],
  ["str", str],
  ["share", (to, [{ code }], slow) => `${to}=typeof ${code}==="object"?${slow}:${code};`],
  ["sequential", ofArray((array) => array)],
]);

const TESTS = new Set(
  "< > <= >= = not= not nil? some? zero? pos? neg? even? odd? empty? contains? goes-on".split(" "),
);
/** The light builtins that have no template. */
const LIGHT = new Set(["abs", "contains?"]);

/** Whether the builtin `name` allocates nothing worth counting. */
export function isLight(name: string): boolean {
  return name !== "str" && (TEMPLATES.has(name) || LIGHT.has(name));
}

/** Whether the builtin `name` gives true or false. */
export function isTest(name: string | undefined): boolean {
  return TESTS.has(name!);
}

/** The statements for a call of the builtin `name`, if it has a fast path for these operands. */
export function inline(
  name: string | undefined,
  ...call: Parameters<Template>
): string | undefined {
  return TEMPLATES.get(name)?.(...call);
}
