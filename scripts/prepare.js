// npm runs this after an install, before packing, and when the package is installed from git.
// `npm test` checks the types.
import { build } from "./setup.js";

process.exitCode = (await build({ check: false })) ? 0 : 1;
