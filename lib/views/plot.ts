import { timeline } from "./agent/timeline.js";
import { transcript } from "./agent/transcript.js";
import { agents } from "./agent/tree.js";
import { changes } from "./run/changes.js";
import { cluster } from "./cluster/queue.js";
import { code } from "./shared/code.js";
import { comparison } from "./run/comparison.js";
import { convergence } from "./run/convergence.js";
import { diff } from "./shared/diff.js";
import { exchanges } from "./run/exchanges.js";
import { exploitability } from "./games/exploitability.js";
import { failures } from "./run/failures.js";
import { grid } from "./run/grid.js";
import { heldOut } from "./run/held-out.js";
import { islands } from "./run/islands.js";
import { lineage } from "./run/lineage.js";
import { memory } from "./memory/graph.js";
import { multiples } from "./games/multiples.js";
import { pareto } from "./run/pareto.js";
import { policy } from "./games/policy.js";
import { proposers } from "./run/proposers.js";
import { standings } from "./games/standings.js";
import { table } from "./shared/table.js";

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
  standings,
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
