import type { Run } from "../../evolution/run.js";
import type { ChartOptions } from "../../views/shared/chart.js";
import { plot } from "../../views/plot.js";
import type { View } from "../../views/shared/view.js";

/** Views of the whole run, at the size that the page has room for. Bar charts are as tall as their bars need. */
const OF_RUN = {
  convergence: (run, size) => plot.convergence(run, size),
  grid: (run, size) => plot.grid(run, size),
  islands: (run, size) => plot.islands(run, size),
  lineage: (run, size, id) => plot.lineage(run, { ...size, id }),
  pareto: (run, size) => plot.pareto(run, size),
  heldOut: (run, size) => plot.heldOut(run, size),
  failures: (run, { height, ...size }) => plot.failures(run, size),
  proposers: (run, { height, ...size }) => plot.proposers(run, size),
} satisfies Record<string, (run: Run, size: ChartOptions, id: string) => View>;

const OF_CANDIDATE = {
  diff(run, id) {
    const candidate = run.candidate(id);
    return plot.diff(candidate.parents.length > 0 ? run.candidate(candidate.parents[0]) : candidate, candidate);
  },
  changes: (run, id) => plot.changes(run, { id }),
  exchanges: (run, id) => plot.exchanges(run, id),
} satisfies Record<string, (run: Run, id: string) => View>;

export type ChartName = keyof typeof OF_RUN;
export type SheetName = keyof typeof OF_CANDIDATE;
export const CHARTS = Object.keys(OF_RUN) as ChartName[];
export const SHEETS = Object.keys(OF_CANDIDATE) as SheetName[];

export interface Drawing {
  readonly markup: string;
  /** How long it took, which a page waits nine times over before it asks again. */
  readonly milliseconds: number;
}

export function drawChart(run: Run, name: ChartName, size: { width: number; height: number }, id: string): Drawing {
  const draw: (run: Run, size: ChartOptions, id: string) => View = OF_RUN[name];
  // The page's header and tabs say what a title would.
  return timed(() => draw(run, { ...size, title: "" }, id));
}

export function drawSheet(run: Run, name: SheetName, id: string): Drawing {
  return timed(() => OF_CANDIDATE[name](run, id));
}

function timed(draw: () => View): Drawing {
  const start = performance.now();
  const { markup } = draw();
  return { markup, milliseconds: performance.now() - start };
}
