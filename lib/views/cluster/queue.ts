import type { ClusterSample } from "../../cluster/watch.js";
import { Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { countAxis, emptyChart } from "../shared/marks.js";
import { count } from "../shared/text.js";

const TITLE = "Queue depth and workers";
const [ACTIVE, WAITING] = ["being evaluated", "waiting"];

/** Evaluations under way and waiting over time, against the slots that the workers have. */
export function cluster(watch: { readonly samples: readonly ClusterSample[] }, style: ChartOptions = {}): Chart {
  const samples = watch?.samples;
  if (!Array.isArray(samples)) throw new Error("plot.cluster needs a watch from watchCluster. Is an await missing?");
  if (samples.length < 2) return emptyChart(TITLE, "nothing has been sampled yet").with(style);
  const Plot = loadPlot();
  const most = (of: (sample: ClusterSample) => number): number => Math.max(...samples.map(of));
  const subtitle = `up to ${count(
    most(({ workers }) => workers),
    "worker",
  )} and ${most(({ waiting }) => waiting)} waiting`;
  const steps = { x: "seconds", curve: "step-after" } as const;
  const top = ({ active, waiting }: ClusterSample): number => active + waiting;
  const chart: ChartOptions = {
    title: TITLE,
    subtitle,
    height: 320,
    x: { label: "Seconds" },
    y: {
      ...countAxis(
        "Evaluations",
        most((sample) => Math.max(top(sample), sample.slots + 1)),
      ),
      grid: true,
    },
    color: { domain: [ACTIVE, WAITING], range: PALETTE },
    marks: [
      Plot.areaY(samples, { ...steps, y1: 0, y2: "active", fill: () => ACTIVE }),
      Plot.areaY(samples, { ...steps, y1: "active", y2: top, fill: () => WAITING, fillOpacity: 0.6 }),
      Plot.lineY(samples, { ...steps, y: "slots", strokeWidth: 2 }),
    ],
  };
  const squares = [ACTIVE, WAITING].map((label) => ({ label, shape: "square" as const }));
  return new Chart(chart, [...squares, { label: "workers' slots", shape: "line" }], subtitle).with(style);
}
