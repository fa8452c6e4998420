import { join } from "node:path";
import { OUTPUT } from "../../tasks/folder/checkpoint-files.js";
import { folder, SQUARE } from "../../tasks/folder/support.js";
import type { SetUp } from "../examples.test.js";
import { assertChildren } from "../replies.js";

export default (cwd: string): SetUp => {
  folder({ ...SQUARE, "config.yaml": "llm:\n  primary_model: gpt-4.1\n" }, join(cwd, "my-task"));
  folder(OUTPUT, join(cwd, "my-task/openevolve_output"));
  return { env: { MY_API_KEY: "scripted" }, check: () => assertChildren(cwd, "mutator", "runs/mine", "runs/theirs") };
};
