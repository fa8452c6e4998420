// npm start: set up, then `evosage lab` with the same arguments.
import { root, setUp } from "./setup.js";

setUp();
process.chdir(root);
process.argv.splice(1, 1, `${root}dist/cli/main.js`, "lab");
await import("../dist/cli/main.js");
