import { createRequire } from "node:module";
import type { CST, DocumentOptions, ParseOptions, SchemaOptions } from "yaml";
import { readTextFile } from "./text-file.js";

const MAX_MEGABYTES = 4;
const MAX_NESTING = 100;
/** The most characters that are read again and again, one fault at a time. */
const MAX_MENDING = 1_000_000;

const INDENT = " ".repeat(8);
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/y;

export type YamlOptions = ParseOptions & DocumentOptions & SchemaOptions;

const yaml = (): typeof import("yaml") => createRequire(import.meta.url)("yaml");

/** The value in a YAML or JSON file. */
export function readYaml(path: string, options: YamlOptions): unknown {
  return parseYaml(readYamlText(path), path, options);
}

export const readYamlText = (path: string): string => readTextFile(path, MAX_MEGABYTES);

/** PyYAML lets quoted text and brackets go on at any indentation. This indents such lines, which changes no value. */
export function withIndentedRests(text: string): string {
  const { CST, Lexer } = yaml();
  const mendOne = (source: string): string | undefined => {
    let [at, isPlain, depth] = [0, false, 0];
    for (const lexeme of new Lexer().lex(source)) {
      const type = isPlain ? "scalar" : CST.tokenType(lexeme);
      isPlain = lexeme === CST.SCALAR;
      if (isPlain || lexeme === CST.DOCUMENT) continue;
      if (type === "flow-error-end") return `${source.slice(0, at)}${INDENT}${source.slice(at)}`;
      depth += Number(/^flow-.*-start/.test(type ?? "")) - Number(/^flow-(map|seq)-end/.test(type ?? ""));
      if (depth < 0 || depth > MAX_NESTING) return undefined;
      if (type?.endsWith("quoted-scalar")) {
        QUOTED.lastIndex = at;
        const whole = QUOTED.exec(source)?.[0] ?? "";
        const indented = whole.length > lexeme.length && whole.replaceAll("\n", `\n${INDENT}`);
        if (indented) return source.slice(0, at) + indented + source.slice(at + whole.length);
      }
      at += lexeme.length;
    }
    return undefined;
  };
  let mended = text;
  for (let work = 0; (work += mended.length) < MAX_MENDING;) {
    const next = mendOne(mended);
    if (next === undefined) return mended;
    mended = next;
  }
  return text;
}

/** The value of a text whose size is known to be modest. `what` begins each error's message. */
export function parseYaml(text: string, what: string, options: YamlOptions): unknown {
  const composer = new (yaml().Composer)({ ...options, logLevel: "error" });
  const [document, second] = composer.compose(tokensOf(text, what), true, text.length);
  // The place is given and the line is not quoted, since it may hold a key.
  const faultAt = (offset: number, cause: string): Error => {
    const lines = text.slice(0, offset).split("\n");
    return new Error(`${what} is not YAML: ${cause} at line ${lines.length}, column ${lines.at(-1)!.length + 1}.`);
  };
  // PyYAML takes a comment that follows a quotation mark or a bracket with no space.
  const fault = document.errors.find(({ message }) => !message.startsWith("Comments must be separated"));
  if (fault) {
    // Text that is copied from a web page has these, and they look like spaces.
    const hidden = text.slice(...fault.pos).indexOf("\u00a0");
    if (hidden >= 0) throw faultAt(fault.pos[0] + hidden, "there is a no-break space");
    throw faultAt(fault.pos[0], fault.message);
  }
  if (second) throw faultAt(second.range[0], "a second document begins");
  try {
    return document.toJS();
  } catch (error) {
    throw new Error(`${what} is not YAML: ${(error as Error).message}.`, { cause: error });
  }
}

/** YAML with each value on one line. */
export function toYaml(value: unknown): string {
  return yaml().stringify(value, { lineWidth: 0 });
}

/** Stops at the first level too many and at the first stray token. The package's own `parse` would read on to the end. */
function* tokensOf(text: string, what: string): Generator<CST.Token> {
  const { CST, Lexer, Parser } = yaml();
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    if (parser.stack.filter(CST.isCollection).length > MAX_NESTING) {
      throw new Error(`${what} is nested more than ${MAX_NESTING} deep.`);
    }
  }
  yield* parser.end();
}
