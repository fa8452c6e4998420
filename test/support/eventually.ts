import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Resolves when the condition holds. It gives up after two minutes, so that a failed test leaves no loop running. */
export async function eventually(condition: () => unknown, what = String(condition)) {
  for (const end = Date.now() + 120_000; !(await condition()); await sleep(10)) {
    assert.ok(Date.now() < end, `never happened: ${what}`);
  }
}
