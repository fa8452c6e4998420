import type { PlotOptions } from "@observablehq/plot";
import { loadPlot, newDocument } from "./lazy.js";
import { escape, shorten } from "./text.js";
import { View } from "./view.js";
import { isRecord } from "../../base/values.js";

/** Observable Plot's options. `marks` are drawn over the chart's own; a scale's options are added to the chart's. */
export interface ChartOptions extends Omit<PlotOptions, "title" | "subtitle" | "caption" | "figure" | "document"> {
  readonly title?: string;
  readonly subtitle?: string;
}

/** An entry of the legend. Its colour is what the chart's colour scale gives for its label, or else the text's. */
export interface Key {
  readonly label: string;
  readonly shape: keyof typeof SHAPES;
}

/** Tones with enough contrast on both white and near-black, starting with those that colour-blind readers tell apart. */
export const PALETTE = ["#3b82f6", "#e8710a", "#12a37f", "#c061cb", "#8b949e", "#e5484d", "#b08800", "#0e9fbf"];

const SHAPES = {
  line: "M0,-1.2h16v2.4h-16z",
  dashes: "M0,-.7h4v1.4h-4zM6,-.7h4v1.4h-4zM12,-.7h4v1.4h-4z",
  dot: "M5.5,0a2.5,2.5 0 1 0 5,0a2.5,2.5 0 1 0 -5,0",
  square: "M3,-5h10v10h-10z",
  cross: "M4,-5l4,3.6l4,-3.6l1,1l-3.6,4l3.6,4l-1,1l-4,-3.6l-4,3.6l-1,-1l3.6,-4l-3.6,-4z",
  ring: "M4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0M5.5,0a2.5,2.5 0 1 1 5,0a2.5,2.5 0 1 1 -5,0",
  diamond: "M8,-6l5,6l-5,6l-5,-6z",
};

/** A generous width of one character of a label, in pixels: there is no browser to measure it. */
export const CHARACTER_WIDTH = 6.8;
const LEFT = 14;
/** By default Plot puts a label in the top corner, where the title is. */
const AXIS = { labelAnchor: "center", labelArrow: "none" } as const;

// An SVG shown as an image inherits nothing from the page, so it brings its own paper and ink for each theme.
const THEME = `.evosage-chart { background: none; }
@media (prefers-color-scheme: dark) { .evosage-chart { color: #e6edf3; } .evosage-paper { fill: #111111; } }`;

/** A chart: one self-contained SVG, title and legend included. */
export class Chart extends View {
  readonly mime = "image/svg+xml";

  /** @internal */
  constructor(
    private readonly options: ChartOptions,
    private readonly keys: readonly (Key | false)[],
    private readonly description: string,
  ) {
    super();
  }

  /** A restyled copy, as in `chart.with({ width: 400, y: { label: "Score" } })`. */
  with(options: ChartOptions): Chart {
    const merged: Record<string, unknown> = { ...this.options };
    for (const [name, value] of Object.entries(options)) {
      const before = merged[name];
      if (name === "marks") merged.marks = [before, value];
      else if (isRecord(before) && isRecord(value)) merged[name] = { ...before, ...value };
      else if (value !== undefined) merged[name] = value;
    }
    return new Chart(merged, this.keys, this.description);
  }

  get markup(): string {
    const { title = "", subtitle = "", width = 720, height = 400, ...options } = this.options;
    const legendTop = 16 + (title ? 20 : 0) + (subtitle ? 18 : 0);
    const keys = this.keys.filter((key) => key !== false);
    const places = placeKeys(keys, width, legendTop);
    const svg = loadPlot().plot({
      marginTop: (places.at(-1)?.y ?? legendTop) + 24,
      marginLeft: 66,
      marginRight: 24,
      marginBottom: 44,
      ...options,
      width,
      height,
      x: { ...AXIS, ...options.x },
      y: { ...AXIS, ...options.y },
      color: { ...options.color, legend: false },
      className: "evosage-chart",
      figure: false,
      document: newDocument(),
    });
    const color = svg.scale("color");
    const legend = keys.map(({ label, shape }, i) => {
      const swatch = `<path d="${SHAPES[shape]}" fill="${escape(String(color?.apply(label) ?? "currentColor"))}"/>`;
      const text = `<text x="21" y="4">${escape(shorten(label, 40))}</text>`;
      return `<g transform="translate(${places[i].x},${places[i].y})">${swatch}${text}</g>`;
    });
    const fit = (text: string): string => escape(shorten(text, Math.floor(width / 6)));
    const head = [
      `<title>${escape(this.toString())}</title><style>${THEME}</style>`,
      `<rect class="evosage-paper" width="${width}" height="${height}" fill="#ffffff"/>`,
      `<g text-anchor="start">`,
      title && `<text x="${LEFT}" y="22" font-size="15" font-weight="600">${fit(title)}</text>`,
      subtitle && `<text x="${LEFT}" y="${legendTop - 14}" opacity="0.75">${fit(subtitle)}</text>`,
      ...legend,
      "</g>",
    ];
    svg.querySelector("style")?.remove();
    const root = { xmlns: "http://www.w3.org/2000/svg", role: "img", color: "#1f2328", "font-size": "12" };
    for (const [name, value] of Object.entries(root)) svg.setAttribute(name, value);
    return serialize(svg, head.join(""));
  }

  toString(): string {
    return [this.options.title, this.description].filter(Boolean).join("\n");
  }
}

/** Lays the legend out in rows. */
function placeKeys(keys: readonly Key[], width: number, top: number): { x: number; y: number }[] {
  let [x, y] = [LEFT, top + 6];
  return keys.map(({ label }) => {
    const length = Math.round(42 + shorten(label, 40).length * CHARACTER_WIDTH);
    if (x > LEFT && x + length > width) [x, y] = [LEFT, y + 18];
    x += length;
    return { x: x - length, y };
  });
}

/** Strict XML, which linkedom's HTML is not, with coordinates to a hundredth of a pixel. */
function serialize(node: Node, prefix = ""): string {
  if (node.nodeType !== node.ELEMENT_NODE) return escape(node.textContent ?? "");
  const { localName, attributes, childNodes } = node as Element;
  const pairs = Array.from(attributes, ({ name, value }) => {
    const short = name === "aria-label" ? value : value.replace(/(\.\d\d)\d{2,}(?![\de])/g, "$1");
    return ` ${name}="${escape(short)}"`;
  });
  const inner = prefix + Array.from(childNodes, (child) => serialize(child)).join("");
  return `<${localName}${pairs.join("")}${inner ? `>${inner}</${localName}>` : "/>"}`;
}
