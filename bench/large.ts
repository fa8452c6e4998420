// Time and peak memory for the largest standard game, from its string to a solution.
//   npm run bench -- large
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

// A process of its own keeps the TypeScript loader out of the memory that is measured.
execFileSync(process.execPath, [fileURLToPath(new URL("support/large.js", import.meta.url))], { stdio: "inherit" });
