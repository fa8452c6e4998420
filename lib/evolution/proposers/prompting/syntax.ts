import type { Files } from "../../../sandbox/program.js";
import type { Rejection } from "./reply.js";

const isPython = (path: string): boolean => /\.py$/i.test(path);

/** Finds a changed file that no longer parses, so that the model can mend it before it costs an evaluation. */
export async function checkSyntax(parent: Files, child: Files): Promise<Rejection | null> {
  const { parse } = await import("@babel/parser");
  const python = Object.keys(child).some(isPython) ? await import("../mutator/python/tree.js") : undefined;
  const faultIn = (path: string, text: string): string | null => {
    try {
      if (/\.json$/i.test(path)) JSON.parse(text);
      if (/\.[cm]?[jt]s$/i.test(path)) parse(text, { sourceType: "module", plugins: ["typescript"] });
      if (isPython(path)) python!.parsePython(text);
      return null;
    } catch (error) {
      const { message, loc } = error as Error & { loc?: { line: number } };
      const line = loc?.line ?? Number(/^line (\d+)/.exec(message)?.[1]);
      return line ? `${message}, in the line:\n${text.split("\n")[line - 1]?.slice(0, 300)}` : message;
    }
  };
  for (const [path, text] of Object.entries(child)) {
    const fault = text === parent[path] ? null : faultIn(path, text);
    // If the parent does not parse either, this parser is no judge of the file, and the sandbox decides.
    if (fault && !(path in parent && faultIn(path, parent[path]))) {
      return { fault: "syntax", reason: `With the change applied, ${path} does not parse: ${fault}` };
    }
  }
  return null;
}
