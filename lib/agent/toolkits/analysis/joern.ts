// Data flow in C and C++, by Joern's own two commands.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeTree } from "../../skills/file-set.js";
import { type Bench, need, succeeded } from "../toolkit.js";

const [SECONDS, DEPTH] = [1200, 6];

export interface Step {
  readonly file: string;
  readonly line: number;
  readonly method: string;
}

/** The ways in which a parameter of one function reaches a parameter of another, shortest first. */
export async function findFlows(
  sources: ReadonlyMap<string, readonly string[]>,
  { from, to, argument }: { readonly from: string; readonly to: string; readonly argument?: number },
  bench: Bench,
): Promise<Step[][]> {
  need("joern-parse");
  // Joern sees only what the agent may read. A mounted file's path is absolute, and becomes relative.
  const paths = new Map([...sources.keys()].map((path) => [path.replace(/^\//, ""), path]));
  const texts = [...paths].map(([inner, path]) => [inner, Buffer.from(sources.get(path)!.join("\n"))] as const);
  writeTree(join(bench.scratch, "code"), new Map(texts));
  const options = { cwd: bench.scratch, seconds: SECONDS, outputKB: 65_536, ...java() };
  succeeded("Joern", await bench.run(["joern-parse", "code", "--language", "c", "--output", "cpg.bin"], options));
  const names = [from, to].map((name) => name.replace(/\W/g, "\\$&"));
  const flags = ["--depth", String(DEPTH), ...(argument ? ["--dst-param", String(argument)] : [])];
  const { stdout } = succeeded("Joern", await bench.run(["joern-flow", ...names, "cpg.bin", ...flags], options));
  const flows = stdout.split("┌").map((table) => stepsIn(table, paths));
  const distinct = new Map(flows.filter(({ length }) => length > 0).map((steps) => [JSON.stringify(steps), steps]));
  return [...distinct.values()].sort((a, b) => a.length - b.length);
}

/** A row ends with its line, method and file. Several rows of one line are one step. */
function stepsIn(table: string, paths: ReadonlyMap<string, string>): Step[] {
  const steps = [...table.matchAll(/│(\d+) *│([^│\n]*)│([^│\n]*)│$/gm)].flatMap(([, line, method, inner]) => {
    const file = paths.get(inner.trim());
    return file ? [{ file, line: Number(line), method: method.trim() }] : [];
  });
  return steps.filter(({ file, line }, i) => steps[i - 1]?.file !== file || steps[i - 1].line !== line);
}

/** Debian keeps Java's settings in /etc. */
function java(): { mounts: { path: string }[]; env: Record<string, string> } {
  const home = dirname(dirname(realpathSync(need("java"))));
  const settings = readdirSync("/etc").flatMap((name) => (/^java-/.test(name) ? join("/etc", name) : []));
  return { mounts: [home, ...settings].filter(existsSync).map((path) => ({ path })), env: { JAVA_HOME: home } };
}
