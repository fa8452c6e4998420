import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { parseOptions } from "../../base/options.js";
import { readTextFile } from "../../base/text-file.js";
import { defineTask } from "../../evolution/define-task.js";
import { type Task, TaskFault } from "../../evolution/task/task.js";
import { ProgramError } from "../../sandbox/program.js";
import { type Design, elaborate, synthesise } from "./design.js";
import { prove, tryInputs } from "./prove.js";
import { screen, topModules } from "./screen.js";
import { MEMORY_MB, withYosys, type Yosys } from "./yosys.js";

export interface VerilogOptions {
  /** A file with a combinational module, and any that it instantiates. It is SystemVerilog if it ends in `.sv`. */
  readonly file: string;
  /** The module to keep equal. Default: the one that holds the others. */
  readonly top?: string;
  /** What to lower after synthesis: the number of gates (default), or the most gates on a path. */
  readonly score?: "cells" | "depth";
  /** The time for one synthesis and its proof. Default 60. */
  readonly seconds?: number;
}

const schema = z.strictObject({
  file: z.string().min(1),
  top: z
    .string()
    .regex(/^[A-Za-z_][\w$]*$/, "expected the name of a module")
    .optional(),
  score: z.enum(["cells", "depth"]).default("cells"),
  seconds: z.number().positive().max(86_400).default(60),
});

const AIMS = { cells: "the number of gates", depth: "the most gates on a path from an input to an output" };

/** The task of rewriting a combinational Verilog module. Yosys proves each child equal to it, and counts the child's gates. */
export function verilog(options: VerilogOptions): Task {
  const { file, top, score, seconds } = parseOptions(schema, options, "tasks.verilog");
  const text = readTextFile(file, 1);
  const entry = /\.sv$/i.test(file) ? "main.sv" : "main.v";
  const blame = (error: unknown): never => {
    throw error instanceof ProgramError ? new TaskFault(`${file}: ${error.message}.`) : error;
  };
  try {
    const tops = topModules(screen(text, entry === "main.sv"));
    if (top === undefined && tops.length > 1)
      throw new TaskFault(`${file} has several top modules: ${tops.join(", ")}. Name one with the option top.`);
  } catch (error) {
    blame(error);
  }

  let known: { name: string; design: Design } | undefined;
  async function readOriginal(yosys: Yosys): Promise<NonNullable<typeof known>> {
    const read = await elaborate(yosys, { entry, text, top });
    return { name: read.gates.netlist.name, design: await synthesise(yosys, read, "original") };
  }

  return defineTask({
    name: "verilog",
    goal:
      `Rewrite this combinational ${entry === "main.sv" ? "SystemVerilog" : "Verilog-2005"} so that it computes the same ` +
      `outputs with less logic. Yosys synthesises it to two-input gates and multiplexers, and the score is minus ${AIMS[score]}. ` +
      "Synthesis already tidies local logic, so look for a better structure: shared or narrower arithmetic, or another " +
      "algorithm. A rewrite counts only if it is proved equal to the original on every input; otherwise you get a " +
      "counterexample. Keep the top module's name and ports. Use no x or z values, latches, loops of wires, initial " +
      "blocks, attributes, macros or system tasks.",
    language: "verilog",
    entry,
    initial: text,
    async evaluate(program, { signal }) {
      const { name, design: original } = (known ??= await withYosys(seconds, signal, readOriginal).catch(blame));
      const { gates } = await withYosys(seconds, signal, async (yosys) => {
        const read = await elaborate(yosys, { entry, text: program.code, top: name }, original.gates.netlist);
        tryInputs(original.gates, read.gates);
        const child = await synthesise(yosys, read, "child");
        await prove(yosys, original, child);
        return child;
      });
      const metrics = { cells: gates.size, depth: gates.depth };
      const feedback =
        `Proved equal. It has ${gates.size} cells in ${gates.depth} levels, ` +
        `and the original has ${original.gates.size} in ${original.gates.depth}.`;
      return { score: -metrics[score], metrics, feedback };
    },
    options: { module: sha256(text), top, score },
    limits: { seconds, memoryMB: MEMORY_MB },
    recheck: "reopen",
  });
}
