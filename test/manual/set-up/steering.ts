import type { SetUp } from "../examples.test.js";
import { assertChildren, factorAfter } from "../replies.js";

export default (cwd: string): SetUp => ({
  script: factorAfter("=> x *"),
  check: () => assertChildren(cwd, "model", "runs/steered"),
});
