import type { RenderFunction } from "@observablehq/plot";
import type { Entity, Fact } from "../../memory/graph/facts.js";
import type { Graph } from "../../memory/graph/walk.js";
import { CHARACTER_WIDTH, Chart, type ChartOptions, type Key, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { count, joined, shorten } from "../shared/text.js";
import { layOut } from "./layout.js";

/** Of more entities than this, those with the most relations are drawn. */
const MAX_ENTITIES = 40;
/** More arrows than this go without labels. */
const MAX_LABELS = 50;
const MAX_TYPES = PALETTE.length;
const ENDED = "relation that has ended";
const OTHER = "other types";

/** Entities, coloured by type, and their relations. It takes `await memory.graph()`, or a neighbourhood. */
export function memory(graph: Graph, style: ChartOptions = {}): Chart {
  if (!Array.isArray(graph?.entities) || !Array.isArray(graph.facts)) {
    throw new Error("plot.memory takes await memory.graph() or await memory.neighbourhood(entity).");
  }
  const relations = graph.facts.filter(({ relation }) => relation);
  const entities = busiest(graph.entities, relations);
  const arrows = arrowsAmong(entities, relations);
  const places = layOut(
    entities.length,
    arrows.map(({ from, to }) => [from, to]),
  );
  const allTypes = [...new Set(entities.map(({ type }) => type))].sort();
  const types = allTypes.length > MAX_TYPES ? [...allTypes.slice(0, MAX_TYPES - 1), OTHER] : allTypes;
  const nodes = entities.map(({ name, type }, i) => {
    // The label goes on the side that the arrows leave free.
    const others = arrows.flatMap(({ from, to }) => (from === i ? [to] : to === i ? [from] : []));
    const below = others.reduce((sum, j) => sum + Math.sign(places[j].y - places[i].y), 0) > 0;
    return { ...places[i], name: shorten(name, 24), type: types.includes(type) ? type : OTHER, below };
  });
  const edges = arrows.map((arrow) => {
    const [a, b] = [places[arrow.from], places[arrow.to]];
    // Opposite arrows share a line, so each label moves towards its own head. A loop's goes beside its entity.
    const along = arrows.some(({ from, to }) => from === arrow.to && to === arrow.from) ? 0.7 : 0.5;
    const loop = arrow.from === arrow.to;
    const [x, y] = [
      a.x + along * (b.x - a.x),
      a.y + along * (b.y - a.y) + (loop ? (nodes[arrow.from].below ? 0.05 : -0.05) : 0),
    ];
    return {
      ...arrow,
      x1: a.x,
      y1: a.y,
      x2: b.x,
      y2: b.y,
      x,
      y,
      label: `${loop ? "↻ " : ""}${shorten(arrow.types.join(", "), 24)}`,
    };
  });

  const Plot = loadPlot();
  const line = { x1: "x1", y1: "y1", x2: "x2", y2: "y2", inset: 10, headLength: 11, strokeWidth: 1.2 };
  const margin = 16 + (Math.max(0, ...nodes.map(({ name }) => name.length)) * CHARACTER_WIDTH) / 2;
  const labels = edges.length > MAX_LABELS ? [] : edges;
  const summary = joined(
    `${graph.entities.length.toLocaleString("en-US")} ${graph.entities.length === 1 ? "entity" : "entities"}`,
    count(relations.length, "relation"),
    count(graph.facts.length - relations.length, "other fact"),
    entities.length < graph.entities.length && `the ${entities.length} entities with the most relations are drawn`,
  );
  const chart: ChartOptions = {
    title: "Memory",
    subtitle: summary,
    height: Math.min(760, 300 + 14 * nodes.length),
    ...{ marginLeft: margin, marginRight: margin, marginBottom: 16 },
    x: { axis: null, domain: [0, 1] },
    y: { axis: null, domain: [0, 1], inset: 18 },
    color: { domain: types, range: PALETTE },
    marks: [
      Plot.arrow(
        edges.filter(({ ended }) => !ended),
        { ...line, strokeOpacity: 0.6 },
      ),
      Plot.arrow(
        edges.filter(({ ended }) => ended),
        { ...line, strokeOpacity: 0.45, strokeDasharray: "4,3" },
      ),
      backing(labels.map(({ x, y, label }) => ({ x, y, dy: 0, width: label.length * 5.6 }))),
      backing(
        nodes.map(({ x, y, name, below }) => ({ x, y, dy: below ? 17 : -17, width: name.length * CHARACTER_WIDTH })),
      ),
      Plot.text(labels, { x: "x", y: "y", text: "label", fontSize: 11, fontStyle: "italic" }),
      Plot.dot(nodes, { x: "x", y: "y", r: 7, fill: "type" }),
      [true, false].map((below) =>
        Plot.text(
          nodes.filter((node) => node.below === below),
          { x: "x", y: "y", text: "name", fontWeight: 600, dy: below ? 17 : -17 },
        ),
      ),
    ],
  };
  const keys: (Key | false)[] = [
    ...types.map((label): Key => ({ label, shape: "dot" })),
    edges.some(({ ended }) => ended) && { label: ENDED, shape: "dashes" },
  ];
  return new Chart(chart, keys, summary).with(style);
}

/** A mark that clears the lines behind labels, with patches of the chart's paper. `dy` and `width` are in pixels. */
function backing(patches: readonly { x: number; y: number; dy: number; width: number }[]): RenderFunction {
  return (_index, scales, _values, _dimensions, { document }) => {
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    const outlines = patches.map(
      ({ x, y, dy, width }) => `M${scales.x!(x) - width / 2},${scales.y!(y) + dy - 7}h${width}v14h${-width}z`,
    );
    path.setAttribute("d", outlines.join(""));
    path.setAttribute("class", "evosage-paper");
    path.setAttribute("fill", "#ffffff");
    return path;
  };
}

function busiest(entities: readonly Entity[], relations: readonly Fact[]): Entity[] {
  const degrees = new Map<string, number>();
  for (const { relation } of relations) {
    for (const { id } of [relation!.from, relation!.to]) degrees.set(id, (degrees.get(id) ?? 0) + 1);
  }
  return entities.toSorted((a, b) => (degrees.get(b.id) ?? 0) - (degrees.get(a.id) ?? 0)).slice(0, MAX_ENTITIES);
}

type Arrow = { from: number; to: number; types: string[]; ended: boolean };

/** One arrow for each ordered pair. It has ended if all its relations have, and otherwise names those that have not. */
function arrowsAmong(entities: readonly Entity[], relations: readonly Fact[]): Arrow[] {
  const positions = new Map(entities.map(({ id }, i) => [id, i]));
  const arrows = new Map<string, Arrow>();
  for (const { relation, until } of relations) {
    const [from, to] = [positions.get(relation!.from.id), positions.get(relation!.to.id)];
    if (from === undefined || to === undefined) continue;
    const ended = until !== undefined && +until <= Date.now();
    const old = arrows.get(`${from} ${to}`);
    if (!old || (old.ended && !ended)) arrows.set(`${from} ${to}`, { from, to, types: [relation!.type], ended });
    else if (old.ended === ended && !old.types.includes(relation!.type)) old.types.push(relation!.type);
  }
  return [...arrows.values()];
}
