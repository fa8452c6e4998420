import type { SetUp } from "../examples.test.js";
import { assertChildren, factorAfter } from "../replies.js";

export default (cwd: string): SetUp => ({
  script: factorAfter("+ reach *"),
  check: () => assertChildren(cwd, "model", "runs/paid"),
});
