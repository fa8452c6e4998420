import type { VNode } from "preact";
import { formatNumber } from "../../../views/shared/text.js";
import type { Detail } from "../state.js";
import type { SheetName } from "../views.js";
import { useAnswer } from "./hooks.js";
import { Markup } from "./markup.js";
import { scoreText, Tabs } from "./parts.js";
import { useKept } from "./storage.js";

const TITLES: Record<SheetName | "result", string> = {
  diff: "Diff from parent",
  changes: "Ancestry",
  exchanges: "Prompts",
  result: "Result",
};

/** What stands beside the editor. None of it changes once the candidate is recorded. */
export function Sheets({ candidate }: { readonly candidate: Detail }): VNode {
  const { id, parents } = candidate;
  const [name, setName] = useKept<SheetName | "result">("sheet", "diff");
  const isOrphan = name === "diff" && parents.length === 0;
  const drawing = useAnswer("sheet", name === "result" || isOrphan ? undefined : { name, id }, { version: 0 });
  return (
    <div class="sheets">
      <Tabs
        label="About the candidate"
        tabs={Object.entries(TITLES) as [typeof name, string][]}
        active={name}
        onPick={setName}
      />
      <div class="pane" key={`${name} ${id}`}>
        {name === "result" ? (
          <Result candidate={candidate} />
        ) : isOrphan ? (
          <p class="empty">This program has no parent.</p>
        ) : (
          <Markup {...drawing} />
        )}
      </div>
    </div>
  );
}

function Result({ candidate }: { readonly candidate: Detail }): VNode {
  const { reason, heldOut, metrics, feedback, note, proposer, operator, island, parents, duplicateOf } = candidate;
  const facts = [
    ["score", scoreText(candidate)],
    ["reason", reason],
    ["held out", heldOut && scoreText(heldOut)],
    ...Object.entries(metrics).map(([name, value]) => [name, formatNumber(value)]),
    ["feedback", feedback],
    ["note", note],
    ["made by", `${proposer} (${operator}) on island ${island}`],
    ["parents", parents.join(", ")],
    ["same text as", duplicateOf],
  ];
  return <dl>{facts.map(([name, value]) => value && [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>;
}
