import type { Command } from "commander";
import { plot, type Replay, replay } from "../index.js";
import { count, shorten } from "../views/shared/text.js";
import { wholeNumber } from "./arguments.js";
import { addRepositoryFlags, type RepositoryFlags, repositoryTask } from "./repository.js";
import { collectOption, loadTask, logToStandardError, type TaskOptions } from "./task.js";

interface Flags extends RepositoryFlags {
  readonly task?: string;
  readonly option?: TaskOptions;
  readonly best?: boolean;
  readonly finalTest?: boolean;
  readonly workers?: number;
  readonly json?: boolean;
}

export function addReplay(program: Command): void {
  const command = program
    .command("replay")
    .description("check a run's programs and scores again, with no model; status 1 if any differs")
    .argument("<dir>", "the run's folder or history file, which is left unchanged")
    .option("--task <task>", "the task's module, folder or repository (default: the built-in task that the run names)")
    .option("--option <key=value>", "an option of that task, as for run; may be repeated", collectOption)
    .option("--best", "evaluate only the best program and its lineage")
    .option("--final-test", "also repeat the recorded looks at the final test")
    .option("--workers <n>", "sandbox processes (default: one per core, up to 8)", wholeNumber(1))
    .option("--json", "print one JSON object")
    .action(async (dir: string, flags: Flags) => {
      const { task, option = {}, best, finalTest, workers, json } = flags;
      if (flags.option && task === undefined) throw new Error("--option goes with --task.");
      if (json) logToStandardError();
      const given =
        task === undefined ? undefined : (repositoryTask(task, flags, option) ?? (await loadTask(task, option)));
      const result = await replay(dir, { task: given, check: best ? "best" : "all", finalTest, workers });
      process.stdout.write(`${json ? JSON.stringify(result) : describe(result)}\n`);
      if (!result.ok) process.exitCode = 1;
    });
  addRepositoryFlags(command);
}

function describe({ ok, checked, best, differences, unconfirmed }: Replay): string {
  // Scores are shown in full, as they may differ in a late digit.
  const list = (findings: Replay["differences"]): string =>
    String(plot.table(findings.map((each) => ({ ...each, recorded: `${each.recorded}`, now: `${each.now}` }))));
  const parts = [
    `Checked ${count(checked.candidates, "candidate")}: ${count(checked.programs, "program")} evaluated, ` +
      `${checked.replies} derived from replies, ${count(checked.actions, "human action")} followed.\n` +
      `The best, ${shorten(best.id, 40)}, is recorded at ${best.recorded} and now ` +
      (best.now === null ? "has no score." : `scores ${best.now}.`),
    unconfirmed.length > 0 &&
      `${count(unconfirmed.length, "score")} not confirmed, because of a time or memory limit, luck or the machine's speed:\n${list(unconfirmed)}`,
    differences.length > 0 && `${count(differences.length, "difference")}:\n${list(differences)}`,
    ok && (unconfirmed.length > 0 ? "No other differences." : "No differences."),
  ];
  return parts.filter(Boolean).join("\n\n");
}
