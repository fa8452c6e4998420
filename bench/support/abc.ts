// ABC, as Debian's `yosys` package brings it.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Two of ABC's standard scripts. `&deepsyn` calls the second by name, and Debian's build does not define it. */
const ALIASES = `\
alias resyn2 "balance; rewrite; refactor; balance; rewrite; rewrite -z; balance; refactor -z; rewrite -z; balance"
alias compress2rs "balance -l; resub -K 6 -l; rewrite -l; resub -K 6 -N 2 -l; refactor -l; resub -K 8 -l; balance -l; \
resub -K 8 -N 2 -l; rewrite -l; resub -K 10 -l; rewrite -z -l; resub -K 10 -N 2 -l; balance -l; resub -K 12 -l; \
refactor -z -l; resub -K 12 -N 2 -l; rewrite -z -l; balance -l"
`;

/** Runs commands in a new folder that holds copies of `files`, under the given names. */
function abc(commands: string, files: Record<string, string>): string {
  const cwd = mkdtempSync(join(tmpdir(), "evosage-abc-"));
  try {
    writeFileSync(join(cwd, "abc.rc"), ALIASES);
    for (const [name, path] of Object.entries(files)) copyFileSync(path, join(cwd, name));
    const { stdout, error } = spawnSync("yosys-abc", ["-c", commands], { cwd, encoding: "utf8" });
    if (error) throw new Error(`yosys-abc does not run (${error.message}). On Debian: apt install yosys`);
    return stdout;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function gatesIn(output: string): number {
  const found = /and =\s*(\d+)/.exec(output);
  if (!found) throw new Error(`ABC gave no count of gates:\n${output}`);
  return Number(found[1]);
}

/** The gates that `&deepsyn` leaves after some seconds, which ABC counts in its thread's CPU time. */
export function deepsyn(table: string, seconds: number): number {
  const start = "read_truth -xf t.truth; collapse; sop; strash; resyn2; resyn2; dc2";
  return gatesIn(abc(`${start}; &get; &deepsyn -T ${seconds}; &ps`, { "t.truth": table }));
}

/** ABC's count of the gates in an AIGER file, and whether its `cec` finds the circuit equal to the table. */
export function inspect(table: string, aiger: string): { gates: number; equal: boolean } {
  const output = abc("read c.aig; print_stats; read_truth -xf t.truth; strash; cec -n c.aig", {
    "t.truth": table,
    "c.aig": aiger,
  });
  return { gates: gatesIn(output), equal: output.includes("Networks are equivalent") };
}
