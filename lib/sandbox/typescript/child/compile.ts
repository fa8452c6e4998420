import { compileFunction, type Context, Script } from "node:vm";
import type { Source } from "../../program.js";
import { strip } from "./strip.js";

export type Side = "program" | "harness";

/** Gives a file's module function in a context, or the reason why the file does not compile. */
export type Unit = (context: Context) => unknown;

const SCRIPT = /\.[cm]?[jt]s$/;

/** Strips the types from each script among the files. Line numbers are kept. */
export function compile({ entry, files }: Source, side: Side): Map<string, Unit> {
  const paths = Object.keys(files).filter((path) => path === entry || SCRIPT.test(path));
  return new Map(paths.map((path) => [path, compileFile(files[path], path, side)]));
}

function compileFile(text: string, path: string, side: Side): Unit {
  const filename = `${side}:${path}`;
  try {
    const code = strip(text);
    if (side === "harness") {
      // A third parameter gives the harness random numbers that the program cannot use up.
      const parameters = `exports, require${/\brandom\b/.test(code) ? ", Math" : ""}`;
      const script = new Script(`(function (${parameters}) {"use strict"; {${code}\n}})`, { filename });
      return (context) => script.runInContext(context);
    }
    return (parsingContext) => {
      try {
        // Unlike text in a wrapper, this body cannot close its function early.
        return compileFunction(`"use strict";${code}`, ["exports", "require"], { filename, parsingContext });
      } catch (error) {
        return explain(error as Error, path, filename);
      }
    };
  } catch (error) {
    const reason = explain(error as Error, path, filename);
    return () => reason;
  }
}

function explain(error: Error & { loc?: { line: number } }, path: string, filename: string): string {
  const stack = String(error.stack);
  const line = error.loc?.line ?? (stack.startsWith(filename) ? parseInt(stack.slice(filename.length + 1)) : 0);
  const message = error.message
    .replace(/ \(\d+:\d+\)$/, "")
    .replace("Keyword must not contain escaped characters", "import.meta is not available");
  return `${error.name}: ${message} (${path}${line ? `:${line}` : ""})`;
}
