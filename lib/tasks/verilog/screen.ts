// What a module's text may not hold: whatever makes it mean one thing to Yosys and another to a simulator or another tool.
import { ProgramError } from "../../sandbox/program.js";

const MAX_CHARACTERS = 100_000;

const TOKEN = new RegExp(
  [
    /\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/,
    /`(?:timescale[ \t\d/munpfs]*|default_nettype[ \t]+(?:none|wire)\b|resetall\b|\w*)/,
    /\(\s*\*\s*\)|\(\*/,
    /'s?[bodh]\s*[\w?]+|'[xz]\b/,
    /\\\S*|[\w$]+|[^\s!-~]+|\S/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

const UNKNOWN = /^'.*[xz?]/is;

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/^(posedge|negedge|always_ff|always_latch)$/, "the module must be combinational, with no clock and no latch"],
  [/^(inout|tri|tri[01]|triand|trior|trireg|wand|wor|bufif[01]|notif[01])$/, "each wire must have just one driver"],
  [/^(initial|specify|force)$/, "only logic can be proved"],
  [
    /^`(?!timescale|default_nettype\s|resetall$)/,
    "write the module in one file, and use no directive but a `define without arguments",
  ],
  [/^\$(?!(signed|unsigned|clog2|bits)$)/, "the system functions are $signed, $unsigned, $clog2 and $bits"],
  [/^\(\*$/, "an attribute can change what is built"],
  [/^"/, "a module needs no strings"],
  [/^\\(?![\w[\].]+$)/, "an escaped name may hold only letters, digits, brackets, dots and underscores"],
  [/^[^!-~]/, "outside comments the text must be ASCII"],
];
const PROMISE = /^(assume|assert|cover|restrict|unique0?|priority|bind|rand)$/;
const DIRECTIVE = /\b(?:synopsys|synthesis|pragma)\b[^]{0,40}?\b(translate_off|full_case|parallel_case)/i;

function refuse(text: string, at: number, what: string, why: string): never {
  const line = text.slice(0, at).split("\n").length;
  throw new ProgramError("invalid", `line ${line}: ${what.slice(0, 40)} is not allowed: ${why}`);
}

function checkLength(length: number): void {
  if (length <= MAX_CHARACTERS) return;
  throw new ProgramError("invalid", `it is longer than the limit of ${MAX_CHARACTERS} characters`);
}

function withoutComments(text: string): string {
  return text.replace(TOKEN, (token, at: number) => {
    if (!/^\/[/*]/.test(token)) return token;
    const directive = DIRECTIVE.exec(token);
    if (directive) refuse(text, at, directive[1], "such a comment can change what is built");
    if (/^\/\*/.test(token) && !/^\/\*[^]*\*\/$/.test(token)) refuse(text, at, "/* without */", "a comment must end");
    return token.replace(/[^\n]/g, " ");
  });
}

/** Macros are expanded here, so that none can hide anything. */
function withoutMacros(text: string): string {
  const macros = new Map<string, string>();
  let { length } = text;
  const expand = (part: string): string =>
    part.replace(/`define[ \t]+(\w+)(?![\w(])(.*)|`(\w+)/g, (whole, name, body, used) => {
      if (name) macros.set(name, expand(body).trim());
      const value = name ? "" : (macros.get(used) ?? whole);
      checkLength((length += value.length));
      return value;
    });
  return expand(text);
}

/** The text as Yosys gets it, line for line, without comments and macros. Throws a `ProgramError` that names the line. */
export function screen(text: string, isSystemVerilog: boolean): string {
  checkLength(text.length);
  const plain = withoutComments(withoutMacros(withoutComments(text)));
  const tokens = Array.from(plain.matchAll(TOKEN), ({ 0: token, index: at }) => ({ token, at }));
  const words = tokens.map(({ token }) => token);
  tokens.forEach(({ token, at }, i) => {
    const why = REFUSED.find(([pattern]) => pattern.test(token))?.[1];
    if (why) refuse(plain, at, token, why);
    if (isSystemVerilog && PROMISE.test(token)) refuse(plain, at, token, "the proof must hold for every input");
    if (!UNKNOWN.test(token) || isLabel(words, i)) return;
    const hint = token.includes("?") ? ". If the ? is an operator, put a space before it" : "";
    refuse(plain, at, token, `x, z and ? may stand only in the labels of a case${hint}`);
  });
  if (!words.includes("module")) throw new ProgramError("syntax", "it holds no Verilog module");
  return plain;
}

/** The modules of a screened text that no other instantiates. */
export function topModules(plain: string): string[] {
  const words: string[] = plain.match(TOKEN) ?? [];
  const isLabelOfEnd = (i: number): boolean => words[i - 1] === ":" && words[i - 2] === "endmodule";
  const used = new Set(words.filter((_, i) => words[i - 1] !== "module" && !isLabelOfEnd(i)));
  return words.filter((word, i) => words[i - 1] === "module" && !used.has(word));
}

/** Whether a number stands in a list of numbers that starts a statement and ends in a colon. */
function isLabel(words: readonly string[], index: number): boolean {
  const isPart = (word = ""): boolean => /^[\d',]/.test(word);
  let [before, after] = [index, index];
  while (isPart(words[before]) && index - before < 200) before--;
  while (isPart(words[after]) && after - index < 200) after++;
  return words[after] === ":" && [";", ")", "end", "endcase"].includes(words[before]);
}
