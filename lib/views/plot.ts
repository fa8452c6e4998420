import { galleryPlots } from "../surface/gallery-plots.js";
import { memoryPlots } from "../surface/memory-plots.js";
import { agentPlots } from "../surface/agent-plots.js";
import { clusterPlots } from "../surface/cluster-plots.js";
import { changes } from "./changes.js";
import { code } from "./code.js";
import { comparison } from "./comparison.js";
import { convergence } from "./convergence.js";
import { diff } from "./diff.js";
import { exchanges } from "./exchanges.js";
import { exploitability } from "./exploitability.js";
import { failures } from "./failures.js";
import { grid } from "./grid.js";
import { heldOut } from "./held-out.js";
import { islands } from "./islands.js";
import { lineage } from "./lineage.js";
import { multiples } from "./multiples.js";
import { pareto } from "./pareto.js";
import { policy } from "./policy.js";
import { proposers } from "./proposers.js";
import { table } from "./table.js";

/** The views. Each returns a value to `show` or `save`. */
export const plot = {
  convergence,
  grid,
  islands,
  lineage,
  changes,
  pareto,
  failures,
  proposers,
  heldOut,
  exchanges,
  comparison,
  exploitability,
  multiples,
  policy,
  table,
  code,
  diff,
  ...galleryPlots,
  ...memoryPlots,
  ...agentPlots,
  ...clusterPlots,
};
