// From a module's text to gates.
import { ProgramError } from "../../sandbox/program.js";
import { bitsOf, declarations, estimateGates, Gates, type Netlist, portsOf, readNetlist } from "./netlist.js";
import { screen } from "./screen.js";
import type { Yosys } from "./yosys.js";

const MAX_PORT_BITS = 4096;
const MAX_GATES = 50_000;

/** A module in Yosys's own language, and the same as gates. */
export interface Design {
  readonly rtlil: string;
  readonly gates: Gates;
}

export interface Source {
  readonly entry: string;
  readonly text: string;
  /** Default: the module that holds the others. */
  readonly top?: string;
}

/** Runs commands, and returns the design that they leave. */
async function transform(
  yosys: Yosys,
  commands: readonly string[],
  files: Record<string, string>,
): Promise<[Netlist, string]> {
  const output = await yosys([...commands, "write_json", "write_rtlil"], files);
  const end = output.indexOf("\n}\n") + 3;
  return [readNetlist(output.slice(0, end)), output.slice(end)];
}

/** Runs commands and then the SAT solver, and returns the solver's report. */
export const solve = (
  yosys: Yosys,
  commands: readonly string[],
  question: string,
  files: Record<string, string>,
): Promise<string> => yosys([...commands, `tee -q -o report.txt sat ${question} -show-inputs`], files);

/** Reads a module, and checks it before any optimisation can hide a fault. `original` has the ports that it must keep. */
export async function elaborate(yosys: Yosys, { entry, text, top }: Source, original?: Netlist): Promise<Design> {
  const isSystemVerilog = entry.endsWith(".sv");
  const reading = [
    `read_verilog ${isSystemVerilog ? "-sv " : ""}-mem2reg -noblackbox ${entry}`,
    `hierarchy -check ${top === undefined ? "-auto-top" : `-top \\${top}`}`,
    ...["proc -norom -noopt", "flatten -noscopeinfo"],
  ];
  const [words, rtlil] = await transform(yosys, reading, { [entry]: screen(text, isSystemVerilog) });
  checkOutline(words, original);
  // With a buffer in each assignment, two drivers of a wire stay apart.
  const mapped = await yosys(["read_rtlil in.il", "insbuf", "techmap", "write_json"], { "in.il": rtlil });
  const gates = new Gates(readNetlist(mapped));
  const outputs = portsOf(words, "output").map(([name]) => `\\${name}`);
  const question = `-set-def-inputs -set-any-undef ${outputs.join(",")}`;
  const report = await solve(yosys, ["read_rtlil in.il", "opt_clean"], question, { "in.il": rtlil });
  if (!report.includes("no model found")) {
    const input = describeValues(words, "input", modelIn(report, words));
    const causes = "as after a division by zero, an index out of range, or the use of a variable that has no value";
    throw new ProgramError("invalid", `for ${input} an output is x, ${causes}`);
  }
  return { rtlil, gates };
}

function checkOutline(words: Netlist, original: Netlist | undefined): void {
  const refuse = (fault: string): never => {
    throw new ProgramError("invalid", fault);
  };
  const portBits = Object.values(words.ports).reduce((sum, { bits }) => sum + bits.length, 0);
  if (portBits > MAX_PORT_BITS) refuse(`its ports have ${portBits} bits, and the limit is ${MAX_PORT_BITS}`);
  if (original && declarations(words) !== declarations(original)) {
    refuse(`its ports must stay (${declarations(original)}), but they are (${declarations(words)})`);
  }
  for (const direction of ["input", "output"])
    if (bitsOf(words, direction).length === 0) refuse(`it has no ${direction}`);
  const estimate = estimateGates(words);
  if (estimate > MAX_GATES) refuse(`it has about ${estimate} gates before synthesis, and the limit is ${MAX_GATES}`);
}

/** Yosys's standard synthesis, with ABC's full script in place of its quick one. The module is then called `name`. */
export async function synthesise(yosys: Yosys, { rtlil }: Design, name: string): Promise<Design> {
  const commands = ["read_rtlil in.il", "synth -noabc -nofsm", "abc", "opt_clean -purge", `rename -top ${name}`];
  const [netlist, synthesised] = await transform(yosys, commands, { "in.il": rtlil });
  return { rtlil: synthesised, gates: new Gates(netlist) };
}

/** The input bits in a table that `sat` printed. */
export function modelIn(report: string, netlist: Netlist, prefix = ""): number[] {
  const rows = new Map(Array.from(report.matchAll(/^\s+\\(\S+)\s.*\s([01]+)$/gm), ([, name, bits]) => [name, bits]));
  return portsOf(netlist, "input").flatMap(([name, { bits }]) =>
    bits.map((_, i) => Number(rows.get(prefix + name)?.at(-1 - i) ?? 0)),
  );
}

/** Such as `a = 3, b = 12`. Ports that are the same in `unless` are left out. */
export function describeValues(
  netlist: Netlist,
  direction: string,
  bits: readonly number[],
  unless?: readonly number[],
): string {
  let end = 0;
  const values = portsOf(netlist, direction).flatMap(
    ([
      name,
      {
        signed,
        bits: { length },
      },
    ]) => {
      end += length;
      const [own, other] = [bits, unless].map((all) =>
        all
          ?.slice(end - length, end)
          .reverse()
          .join(""),
      );
      const value = BigInt(`0b${own}`);
      return own === other ? [] : `${name} = ${signed ? BigInt.asIntN(length, value) : value}`;
    },
  );
  return values.join(", ");
}
