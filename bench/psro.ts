// The SHOR-PSRO comparison: six meta-solvers on eleven games for 100 epochs, and SHOR's ablation. Each finished cell is
// saved to datasets/psro.json at once, and cells that are there are not run again.
//   npm run bench -- psro [--games kuhn2,leduc2] [--solvers shor,rm] [--out file]
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findGame } from "../dist/solver/catalogue.js";
import { loadGame } from "../dist/solver/load.js";
import { assessRecord, psroJob } from "../dist/solver/psro/job.js";
import { type PsroRecord, runPsro } from "../dist/solver/psro/loop.js";
import { findMetaSolver } from "../dist/solver/psro/meta-solvers.js";
import { cpuSeconds } from "./support/measure.js";

const EPOCHS = 100;
const GAMES = [
  ...[2, 3, 4].map((players) => `kuhn_poker(players=${players})`),
  ...[2, 3].map((players) => `leduc_poker(players=${players})`),
  ...[3, 4, 5].map((cards) => `goofspiel(imp_info=True,num_cards=${cards},points_order=descending)`),
  ...[4, 5, 6].map((sides) => `liars_dice(dice_sides=${sides})`),
].map((text) => findGame(text));
const SOLVERS = ["uniform", "shor", "nash", "alpharank", "rm", "prd"];
const ABLATIONS = {
  "no softmax": { blend: 0 },
  "no momentum": { momentum: 0 },
  "no diversity": { diversity: 0 },
  "no annealing": { annealEpochs: 0 },
};
/** The paper's training games. */
const ABLATED = ["kuhn3", "leduc2", "goofspiel4", "dice5"];

interface Cell {
  readonly game: string;
  readonly solver: string;
  readonly status: "run" | "refused";
  readonly [field: string]: unknown;
}

const { values } = parseArgs({
  options: {
    games: { type: "string" },
    solvers: { type: "string" },
    out: { type: "string", default: fileURLToPath(new URL("../datasets/psro.json", import.meta.url)) },
  },
});
const chosen = pick(values.solvers, [...SOLVERS, ...Object.keys(ABLATIONS)]);
const readCells = (): Cell[] => (existsSync(values.out) ? JSON.parse(readFileSync(values.out, "utf8")).cells : []);
const rounded = (value: number, digits = 4): number => Number(value.toPrecision(digits));

function save(cell: Cell): void {
  // Read afresh, so that several processes can share the work.
  const cells = readCells();
  const at = cells.findIndex(({ game, solver }) => game === cell.game && solver === cell.solver);
  cells[at < 0 ? cells.length : at] = cell;
  const head = {
    version: 1,
    command: "npm run bench -- psro",
    machine: `${cpus()[0].model}, Node ${process.versions.node}; seconds are CPU time`,
    epochs: EPOCHS,
    games: Object.fromEntries(GAMES.map(({ label, name }) => [label, name])),
  };
  const lines = cells.map((each) => `  ${JSON.stringify(each)}`).join(",\n");
  const draft = `${values.out}.${process.pid}.tmp`;
  writeFileSync(draft, `${JSON.stringify(head, null, 1).slice(0, -2)},\n "cells": [\n${lines}\n ]\n}\n`);
  renameSync(draft, values.out);
  console.log(JSON.stringify({ ...cell, curve: undefined }));
}

async function measure(name: string, solver: string, parameters: Record<string, number>): Promise<object> {
  const game = await loadGame(name);
  const builtIn = findMetaSolver(solver);
  const refusal = builtIn.refusal?.(game.players);
  if (refusal) return { status: "refused", reason: refusal };
  const module = await builtIn.load();
  const job = await psroJob(game, EPOCHS, parameters);
  let record!: PsroRecord;
  const seconds = rounded(
    cpuSeconds(() => (record = runPsro(module, job))),
    3,
  );
  const curve = assessRecord(game.form, job.stops, record).curve.map((point) => ({
    iteration: point.iteration,
    exploitability: rounded(point.exploitability),
    training: rounded(point.training),
  }));
  return { status: "run", seconds, cost: record.cost, exploitability: curve.at(-1)!.exploitability, curve };
}

function pick(option: string | undefined, known: readonly string[]): readonly string[] {
  const unknown = option?.split(",").find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`Unknown name ${unknown}. The names are ${known.join(", ")}.`);
  return option?.split(",") ?? known;
}

for (const solver of chosen) {
  const parameters = ABLATIONS[solver as keyof typeof ABLATIONS];
  for (const game of pick(
    values.games,
    GAMES.map(({ label }) => label),
  )) {
    if (parameters && !ABLATED.includes(game)) continue;
    if (readCells().some((cell) => cell.game === game && cell.solver === solver)) continue;
    const { name } = GAMES.find(({ label }) => label === game)!;
    save({ game, solver, ...(await measure(name, parameters ? "shor" : solver, parameters ?? {})) } as Cell);
  }
}
const total = readCells().reduce((sum, cell) => sum + Number(cell.seconds ?? 0), 0);
console.log(`The saved cells took ${Math.round(total / 60)} CPU minutes.`);
