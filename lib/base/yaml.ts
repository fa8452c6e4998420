import { createRequire } from "node:module";
import type { CST, DocumentOptions, ParseOptions, SchemaOptions } from "yaml";
import { readTextFile } from "./text-file.js";

const MAX_MEGABYTES = 4;
const MAX_NESTING = 100;

export type YamlOptions = ParseOptions & DocumentOptions & SchemaOptions;

const yaml = (): typeof import("yaml") => createRequire(import.meta.url)("yaml");

/** The value in a YAML or JSON file. */
export function readYaml(path: string, options: YamlOptions): unknown {
  return parseYaml(readTextFile(path, MAX_MEGABYTES), path, options);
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
  const [fault] = document.errors;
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
