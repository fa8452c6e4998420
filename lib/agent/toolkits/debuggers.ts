import { z } from "zod";
import type { CommandResult } from "../../sandbox/process/command.js";
import { pythonFor } from "../permissions/python.js";
import { build, buildShape, shorten } from "./native.js";
import { type Bench, defineToolkit, need } from "./toolkit.js";

const commands = z
  .array(z.string().regex(/^[^\n]+$/, "Give one line for each command"))
  .min(1)
  .max(200);
const session = {
  args: z.array(z.string()).default([]),
  stdin: z.string().default(""),
  seconds: z.number().positive().max(600).default(30),
};

const MERGED = ["/bin/sh", "-c", 'exec "$@" 2>&1', "debug"];

function transcript({ stdout, stderr, status, reason }: CommandResult, bench: Bench): string {
  return shorten(stdout + stderr, bench) + (status === "ok" || status === "error" ? "" : `\n[${reason}]`);
}

export const gdb = defineToolkit({
  name: "gdb",
  parameters: z
    .strictObject({
      program: z.string().optional().describe("An executable, in place of sources"),
      sources: buildShape.sources.optional(),
      flags: buildShape.flags,
      commands: commands.default(["run", "backtrace full 20"]),
      ...session,
    })
    .refine(({ program, sources }) => !program !== !sources, "Give either program or sources"),
  async run({ program, sources, flags, commands, args, stdin, seconds }, bench) {
    need("gdb");
    const path = sources ? await build({ sources, flags }, bench, ["-O0", "-gdwarf-4"]) : bench.files.resolve(program!);
    const script = commands.flatMap((command) => [
      "-ex",
      `echo (gdb) ${command.replaceAll("\\", "\\\\")}\\n`,
      "-ex",
      command,
    ]);
    const argv = ["gdb", "-nx", "-batch", "-iex", "set auto-load off", ...script, "--args", path, ...args];
    return transcript(await bench.run(argv, { input: stdin, seconds, before: MERGED }), bench);
  },
});

/** Gives pdb its commands apart from standard input, which stays the program's, and stops where an exception is raised. */
const PDB_DRIVER = String.raw`
import sys
sys.path.pop(0)
import io, json, os, pdb, traceback

class Debugger(pdb.Pdb):
    def precmd(self, line: str) -> str:
        print("quit" if line == "EOF" else line)
        return super().precmd(line)

debugger = Debugger(stdin=io.StringIO("\n".join(json.loads(sys.argv[1]))), stdout=sys.stdout, nosigint=True, readrc=False)
sys.argv = sys.argv[2:]
script = sys.argv[0]
sys.path[:0] = [os.path.dirname(script), os.getcwd()]
with open(script, "rb") as file:
    code = compile(file.read(), script, "exec")
module = sys.modules["__main__"] = type(sys)("__main__")
module.__file__ = script
try:
    debugger.run(code, vars(module))
except SystemExit as ending:
    print("The program exited with", ending.code)
except BaseException as error:
    trace = error.__traceback__
    while trace.tb_next and trace.tb_frame.f_code is not code:
        trace = trace.tb_next
    traceback.print_exception(type(error), error, trace)
    debugger.reset()
    debugger.interaction(None, trace)`;

export const pdb = defineToolkit({
  name: "pdb",
  parameters: z.strictObject({
    script: z.string().min(1),
    commands: commands.default(["continue", "where", "pp {k: v for k, v in locals().items() if k[:2] != '__'}"]),
    ...session,
  }),
  async run({ script, commands, args, stdin, seconds }, bench) {
    bench.files.read(script);
    const { executable } = pythonFor(bench.access);
    const argv = [executable, "-u", "-c", PDB_DRIVER, JSON.stringify(commands), bench.files.resolve(script), ...args];
    return transcript(await bench.run(argv, { input: stdin, seconds, before: MERGED }), bench);
  },
});
