// Runs each page as its reader would, in an empty folder: its files are saved, its cells run in order, and then its
// commands. Every provider is a scripted server on loopback, which proves the plumbing and never a model's quality.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { workFolder } from "../../lib/notebook/execute.js";
import { providersAt, type Script, startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { blocksOf, commandsOf, manual, programOf } from "./pages.js";

/** What a page takes for granted, from the module of its name in set-up/: a reader's files, a server, replies. */
export interface SetUp {
  script?: Script;
  env?: Record<string, string>;
  /** Addresses in the page's text, and those of this test's servers that stand for them. */
  addresses?: Record<string, string>;
  /** Checks what the examples left behind. */
  check?(): unknown;
  close?(): unknown;
}

/** These wait to be stopped or use the network, so only their flags are checked. */
const NOT_RUN = /^npx evosage (lab|worker|datasets .*--fetch)/;
const KEYS = { OPENAI_API_KEY: "scripted", ANTHROPIC_API_KEY: "scripted", GEMINI_API_KEY: "scripted" };

const pages = ["README.md", ...manual].filter((page) => programOf(page) || commandsOf(page).length > 0);
const main = resolve("dist/cli/main.js");

async function execute(command: string, args: string[], options: object): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 1 << 28, ...options }).catch((error) =>
    assert.fail(`${args.at(-1)}\n${error.stdout.slice(-2000)}${error.stderr.slice(-4000)}`),
  );
  return String(stdout);
}

function save(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

describe("the manual's examples", () => {
  it("agree with the library's types", async () => {
    const cwd = workFolder(scratch());
    const files = pages.flatMap((page) => {
      const folder = join(cwd, basename(page, ".md"));
      for (const { title, code } of blocksOf(page)) if (title) save(join(folder, title), code);
      save(join(folder, "cells.mts"), programOf(page));
      return join(folder, "cells.mts");
    });
    // The kernel is not strict either.
    const flags = "--noEmit --strict false --skipLibCheck --module nodenext --target es2023 --types node".split(" ");
    await execute(process.execPath, [resolve("node_modules/typescript/bin/tsc"), ...flags, ...files], { cwd });
  });

  for (const page of pages) {
    it(`run in ${page}`, async function () {
      const cwd = workFolder(scratch());
      const module = resolve(`test/manual/set-up/${basename(page, ".md")}.ts`);
      const setUp: SetUp = existsSync(module) ? await (await import(module)).default(cwd, this) : {};
      const server = await startModelServer(setUp.script ?? ["Done."]);
      const addresses = Object.entries({ "http://localhost:8080/v1": server.url, ...setUp.addresses });
      const local = (text: string) => addresses.reduce((text, [from, to]) => text.replaceAll(from, to), text);
      const homes = { XDG_CACHE_HOME: scratch(), XDG_STATE_HOME: scratch(), XDG_DATA_HOME: scratch() };
      const env = { ...process.env, ...KEYS, ...homes, ...providersAt(server), ...setUp.env };
      try {
        for (const { title, code } of blocksOf(page)) if (title) save(join(cwd, title), local(code));
        const program = local(programOf(page));
        save(join(cwd, "cells.mts"), program);
        save(join(cwd, "cells.mjs"), transformSync(program, { loader: "ts", format: "esm", target: "es2022" }).code);
        // A loader of TypeScript triples the time of a start, so only a page that imports its own files gets one.
        const start = /(from |import\()"\./.test(program) ? ["--import=tsx", "cells.mts"] : ["cells.mjs"];
        if (program) await execute(process.execPath, start, { cwd, env });
        for (const line of commandsOf(page)) {
          const run = (words: string) =>
            execute("sh", ["-c", `"$0" "$1" ${words}`, process.execPath, main, line], { cwd, env });
          if (NOT_RUN.test(line)) {
            const help = await run(`${line.split(" ")[2]} --help`);
            for (const flag of line.match(/ --[\w-]+/g) ?? []) assert.ok(help.includes(flag), `${line}:${flag}`);
          } else await run(local(line).replace("npx evosage ", ""));
        }
        await setUp.check?.();
      } finally {
        await server.close();
        await setUp.close?.();
      }
    });
  }
});
