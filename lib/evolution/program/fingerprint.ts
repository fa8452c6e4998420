import type { Files } from "../../sandbox/program.js";
import { digest } from "./source.js";

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?\*\/)/,
    /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`/,
    /(?<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?![\w$]))/,
    /[\w$]+|\+\+|--|\.\.\.|\S/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** A slash where a value must start opens a regular expression, inside which blanks and names matter. */
const REGULAR_EXPRESSION = /(?:[(,=:[!&|?>]|\breturn)[ \t]*\/(?![/*])/;

/** A child's fingerprint is asked for when it is drafted, checked and recorded. */
const known = new WeakMap<Files, string>();

/** Equal for programs that differ only in comments, layout, the spelling of numbers or the names of local variables. */
export function fingerprint(files: Files): string {
  if (!known.has(files)) {
    const paths = Object.keys(files).sort();
    const texts = paths.map((path) => [path, readerOf(path)(files[path])]);
    known.set(files, digest(texts));
  }
  return known.get(files)!;
}

function readerOf(path: string): (text: string) => string {
  if (/\.[cm]?[jt]s$/i.test(path)) return essence;
  if (/\.py$/i.test(path)) return pythonEssence;
  return /\.(c|h|cc|cpp|hpp|cu)$/i.test(path) ? cEssence : lines;
}

const PYTHON_TOKEN =
  /#.*|\\\n|\n[ \t]*|\w{0,2}(?:("""|''')(?:\\[^]|[^\\])*?\1|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')|[\p{L}\d_]+|[-+*/<>=!:&|^%@]+|\S/gu;

/** The tokens, with each statement's indentation. Names and numbers stay: 1 is not 1.0, and a name can be a keyword. */
function pythonEssence(text: string): string {
  const tokens: string[] = [];
  let depth = 0;
  for (const [token] of `\n${text}\n`.matchAll(PYTHON_TOKEN)) {
    const startsLine = token.startsWith("\n");
    if (token.startsWith("#") || token === "\\\n" || (startsLine && depth > 0)) continue;
    if (startsLine && tokens.at(-1)?.startsWith("\n")) tokens.pop();
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    tokens.push(token);
  }
  return tokens.join(" ");
}

/** Comments go, and each run of blanks becomes one. Line ends stay, since the preprocessor reads them. */
function cEssence(text: string): string {
  if (/\bR"|\d'\d/.test(text)) return lines(text);
  const plain = /("(?:\\[^]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|(?:\/\/.*|\/\*[^]*?(?:\*\/|$)|[ \t])+/g;
  return lines(text.replace(plain, (_, literal) => literal ?? " ").replace(/^ /gm, ""));
}

/** In another language indentation may matter, so only blank lines and trailing blanks are dropped. */
function lines(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}

function essence(text: string): string {
  if (REGULAR_EXPRESSION.test(text)) return lines(text);
  const tokens: string[] = [];
  for (const { 0: token, groups } of text.matchAll(TOKEN)) {
    if (groups!.comment === undefined) tokens.push(groups!.number === undefined ? token : String(Number(token)));
  }
  // A name is replaced only if nothing but variables can bear it: not a property, an export, or a part of a template.
  const locals = new Map<string, string>();
  const kept = new Set<string>();
  tokens.forEach((token, i) => {
    const [before, after] = [tokens[i - 1], tokens[i + 1]];
    if (/^(const|let|var)$/.test(before) && /^[A-Za-z_$]/.test(token)) {
      if (tokens[i - 2] === "export") kept.add(token);
      else if (!locals.has(token)) locals.set(token, `#${locals.size}`);
    } else if (before === "." || ((before === "{" || before === ",") && [":", ",", "}", "("].includes(after))) {
      kept.add(token);
    } else if (token.startsWith("`")) {
      for (const word of token.match(/[\w$]+/g) ?? []) kept.add(word);
    }
  });
  return tokens.map((token) => (kept.has(token) ? token : (locals.get(token) ?? token))).join(" ");
}
