import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ChartName } from "../views.js";
import { useBench } from "./bench.js";
import { useAnswer, useSize } from "./hooks.js";
import { Markup } from "./markup.js";
import { Tabs } from "./parts.js";
import { Questions } from "./questions.js";
import { useKept } from "./storage.js";

const TITLES: Record<ChartName, string> = {
  convergence: "Convergence",
  grid: "Grid",
  islands: "Islands",
  lineage: "Lineage",
  pareto: "Pareto",
  heldOut: "Held out",
  failures: "Failures",
  proposers: "Proposers",
};

/** The views of the whole run, and the questions that wait. */
export function Overview(): VNode {
  const { status, selected } = useBench();
  const [chart, setChart] = useKept<ChartName>("chart", "convergence");
  const [isAnswering, setAnswering] = useState(false);
  const waiting = status.questions.length;
  useEffect(() => setAnswering(waiting > 0), [waiting > 0]);

  const area = useRef<HTMLDivElement>(null);
  const size = useSize(area);
  // Room is left for a scroll bar, which a tall view brings.
  const fit = size && { width: within(size.width - 18, 300), height: within(size.height - 4, 180) };
  // A lineage stays while its own ancestors are picked, so that one can walk along it.
  const subject = useRef(selected);
  const isAncestor = chart === "lineage" && area.current?.querySelector(`[data-id="${CSS.escape(selected)}"]`);
  if (!isAncestor) subject.current = selected;
  const id = chart === "lineage" ? subject.current : undefined;
  const drawing = useAnswer("chart", fit && !isAnswering ? { name: chart, ...fit, id } : undefined, status);

  const tabs = Object.entries(TITLES) as [ChartName | "questions", string][];
  if (waiting > 0) tabs.unshift(["questions", `Questions (${waiting})`]);
  return (
    <section class="overview" aria-label="Views of the run">
      <Tabs
        label="Views"
        tabs={tabs}
        active={isAnswering ? "questions" : chart}
        onPick={(name) => (setAnswering(name === "questions"), name !== "questions" && setChart(name))}
      />
      <div class="pane" ref={area}>
        {isAnswering ? <Questions /> : <Markup {...drawing} />}
      </div>
    </section>
  );
}

function within(pixels: number, least: number): number {
  return Math.min(4000, Math.max(least, pixels));
}
