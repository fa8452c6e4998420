import { createRequire } from "node:module";

// Views are drawn synchronously, and importing the library must not load what draws them.
const require = createRequire(import.meta.url);

export const loadPlot = (): typeof import("@observablehq/plot") => require("@observablehq/plot");

export const loadHighlighter = (): typeof import("highlight.js").default => require("highlight.js/lib/common");

export const newDocument = (): Document => require("linkedom").parseHTML("<html><body></body></html>").document;
