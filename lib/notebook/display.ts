import { channel } from "node:diagnostics_channel";
import type { View } from "../views/shared/view.js";

interface Tslab {
  newDisplay(): { raw(mime: string, data: string): void };
}

/** The kernel publishes here just before it reports that a cell has finished. */
export const cellEnd = channel("evosage:cell-end");

/** The running kernel's own copy of tslab, or undefined outside Jupyter. */
function kernel(): Tslab | undefined {
  return (globalThis as { __tslab__?: { require(name: string): Tslab } }).__tslab__?.require("tslab");
}

/** A new output. In Jupyter each view replaces the last; elsewhere each is printed as text. */
export function newOutput(): (view: View) => void {
  const display = kernel()?.newDisplay();
  return (view) => (display ? display.raw(view.mime, view.markup) : console.log(view.toString()));
}
