import { timeline } from "./agent/timeline.js";
import { transcript } from "./agent/transcript.js";
import { agents } from "./agent/tree.js";
import { changes } from "./changes.js";
import { cluster } from "./cluster/queue.js";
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
import { memory } from "./memory/graph.js";
import { multiples } from "./multiples.js";
import { pareto } from "./pareto.js";
import { policy } from "./policy.js";
import { proposers } from "./proposers.js";
import { table } from "./table.js";

/** The views that need nothing but their data. */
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
  memory,
  agents,
  timeline,
  transcript,
  cluster,
};
