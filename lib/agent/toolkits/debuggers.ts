import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { pythonFor } from "../permissions/python.js";
import { prepare, SANITIZERS, shorten, type Target, targetShape } from "./native.js";
import type { Session } from "./session.js";
import { type Bench, defineToolkit, need } from "./toolkit.js";

const sessionShape = {
  commands: z
    .array(z.string().regex(/^[^\n]+$/, "Give one line for each command"))
    .min(1)
    .max(200)
    .optional(),
  args: z.array(z.string()).default([]),
  stdin: z.string().default(""),
  stdinFile: z.string().min(1).optional().describe("In place of stdin"),
  seconds: z.number().positive().max(600).default(30).describe("Then the program is interrupted"),
};
type Given = z.output<z.ZodObject<typeof sessionShape>>;

/** The program's standard input is a file, since the debugger's own carries the commands. */
function saveInput({ stdin, stdinFile }: Given, { files, scratch }: Bench): string {
  writeFileSync(join(scratch, "input"), stdinFile ? files.read(stdinFile) : stdin);
  return join(scratch, "input");
}

function goingOn({ commands }: Given, { session }: Bench, needed: string): Session {
  if (!session || !commands)
    throw new Error(`Give ${needed}${session ? ", or commands to go on" : " to start a session"}.`);
  return session;
}

async function talk(session: Session, script: (mark: string) => string[], { seconds }: Given, bench: Bench) {
  return shorten(await session.send(script, seconds, bench.signal), { ...bench, scratch: session.scratch });
}

const GDB_SETTINGS = ["auto-load off", "prompt", "confirm off", "pagination off", "width 0", "editing off"];
/** A sanitizer's finding stops the program. The leak check cannot run under a debugger. */
const STOPPING = { ASAN_OPTIONS: "abort_on_error=1:detect_leaks=0:print_legend=0", UBSAN_OPTIONS: "abort_on_error=1" };

export const gdb = defineToolkit({
  name: "gdb",
  parameters: z.strictObject({
    ...targetShape,
    ...sessionShape,
    sanitize: z.boolean().default(true).describe("Compile with the fuzzer's sanitizers"),
  }),
  async run(given, bench) {
    need("gdb");
    const starts = given.sources ?? given.program ?? given.build;
    const session = starts ? await startGdb(given, bench) : goingOn(given, bench, "either program or sources");
    const lines = (given.commands ?? ["run", "backtrace full 20"]).flatMap((command) => [
      `echo (gdb) ${command.replaceAll("\\", "\\\\")}\\n`,
      command,
    ]);
    const transcript = await talk(session, (mark) => [...lines, `echo ${mark}\\n`], given, bench);
    return transcript.replace(/^Shadow bytes around.*\n(^( {2}|=>)0x.*\n)*| \(BuildId: \w+\)/gm, "");
  },
});

async function startGdb(given: Given & Target & { readonly sanitize: boolean }, bench: Bench): Promise<Session> {
  const input = saveInput(given, bench);
  const wrapper = join(bench.scratch, "wrapper");
  writeFileSync(wrapper, '#!/bin/sh\nexec "$@" <"$EVOSAGE_INPUT"\n', { mode: 0o755 });
  // A null pointer is plainer as the signal that it causes.
  const { program } = await prepare(given, bench, [
    "-O0",
    ...(given.sanitize ? [...SANITIZERS, "-fno-sanitize=null"] : []),
  ]);
  const settings = [...GDB_SETTINGS, 'exec-wrapper "$EVOSAGE_WRAPPER"'].flatMap((setting) => [
    "-iex",
    `set ${setting}`,
  ]);
  const env = { ...STOPPING, EVOSAGE_INPUT: input, EVOSAGE_WRAPPER: wrapper, SHELL: "/bin/sh" };
  return bench.open(["gdb", "-nx", "-q", ...settings, "--args", program, ...given.args], { env });
}

/** Takes standard input for pdb's commands, gives the program its own, and stops where an exception is raised. */
const PDB_DRIVER = String.raw`
import sys
sys.path.pop(0)
import os, pdb, traceback

class Debugger(pdb.Pdb):
    def precmd(self, line: str) -> str:
        if not line.startswith("mark_ "):
            print("(Pdb)", line)
        return super().precmd(line)

    def do_mark_(self, mark: str) -> None:
        print(mark)

commands = open(os.dup(0))
os.dup2(os.open(sys.argv[1], os.O_RDONLY), 0)
debugger = Debugger(stdin=commands, stdout=sys.stdout, readrc=False)
debugger.prompt = ""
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
  parameters: z.strictObject({ script: z.string().min(1).optional(), ...sessionShape }),
  async run(given, bench) {
    const { script, commands = ["continue", "where", "pp {k: v for k, v in locals().items() if k[:2] != '__'}"] } =
      given;
    const session = script ? await startPdb(script, given, bench) : goingOn(given, bench, "a script");
    return talk(session, (mark) => [...commands, `mark_ ${mark}`], given, bench);
  },
});

function startPdb(script: string, given: Given, bench: Bench): Promise<Session> {
  bench.files.read(script);
  const { executable } = pythonFor(bench.access);
  const argv = [saveInput(given, bench), bench.files.resolve(script), ...given.args];
  return bench.open([executable, "-u", "-c", PDB_DRIVER, ...argv]);
}
