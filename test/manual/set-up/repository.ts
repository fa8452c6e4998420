import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRecording } from "../../../lib/models/recording.js";
import type { SetUp } from "../examples.test.js";

export default (cwd: string): SetUp => {
  const project = join(cwd, "notesearch");
  cpSync("datasets/notesearch", project, { recursive: true });
  const benchmark = join(project, "benchmark.py");
  writeFileSync(
    benchmark,
    readFileSync(benchmark, "utf8").replace("range(400)", "range(20)").replace("_ in range(20)", "_ in range(10)"),
  );
  execFileSync("git", ["init", "-q"], { cwd: project });
  return {
    script: [readRecording("datasets/notesearch-replies.jsonl").takes[0].reply!.message.text],
    check: () => execFileSync("git", ["apply", "../faster.patch"], { cwd: project }),
  };
};
