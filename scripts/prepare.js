// npm runs this after an install, before packing, and when the package is installed from git.
import { build } from "./setup.js";

process.exitCode = (await build()) ? 0 : 1;
