import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "../../support/scratch.js";

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.org", ...args], {
    cwd,
    encoding: "utf8",
  });

export function write(dir, files) {
  for (const [path, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

export function repository(files) {
  const dir = scratch();
  write(dir, files);
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "Start"],
  ])
    git(dir, ...args);
  return dir;
}

/** A project in the shell, whose benchmark counts its steps, so that no test depends on a clock. */
export const SUMS = {
  "src/sum.sh": 'sum() {\n  total=0\n  for i in $(seq "$1"); do total=$((total + i)); steps=$((steps + 1)); done\n}\n',
  "tests/check.sh": [
    ". src/sum.sh",
    'check() { sum "$1"; if [ "$total" = "$2" ]; then echo "ok sum to $1"; else echo "not ok sum to $1"; bad=1; fi; }',
    "check 1 1; check 4 10; exit ${bad:-0}\n",
  ].join("\n"),
  "speed.sh": '. src/sum.sh\nsteps=1\nsum 19\necho "$total"\necho "steps: $steps"\n',
  ".gitignore": "*.log\n",
};
export const SUM_OPTIONS = {
  edit: "src",
  test: "sh tests/check.sh",
  benchmark: "sh speed.sh",
  minimize: "steps",
  pairs: 4,
};
export const FORMULA = "sum() {\n  total=$(($1 * ($1 + 1) / 2))\n}\n";
