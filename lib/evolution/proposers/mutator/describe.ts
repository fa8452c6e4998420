import type { Draft } from "./draft.js";
import { type Expression, simplify } from "./expression.js";
import type { Site } from "./outline.js";

/** Code on one line, cut to fit in a note. */
export function brief(text: string): string {
  const line = text.replace(/\s+/g, " ");
  return line.length > 60 ? `${line.slice(0, 59)}…` : line;
}

/** Changes a site and returns a note of the change, if the draft accepts it. */
export function rewrite(draft: Draft, site: Site, expression: Expression): string | undefined {
  if (!draft.change(site, expression)) return undefined;
  return `${brief(site.expression.text!)} → ${brief(draft.language.print(simplify(expression)))}`;
}
