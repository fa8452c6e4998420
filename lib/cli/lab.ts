import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { PACKAGE_ROOT } from "../base/package.js";
import { canImport, executeNotebook, workFolder, writePage } from "../notebook/execute.js";
import { type Jupyter, labArguments, runPython, setUpJupyter } from "../notebook/jupyter.js";
import { wholeNumber } from "./arguments.js";

interface LabOptions {
  readonly headless?: boolean;
  readonly out: string;
  readonly port?: number;
  readonly ip?: string;
  readonly browser: boolean;
  readonly json?: boolean;
}

export function addLab(program: Command): void {
  program
    .command("lab")
    .description("open a notebook in JupyterLab, which is installed in this folder if there is none")
    .argument("[notebook]", "the notebook (default: the first lesson of the course that is copied to ./notebooks)")
    .option("--headless", "execute the notebook and write it as an HTML page")
    .option("--out <folder>", "where --headless writes", "out")
    .option("--json", "with --headless, print the paths as JSON")
    .option("--port <number>", "JupyterLab's port", wholeNumber(0))
    .option(
      "--ip <address>",
      "the address that JupyterLab listens on, such as 0.0.0.0 in a container (default: localhost)",
    )
    .option("--no-browser", "print JupyterLab's address without opening it")
    .action(lab);
}

async function lab(given: string | undefined, options: LabOptions): Promise<void> {
  const project = process.cwd();
  if (given !== undefined && !(given.endsWith(".ipynb") && existsSync(given))) {
    throw new Error(`There is no notebook at ${given}.`);
  }
  if (!options.headless && !canImport(project)) {
    throw new Error("Cells could not import evosage from this folder. Install it here with npm first.");
  }
  const shipped = given === undefined ? copyNotebooks(project) : [];
  const notebook = resolve(given ?? shipped.find(({ path }) => basename(path).startsWith("01-"))!.path);
  if (!options.headless && relative(project, notebook).startsWith("../")) {
    throw new Error(`${given} is outside this folder, which is all that JupyterLab would show.`);
  }
  const jupyter = setUpJupyter(project);
  if (options.headless) return headless(jupyter, notebook, options);

  // JupyterLab hides the charts of a notebook that it has not run, unless told to trust it.
  const unchanged = shipped.filter((copy) => copy.unchanged).map((copy) => copy.path);
  if (unchanged.length > 0) await runPython(jupyter, ["-c", TRUST, ...unchanged], { stdio: "ignore" });
  const page = `/lab/tree/${relative(project, notebook).split("/").map(encodeURIComponent).join("/")}`;
  const args = [...labArguments(project), `--LabApp.default_url=${page}`];
  if (options.port !== undefined) args.push(`--port=${options.port}`);
  if (options.ip) args.push(`--ip=${options.ip}`);
  if (!options.browser) args.push("--no-browser");
  console.error("Starting JupyterLab. Ctrl-C ends it.");
  if (!(await runPython(jupyter, args))) throw new Error("JupyterLab stopped with an error; the cause is above.");
}

const TRUST = "from nbformat.sign import TrustNotebookApp; TrustNotebookApp.launch_instance()";

async function headless(jupyter: Jupyter, notebook: string, { out, json }: LabOptions): Promise<void> {
  console.error(`Executing ${relative(".", notebook)}`);
  const executed = await executeNotebook(jupyter, notebook, workFolder(out));
  const page = await writePage(jupyter, executed, resolve(out));
  if (json) console.log(JSON.stringify({ page, notebook: executed }));
  else
    console.log(`Wrote ${relative(".", page)}. The notebook and its runs are in ${relative(".", dirname(executed))}.`);
}

/** Copies the package's notebooks to the project, never over a user's own version. */
function copyNotebooks(project: string): { path: string; unchanged: boolean }[] {
  const source = join(PACKAGE_ROOT, "notebooks");
  mkdirSync(join(project, "notebooks"), { recursive: true });
  const names = readdirSync(source).filter((name) => /^\d\d-.*\.ipynb$/.test(name));
  return names.sort().map((name) => {
    const path = join(project, "notebooks", name);
    if (!existsSync(path)) copyFileSync(join(source, name), path);
    return { path, unchanged: readFileSync(path).equals(readFileSync(join(source, name))) };
  });
}
