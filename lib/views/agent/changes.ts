import type { Agent } from "../../agent/agent.js";
import { patchView } from "../shared/diff.js";
import { heading, paragraph } from "../shared/html.js";
import { count } from "../shared/text.js";
import { type Html, stack } from "../shared/view.js";

/** What an agent has changed, if anything, and how to take it back. */
export function changeViews(source: object): Html[] {
  const agent = source as Partial<Pick<Agent, "changes" | "maskedDiff">>;
  const changes = agent.changes?.() ?? [];
  if (changes.length === 0) return [];
  const list = changes.map(({ path, change, ignored }) => `${path} (${change}${ignored ? ", in no patch" : ""})`);
  const patch = agent.maskedDiff!();
  return [
    stack(
      heading(`${count(changes.length, "file")} changed`),
      paragraph(list.join(", ")),
      ...(patch
        ? [patchView(patch), paragraph("agent.diff() returns this patch, and agent.undo() takes it back.")]
        : []),
    ),
  ];
}
