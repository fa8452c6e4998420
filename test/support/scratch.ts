import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "evosage-test-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A new empty folder, removed when the tests end. */
export const scratch = () => mkdtempSync(join(root, "t-"));
