// Makes datasets/openspiel-meta-solvers.json: what OpenSpiel's meta-solvers give on fixed payoff tensors.
//   npm run bench -- psro-reference
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { pythonWith } from "./support/python.js";

// OpenSpiel's AlphaRank and linear programs import these without declaring them.
for (const module of ["matplotlib", "networkx", "cvxpy", "ecos"]) pythonWith(module, module);
const python = pythonWith("pyspiel", "open-spiel==2.0.2");
const script = fileURLToPath(new URL("support/openspiel-meta-solvers.py", import.meta.url));
const json = execFileSync(python, [script], { stdio: ["ignore", "pipe", "inherit"] });
writeFileSync(new URL("../datasets/openspiel-meta-solvers.json", import.meta.url), json);
