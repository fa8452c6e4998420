// A task that names a `carry` file hands the best construction so far to each child, as that file's text. A score then
// still follows from a program's files alone, so caches, replays and workers need know nothing of it.
import type { Files } from "../../sandbox/program.js";

/** A task, or its record. */
export interface Carrying {
  readonly carry?: string;
}

/** What the file holds before anything has been found. */
export const NOTHING_CARRIED = "null";

/** A program as its proposer sees it. */
export function withoutCarried({ carry }: Carrying, files: Files): Files {
  return carry === undefined ? files : Object.fromEntries(Object.entries(files).filter(([path]) => path !== carry));
}
