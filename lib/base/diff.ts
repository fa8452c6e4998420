import { createRequire } from "node:module";
import type { StructuredPatchHunk } from "diff";

const require = createRequire(import.meta.url);

/** On first use, to keep importing the package quick. */
export const loadDiff = (): typeof import("diff") => require("diff");

/** The lines of a hunk as git writes it, where an empty range is named by the line before it. */
export function hunkLines({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string[] {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...lines];
}
