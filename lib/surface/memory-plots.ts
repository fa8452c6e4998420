import { memory } from "../views/memory/graph.js";

export const memoryPlots = { memory };
