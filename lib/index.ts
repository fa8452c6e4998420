// The public surface. Each export is a promise to users, so add one only when they need it.
import { folderTasks } from "./surface/folders.js";
import { galleryTasks } from "./surface/gallery.js";
import { cfr } from "./tasks/cfr.js";
import { kernel } from "./tasks/kernel/kernel.js";
import { psroTask } from "./tasks/psro.js";

export { compare } from "./evolution/compare.js";
export { evolve, openRun } from "./evolution/evolve.js";
export { rank } from "./evolution/rank.js";
export { defineTask } from "./evolution/task.js";
export { recordModel } from "./models/recording.js";
export { replayModel } from "./models/replay.js";
export { live } from "./notebook/live.js";
export { show } from "./notebook/show.js";
export { workbench } from "./notebook/workbench/workbench.js";
export { metaSolvers } from "./solver/psro/meta-solvers.js";
export { rules } from "./solver/rules.js";
export { psro } from "./tasks/psro-solve.js";
export { replay } from "./tasks/restore.js";
export { solve } from "./tasks/solve.js";
export { createSolver } from "./tasks/stepper.js";
export { saveTable, toDanfo } from "./views/export.js";
export { plot } from "./views/plot.js";
export { report } from "./views/report.js";

/** The built-in problems. */
export const tasks = { cfr, psro: psroTask, kernel, ...galleryTasks, ...folderTasks };

export * from "./surface/programs.js";
export * from "./surface/folders.js";
export * from "./surface/gallery.js";
export * from "./surface/memory.js";
export * from "./surface/agent.js";
export * from "./surface/tools.js";
export * from "./surface/cluster.js";
export * from "./surface/fusion.js";

export type { Candidate, Outcome } from "./evolution/candidate.js";
export type { Comparison } from "./evolution/comparison.js";
export type { Ranking } from "./evolution/rank.js";
export type { RunReader } from "./evolution/reader.js";
export type { Replay } from "./evolution/replay.js";
export type { Run } from "./evolution/run.js";
export type { EvolveOptions } from "./evolution/settings.js";
export type { Selection } from "./evolution/selection.js";
export type { Simplification } from "./evolution/simplify/simplify.js";
export type { Evaluation, Task, TaskDefinition } from "./evolution/task.js";
export type { Question } from "./models/manual.js";
export { type Model, ModelError, type ModelReply, type ModelRequest } from "./models/model.js";
export type { ModelOption } from "./models/resolve.js";
export type { Program } from "./sandbox/program.js";
export type { MetaGame, MetaSolver, MetaSolverSetup } from "./solver/psro/meta-solver.js";
export type { GameDefinition, GameNode } from "./solver/game.js";
export type { InfoSet, Rule, RuleSetup } from "./solver/rule.js";
export type { PsroSolution } from "./tasks/psro-solve.js";
export type { Solution } from "./tasks/solution.js";
export type { Solver } from "./tasks/stepper.js";
export * from "./surface/harness.js";
