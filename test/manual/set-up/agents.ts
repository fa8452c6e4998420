import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SetUp } from "../examples.test.js";

const FIRST_CALLS = {
  "Make the tests pass.": { name: "write_file", input: { path: "mended.txt", text: "mended\n" } },
  "Tidy up the logs.": { name: "shell", input: { command: "rm *.log" } },
  "Which rule is less exploitable?": { name: "measure", input: { rule: "dcfr" } },
};

export default function setUp(cwd: string): SetUp {
  mkdirSync(join(cwd, "project"));
  writeFileSync(join(cwd, "project/build.log"), "built\n");
  return {
    script({ text, body }) {
      const call = Object.entries(FIRST_CALLS).find(([task]) => text.includes(task))?.[1];
      return call && body.messages.length === 1 ? { toolCalls: [call] } : "Done.";
    },
    check() {
      assert.ok(existsSync(join(cwd, "project/mended.txt")), "the command's agent wrote nothing");
      assert.ok(existsSync(join(cwd, "project/build.log")), "a refused call ran");
    },
  };
}
