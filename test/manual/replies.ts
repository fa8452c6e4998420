import assert from "node:assert/strict";
import { join } from "node:path";
import { openRun } from "../../lib/index.js";
import { block, type Script } from "../support/model-server.js";

/** Scripted replies that each put another factor after `text`, so that every child is a new program. */
export const factorAfter =
  (text: string): Script =>
  (_, index) =>
    block(text, `${text} ${(101 + index) / 100} *`);

/** A run goes on when its proposals fail, so an example that ends well may still have made nothing. */
export async function assertChildren(cwd: string, origin: string, ...dirs: string[]) {
  for (const dir of dirs) {
    const made = (await openRun(join(cwd, dir))).candidates().map((each) => `${each.origin} ${each.status}`);
    assert.ok(made.includes(`${origin} ok`), `${dir} has ${made}`);
  }
}
