// The shipped lessons, in a real kernel.
import assert from "node:assert/strict";
import { codeCells, type Kernel } from "./jupyter.js";

/** Runs cells that must succeed. Only `warning` may be written to standard error. */
export async function runCells(kernel: Kernel, cells: string[], warning = /^$/) {
  const results = [];
  for (const cell of cells) results.push(await kernel.run(cell));
  const outputs = results.flatMap(({ outputs }) => outputs);
  for (const { name, text } of outputs) if (name === "stderr") assert.match(text, warning);
  const charts = outputs.flatMap(({ type, data }) => (type === "display_data" && data["image/svg+xml"]) || []);
  return { results, outputs, charts, text: results.map(({ text }) => text).join("") };
}

interface Options {
  /** Texts of the lesson, and what takes their place where less work tests as much. */
  readonly less?: Record<string, string>;
  readonly warning?: RegExp;
  readonly between?: () => Promise<unknown>;
}

/**
 * Runs a lesson, and then each cell again. The first cell comes last that time: some lessons start afresh in it, and
 * the other cells must meet what the whole lesson has left behind.
 */
export async function runTwice(kernel: Kernel, name: string, { less = {}, warning, between }: Options = {}) {
  let cells = codeCells(name);
  for (const [more, fewer] of Object.entries(less)) {
    assert.ok(
      cells.some((cell) => cell.includes(more)),
      `${name} has no ${more}`,
    );
    cells = cells.map((cell) => cell.replace(more, fewer));
  }
  const first = await runCells(kernel, cells, warning);
  await between?.();
  const again = await runCells(kernel, cells.slice(1), warning);
  await runCells(kernel, cells.slice(0, 1), warning);
  return { ...first, again };
}
