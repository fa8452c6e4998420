// npm start: set up, then `evosage lab` with the same arguments.
import { fail, root, setUp } from "./setup.js";

async function installJupyter() {
  const python = await import("../dist/notebook/python.js");
  if (!python.findJupyter(root)) python.installJupyter(root);
}

const isHelp = process.argv.some((arg) => arg === "--help" || arg === "-h");
await setUp({ lean: true, more: isHelp ? undefined : installJupyter }).catch((error) => fail(error.message));
process.chdir(root);
process.argv.splice(1, 1, `${root}dist/cli/main.js`, "lab");
await import("../dist/cli/main.js");
