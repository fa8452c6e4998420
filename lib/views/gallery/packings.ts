import type { BinPacking } from "../../tasks/gallery/verify/binpack.js";
import type { Schedule } from "../../tasks/gallery/verify/scheduling.js";
import { PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { count } from "../shared/text.js";
import { type Picture, swatches } from "./picture.js";

const MAX_BINS = 300;
const MOMENTS = 200;

/** The first instance's bins, fullest first. Of very many, an even sample. */
export function bins({ instances: [{ capacity, items, bins = [] }], instances }: BinPacking): Picture {
  const Plot = loadPlot();
  const contents = new Map<number, number[]>();
  for (const [i, bin] of bins.entries()) if (!contents.get(bin)?.push(items[i])) contents.set(bin, [items[i]]);
  const load = (sizes: readonly number[]): number => sizes.reduce((sum, size) => sum + size, 0);
  const sorted = [...contents.values()].sort((a, b) => load(b) - load(a));
  const each = Math.ceil(sorted.length / MAX_BINS);
  const blocks = sorted.flatMap((sizes, x1) => {
    if (x1 % each !== 0) return [];
    let top = 0;
    const stacked = sizes.map((size) => ({ x1, x2: x1 + each, y1: top, y2: (top += size), kind: "items" }));
    return top < capacity ? [...stacked, { x1, x2: x1 + each, y1: top, y2: capacity, kind: "wasted" }] : stacked;
  });
  const which = instances.length > 1 ? `, in the first of ${instances.length} instances` : "";
  return {
    title: `${count(items.length, "item")} in ${count(sorted.length, "bin")}${which}`,
    height: 320,
    ...swatches(["items", "wasted"], PALETTE),
    x: { label: "Bins, fullest first" },
    y: { label: "Load" },
    marks: [Plot.rect(blocks, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill: "kind", insetTop: 0.7 })],
  };
}

/** How much of the cluster is in use over time, and when jobs are turned away. */
export function schedule({ machines, jobs, placements }: Schedule): Picture {
  const Plot = loadPlot();
  const placed = jobs.filter((_, i) => placements[i] >= 0);
  const last = jobs[jobs.length - 1][0];
  const uses = ["cpu", "memory"].flatMap((resource, k) => {
    const capacity = machines.reduce((sum, machine) => sum + machine[k], 0);
    return Array.from({ length: MOMENTS + 1 }, (_, moment) => {
      const time = (last * moment) / MOMENTS;
      const used = placed.reduce((sum, job) => sum + (job[0] <= time && time < job[0] + job[1] ? job[2 + k] : 0), 0);
      return { resource, time, share: (100 * used) / capacity };
    });
  });
  const refused = [...new Set(jobs.filter((_, i) => placements[i] < 0).map(([arrival]) => arrival))];
  return {
    title: `${count(jobs.length, "job")} on ${count(machines.length, "machine")}`,
    height: 340,
    ...swatches(["cpu", "memory", "a job turned away"], [PALETTE[0], PALETTE[2], PALETTE[1]]),
    x: { label: "Time" },
    y: { label: "In use, %", domain: [0, 100], grid: true },
    marks: [
      Plot.line(uses, { x: "time", y: "share", stroke: "resource" }),
      Plot.ruleX(refused, { y1: 0, y2: 6, stroke: PALETTE[1] }),
    ],
  };
}
