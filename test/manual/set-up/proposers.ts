import type { SetUp } from "../examples.test.js";
import { assertChildren } from "../replies.js";

export default (cwd: string): SetUp => ({
  check: () => assertChildren(cwd, "custom", "runs/jitter"),
});
