import { lstatSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Run } from "../../evolution/run.js";

/** Forks into a new folder beside the run's, and closes the fork so that a cell or another process can open it. */
export async function forkBeside(
  run: Run,
  name: string,
  options: { readonly generation?: number; readonly seed?: number },
): Promise<{ code: string; generation: number }> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u.test(name)) {
    throw new Error("A fork's name is 1 to 64 letters, digits, dots, dashes or _, starting with a letter or digit.");
  }
  const path = join(dirname(run.history.path), name);
  // What is there may be anybody's folder, or a link to anywhere.
  if (lstatSync(path, { throwIfNoEntry: false })) throw new Error(`${name} exists already. Choose another name.`);
  const fork = await run.fork(path, options);
  const { generation } = fork;
  await fork.close();
  return { code: codeToOpen(run, relative(process.cwd(), path)), generation };
}

/** A cell that opens the fork, by the notebook's own name for this run and under a name that is free. */
function codeToOpen(run: Run, dir: string): string {
  const variables: object = Reflect.get(globalThis, "__tslab__")?.exports ?? {};
  const own = Object.entries(variables).find(([, value]) => value === run)?.[0];
  let name = "branch";
  for (let i = 2; name in variables; i++) name = `branch${i}`;
  const remark = own ? "" : ` // run is the run in ${run.dir}`;
  return `const ${name} = await ${own ?? "run"}.fork(${JSON.stringify(dir)});${remark}\nworkbench(${name});`;
}
