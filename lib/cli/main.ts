#!/usr/bin/env node
import { Command } from "commander";
import { Interrupted } from "../base/interrupt.js";
import { manifest } from "../base/package.js";
import { addAgentEval } from "./agent-eval.js";
import { addAgent } from "./agent.js";
import { addDatasets } from "./datasets.js";
import { addDoctor } from "./doctor.js";
import { addExport } from "./export.js";
import { describeFailure } from "./failure.js";
import { addKernel } from "./kernel.js";
import { addLab } from "./lab.js";
import { addMemory } from "./memory.js";
import { addRecords } from "./records.js";
import { addReplay } from "./replay.js";
import { addReport } from "./report.js";
import { addRun } from "./run.js";
import { addSolve } from "./solve.js";
import { addVerify } from "./verify.js";
import { addWorker } from "./worker.js";

const { version, description } = manifest();
const program = new Command("evosage").description(description).version(version);
const runs = [addRun, addWorker, addExport, addReport, addReplay];
const agents = [addAgent, addAgentEval, addMemory];
const problems = [addSolve, addVerify, addRecords, addDatasets];
for (const add of [...runs, ...problems, ...agents, addLab, addKernel, addDoctor]) add(program);

// Names are taken in any letter case.
for (const option of program.commands.flatMap(({ options }) => options).filter(({ argChoices }) => argChoices)) {
  const check = option.parseArg!;
  option.argParser((name, previous) => check(name.toLowerCase(), previous));
}

// A reader such as `head` may close the pipe early, which is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

program.parseAsync().catch((error: unknown) => {
  console.error(`evosage: ${describeFailure(error)}`);
  process.exitCode = error instanceof Interrupted ? 130 : 1;
});
