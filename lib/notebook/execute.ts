import { copyFileSync, existsSync, mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../base/package.js";
import { type Jupyter, runPython } from "./jupyter.js";

/** Whether a cell whose notebook is in `folder` can import the library. */
export function canImport(folder: string): boolean {
  const parent = dirname(folder);
  return existsSync(join(folder, "node_modules", "evosage")) || (parent !== folder && canImport(parent));
}

/** The node_modules that holds this copy of the library. */
export function packagesFolder(): string {
  const isCheckout = existsSync(join(PACKAGE_ROOT, "node_modules", "evosage"));
  return isCheckout ? join(PACKAGE_ROOT, "node_modules") : dirname(PACKAGE_ROOT);
}

/** A new folder under `parent` in which cells can import the library, and no earlier run is found. */
export function workFolder(parent: string): string {
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(resolve(parent, "work-"));
  if (!canImport(folder)) symlinkSync(packagesFolder(), join(folder, "node_modules"));
  return folder;
}

/** Executes a copy of a notebook in `folder`, and returns the copy's path. Throws if a cell fails. */
export async function executeNotebook(jupyter: Jupyter, notebook: string, folder: string): Promise<string> {
  const copy = join(folder, basename(notebook));
  copyFileSync(notebook, copy);
  const options = ["--ExecutePreprocessor.kernel_name=tslab", "--ExecutePreprocessor.record_timing=False"];
  if (
    !(await nbconvert(jupyter, ["--to=notebook", "--execute", "--inplace", "--coalesce-streams", ...options, copy]))
  ) {
    throw new Error(`${basename(notebook)} did not run to its end; the cause is above.`);
  }
  return copy;
}

/** Writes an executed notebook as an HTML page in `folder`, and returns the page's path. */
export async function writePage(jupyter: Jupyter, notebook: string, folder: string): Promise<string> {
  // Without these the page would fetch scripts from the web whenever it is opened.
  const offline = ["--HTMLExporter.mathjax_url=", "--HTMLExporter.require_js_url="];
  if (!(await nbconvert(jupyter, ["--to=html", `--output-dir=${folder}`, ...offline, notebook]))) {
    throw new Error(`${basename(notebook)} could not be written as HTML; the cause is above.`);
  }
  return join(folder, `${basename(notebook, ".ipynb")}.html`);
}

/** nbconvert, with a failed cell reported by its own error and without Python's stack. */
const NBCONVERT = `import sys
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbconvert.nbconvertapp import main
try:
    main()
except (CellExecutionError, DeadKernelError) as error:
    sys.exit(str(error))`;

function nbconvert(jupyter: Jupyter, args: string[]): Promise<boolean> {
  return runPython(jupyter, ["-c", NBCONVERT, "--log-level=ERROR", ...args], { stdio: ["ignore", 2, 2] });
}
