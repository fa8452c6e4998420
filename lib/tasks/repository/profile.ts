// Where the benchmark spends its time, for a model. It comes from a run of its own, and has no part in the score.
import { z } from "zod";
import { packagePath } from "../../base/package.js";
import type { ShellOptions } from "./shell.js";

const HOOKS = packagePath("lib/tasks/repository/profilers");
const MAX_PLACES = 16;

/** Makes each Python and Node.js process of a command report on itself. */
export const PROFILING: Pick<ShellOptions, "mounts" | "prepend"> = {
  mounts: [HOOKS],
  prepend: { PYTHONPATH: [HOOKS, ":"], NODE_OPTIONS: [`--require ${JSON.stringify(`${HOOKS}/profile.cjs`)}`, " "] },
};

/** A place has the samples in it and in the libraries that it calls, and those in all that it calls. */
const report = z.object({ samples: z.number(), places: z.array(z.tuple([z.string(), z.number(), z.number()])) });

/** A table of the busiest functions, from the standard error of a run with `PROFILING`. Empty if there is none. */
export function describeProfile(stderr: string): string {
  const reports = [...stderr.matchAll(/^evosage-profile (.*)$/gm)].flatMap(([, json]) => {
    try {
      return [report.parse(JSON.parse(json))];
    } catch {
      return [];
    }
  });
  const samples = reports.reduce((sum, each) => sum + each.samples, 0);
  const places = new Map<string, { own: number; total: number }>();
  for (const [place, own, total] of reports.flatMap((each) => each.places)) {
    const known = places.get(place) ?? { own: 0, total: 0 };
    places.set(place, { own: known.own + own / samples, total: known.total + total / samples });
  }
  const weight = ({ own, total }: { own: number; total: number }): number => own + total / 10;
  const percent = (share: number): string => `${Math.round(100 * share)}%`.padStart(5);
  const rows = [...places]
    .filter(([, { total }]) => total >= 0.01)
    .sort(([, a], [, b]) => weight(b) - weight(a))
    .slice(0, MAX_PLACES)
    .map(([place, { own, total }]) => `${percent(own)} ${percent(total)}  ${place.slice(0, 150)}`);
  const heading =
    "The benchmark's time by function: its own (with the libraries that it calls), and with all it calls.";
  return rows.length > 0 ? [heading, ...rows].join("\n") : "";
}
