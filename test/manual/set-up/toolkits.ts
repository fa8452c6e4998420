import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { SetUp } from "../examples.test.js";

export default function setUp(cwd: string): SetUp {
  mkdirSync(join(cwd, "my-parser"));
  return {};
}
