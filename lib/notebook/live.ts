import type { RunRecord } from "../evolution/reader.js";
import { convergence, type ConvergenceOptions } from "../views/run/convergence.js";
import { cellEnd, newOutput } from "./display.js";

/** A run that says when it has changed. `on` returns the function that unsubscribes. */
export interface Watchable extends RunRecord {
  on(event: "change", listener: () => void): () => void;
}

export interface Live {
  /** Draws any change not yet shown, and leaves the chart as it is from then on. */
  stop(): void;
}

const MIN_PAUSE_MS = 500;
const charts = new WeakMap<Watchable, Live>();

/**
 * Shows a convergence chart that updates in place as generations complete and hand edits land. A run has one live
 * chart: a new one stops the last, so a cell can be run again.
 */
export function live(run: Watchable, options?: ConvergenceOptions): Live {
  if (typeof run?.on !== "function") throw new Error("live needs a run from evolve. Is an await missing?");
  charts.get(run)?.stop();
  const output = newOutput();
  let pending: NodeJS.Timeout | undefined;
  let nextDraw = 0;

  function draw(): void {
    const start = performance.now();
    output(convergence(run, options));
    const end = performance.now();
    // Drawing a big run is slow, and may take at most a tenth of the time.
    nextDraw = end + Math.max(MIN_PAUSE_MS, 9 * (end - start));
  }

  function flush(): void {
    if (!pending) return;
    clearTimeout(pending);
    pending = undefined;
    try {
      draw();
    } catch (error) {
      // A run may be closed before its last change is drawn. The chart's trouble must not become the run's.
      chart.stop();
      if (!/closed|not open/i.test(String(error))) console.error(`The live chart stopped: ${String(error)}`);
    }
  }

  draw();
  const unsubscribe = run.on("change", () => {
    pending ??= setTimeout(flush, Math.max(0, nextDraw - performance.now()));
  });
  // A headless client stops listening when the cell ends, and would miss a later update.
  cellEnd.subscribe(flush);
  const chart: Live = {
    stop() {
      unsubscribe();
      cellEnd.unsubscribe(flush);
      flush();
    },
  };
  // Keeps a cell that ends with `live(run)` from printing the handle's insides.
  Object.defineProperty(chart, Symbol.for("evosage.silent"), { value: true });
  charts.set(run, chart);
  return chart;
}
