// npm run notebooks [-- files]: executes notebooks from nothing, and saves their outputs in place.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fail, root, setUp } from "./setup.js";

await setUp();
const { executeNotebook, workFolder } = await import("../dist/notebook/execute.js");
const { setUpJupyter } = await import("../dist/notebook/jupyter.js");

// Saved outputs are those of a newcomer, who has named no model.
delete process.env.EVOSAGE_MODEL;
const jupyter = setUpJupyter(root);
const scratch = mkdtempSync(join(tmpdir(), "evosage-notebooks-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const shipped = readdirSync(join(root, "notebooks")).filter((name) => /^\d\d-.*\.ipynb$/.test(name));
const paths = process.argv.length > 2 ? process.argv.slice(2) : shipped.map((name) => join(root, "notebooks", name));
for (const path of paths) {
  const start = performance.now();
  const executed = await executeNotebook(jupyter, path, workFolder(scratch)).catch((error) => fail(error.message));
  const notebook = JSON.parse(readFileSync(executed, "utf8"));
  for (const cell of notebook.cells) delete cell.metadata.execution;
  const text = `${JSON.stringify(notebook, null, 1)}\n`;
  const leak = [root, scratch].find((folder) => text.includes(folder));
  if (leak) fail(`${path} was not saved: an output names ${leak}.`);
  writeFileSync(path, text);
  console.log(`${path}: ${Math.round((performance.now() - start) / 1000)} s`);
}
