// Joern and CodeQL, each asked for the outline that the parsers give. Neither has been run against the real program.
import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { treeOf, writeTree } from "../../skills/file-set.js";
import { type Bench, need, succeeded } from "../toolkit.js";
import type { Language, Outline } from "./outline.js";

const SECONDS = 1200;

const JOERN_SCRIPT = String.raw`@main def outline(folder: String) = {
  importCode(folder)
  cpg.method.isExternal(false).nameNot("<.*").foreach { m =>
    println(List("DEFINITION", m.name, m.filename, m.lineNumber.getOrElse(0), m.lineNumberEnd.getOrElse(0)).mkString("\t"))
  }
  cpg.call.nameNot("<.*").foreach { c =>
    println(List("CALL", c.name, c.method.filename, c.lineNumber.getOrElse(0), c.method.name).mkString("\t"))
  }
}`;

/** For each language: CodeQL's name for it, and its words for what the query needs of a function `f` and a call `c`. */
const CODEQL: Record<Language, Record<"pack" | "last" | "call" | "callee" | "caller", string>> = {
  c: {
    pack: "cpp",
    last: "f.getBlock().getLocation().getEndLine()",
    call: "FunctionCall",
    callee: "c.getTarget().getName()",
    caller: "c.getEnclosingFunction().getName()",
  },
  python: {
    pack: "python",
    last: "f.getLastStatement().getLocation().getEndLine()",
    call: "Call",
    callee: "[c.getFunc().(Name).getId(), c.getFunc().(Attribute).getName()]",
    caller: "c.getScope().(Function).getName()",
  },
  typescript: {
    pack: "javascript",
    last: "f.getLocation().getEndLine()",
    call: "InvokeExpr",
    callee: "c.getCalleeName()",
    caller: "c.getEnclosingFunction().getName()",
  },
};

function codeqlQuery({ pack, last, call, callee, caller }: (typeof CODEQL)[Language]): string {
  const place = (x: string): string =>
    `${x}.getLocation().getFile().getRelativePath() + "\\t" + ${x}.getLocation().getStartLine()`;
  return String.raw`import ${pack}
from string row
where
  exists(Function f | row = "DEFINITION\t" + f.getName() + "\t" + ${place("f")} + "\t" + ${last}) or
  exists(${call} c | row = "CALL\t" + ${callee} + "\t" + ${place("c")} + "\t" + concat(${caller}))
select row`;
}

export async function withJoern(folder: string, _: readonly Language[], bench: Bench): Promise<Outline> {
  writeTree(bench.scratch, treeOf({ "outline.sc": JOERN_SCRIPT }));
  const argv = ["joern", "--script", "outline.sc", "--param", `folder=${folder}`];
  const result = await bench.run(argv, { cwd: bench.scratch, seconds: SECONDS, outputKB: 262_144 });
  return parseRows(succeeded("Joern", result).stdout, folder, bench);
}

export async function withCodeql(folder: string, languages: readonly Language[], bench: Bench): Promise<Outline> {
  const packs = join(dirname(realpathSync(need("codeql"))), "qlpacks");
  const codeql = async (...args: string[]): Promise<string> =>
    succeeded(
      "CodeQL",
      await bench.run(["codeql", ...args], { cwd: bench.scratch, seconds: SECONDS, outputKB: 262_144 }),
    ).stdout;
  const queries = languages.map((language) => CODEQL[language]);
  for (const query of queries) {
    const manifest = `name: evosage/outline\nversion: 0.0.0\ndependencies:\n  codeql/${query.pack}-all: "*"\n`;
    writeTree(join(bench.scratch, query.pack), treeOf({ "qlpack.yml": manifest, "outline.ql": codeqlQuery(query) }));
  }
  let rows = "";
  for (const { pack } of queries) {
    await codeql(
      "database",
      "create",
      `${pack}-db`,
      `--language=${pack}`,
      "--build-mode=none",
      `--source-root=${folder}`,
    );
    await codeql(
      "query",
      "run",
      `--database=${pack}-db`,
      `--additional-packs=${packs}`,
      "--output=rows.bqrs",
      `${pack}/outline.ql`,
    );
    rows += await codeql("bqrs", "decode", "--format=csv", "--no-titles", "rows.bqrs");
  }
  return parseRows(rows, folder, bench);
}

function parseRows(text: string, folder: string, { files }: Bench): Outline {
  const found: Outline = { definitions: [], calls: [] };
  for (const [, kind, name, path, line, rest] of text.matchAll(/^"?(DEFINITION|CALL)\t(.*)\t(.*)\t(\d+)\t(.*?)"?$/gm)) {
    const place = { name, file: files.show(resolve(folder, path)), line: Number(line) };
    if (kind === "CALL") found.calls.push({ ...place, caller: rest.startsWith("<") ? "" : rest });
    else found.definitions.push({ ...place, lastLine: Number(rest) });
  }
  if (found.definitions.length === 0) throw new Error("It found no function.");
  return found;
}
