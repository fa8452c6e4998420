import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { parseOptions } from "../../base/options.js";
import { packageFile } from "../../base/package.js";
import { defineTask } from "../../evolution/define-task.js";
import type { Task } from "../../evolution/task/task.js";
import { type SearchOptions, searchOptions } from "../gallery/search.js";
import { judge, programText } from "../gallery/sources.js";
import { checkCircuit, depthOf } from "./check.js";
import { readTable, type TableOption, tableOption } from "./table.js";

export interface CircuitOptions extends SearchOptions {
  /** A truth table in the IWLS format: a file's path, or its lines. */
  readonly table: TableOption;
}

const schema = z.strictObject({ table: tableOption, ...searchOptions });

const BLOCKS = ["aig", "starts", "rewire", "diagram", "network", "resubstitute", "simulation"];
const START = "start.json";
const DEFAULT_STEPS = 500;

const source = (name: string): string => packageFile(`lib/tasks/circuit/programs/${name}.ts`);

/** The task of finding the And-inverter graph with the fewest gates for a truth table. The default is 500 steps. */
export function circuit(options: CircuitOptions): Task {
  const given = parseOptions(schema, options, "tasks.circuit");
  const { seconds, steps = seconds ? undefined : DEFAULT_STEPS, carry, initial = source("main") } = given;
  const table = readTable(given.table);
  return defineTask({
    name: "circuit",
    goal:
      `Find an And-inverter graph with few AND gates for a truth table of ${table.inputs} inputs and ` +
      `${table.lines.length} outputs. It is checked on every row, and the score is minus its gates; inverters are free. ` +
      `The program exports search(table, start, budget), where start is ${carry ? "the best circuit so far, or " : ""}null. ` +
      "Improve the strategy: which first circuits to build (starts.ts, or your own with the Builder of aig.ts), and how " +
      "long and how hot to rewire each (rewire.ts). The search should return when budget.progress reaches 1.",
    initial: { "main.ts": initial, ...Object.fromEntries(BLOCKS.map((name) => [`${name}.ts`, source(name)])) },
    async evaluate(program) {
      const start = program.files[START] ?? "null";
      const seed = parseInt(sha256(program.code + start).slice(0, 8), 16) | 0;
      const result = await program.call("search", table, JSON.parse(start), { steps, seconds, seed });
      const found = judge(() => checkCircuit(table, result));
      const metrics = { gates: found.gates.length, depth: depthOf(found) };
      const feedback = `${metrics.gates} gates in ${metrics.depth} levels, right on all ${2 ** table.inputs} rows.`;
      return { score: -metrics.gates, metrics, feedback, artifact: found };
    },
    carry: carry ? START : undefined,
    harness: programText("budget"),
    options: { table: sha256(table.lines.join()), steps, seconds, carry, initial: given.initial },
    noisy: seconds !== undefined,
    limits: { seconds: 30 + (seconds ? 2 * seconds : steps! / 25), memoryMB: 1024, outputKB: 1024 },
    recheck: "reopen",
  });
}
