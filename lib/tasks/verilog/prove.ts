import { Random } from "../../base/random.js";
import { ProgramError } from "../../sandbox/program.js";
import { describeValues, type Design, modelIn, solve } from "./design.js";
import { bitsOf, type Gates } from "./netlist.js";
import type { Yosys } from "./yosys.js";

/** Up to this many input bits, a decision diagram settles in seconds what a SAT solver cannot, such as a multiplier. */
const MAX_DIAGRAM_INPUTS = 22;

/** Throws a counterexample if the two differ on any of 32 inputs, which are given as a word for each input bit. */
function compare(original: Gates, child: Gates, inputs: readonly number[]): void {
  const [wanted, found] = [original.simulate(inputs), child.simulate(inputs)];
  const differences = wanted.reduce((all, word, i) => all | (word ^ found[i]), 0);
  if (differences === 0) return;
  const at = 31 - Math.clz32(differences);
  const [input, right, wrong] = [inputs, wanted, found].map((words) => words.map((word) => (word >> at) & 1));
  const { netlist } = original;
  throw new ProgramError(
    "invalid",
    `counterexample: for ${describeValues(netlist, "input", input)} it gives ` +
      `${describeValues(netlist, "output", wrong, right)}, but the original gives ${describeValues(netlist, "output", right, wrong)}`,
  );
}

/** Most wrong modules fail on a few random inputs, which is far cheaper than synthesis. */
export function tryInputs(original: Gates, child: Gates): void {
  const random = new Random("verilog");
  const word = (): number => random.int(2 ** 32) | 0;
  const inputs = bitsOf(original.netlist, "input");
  for (const draw of [word, () => word() & word() & word(), () => word() | word() | word()]) {
    for (let round = 0; round < 4; round++) compare(original, child, inputs.map(draw));
  }
}

/** Returns only if Yosys proves that the modules `original` and `child` agree on every input. */
export async function prove(yosys: Yosys, original: Design, child: Design): Promise<void> {
  const { netlist } = original.gates;
  const merging = bitsOf(netlist, "input").length <= MAX_DIAGRAM_INPUTS ? "collapse;muxes;strash" : "strash;ifraig";
  const commands = [
    ...["read_rtlil original.il", "read_rtlil child.il", "miter -equiv -flatten original child both"],
    ...["hierarchy -top both", "simplemap", "opt_clean", `abc -script +${merging};map`],
  ];
  const report = await solve(yosys, commands, "-prove trigger 0", {
    "original.il": original.rtlil,
    "child.il": child.rtlil,
  });
  if (report.includes("no model found: SUCCESS!")) return;
  compare(original.gates, child.gates, modelIn(report, netlist, "in_"));
  throw new ProgramError("invalid", "Yosys could not prove it equal to the original");
}
