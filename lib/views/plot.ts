import { code } from "./code.js";
import { convergence } from "./convergence.js";
import { diff } from "./diff.js";
import { exploitability } from "./exploitability.js";
import { table } from "./table.js";

/** The views. Each returns a value to `show` or `save`. */
export const plot = { convergence, exploitability, table, code, diff };
