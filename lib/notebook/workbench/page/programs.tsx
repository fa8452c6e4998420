import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { ListName, Row } from "../state.js";
import { useBench } from "./bench.js";
import { useAnswer, useKeys } from "./hooks.js";
import { scoreTexts, Tabs } from "./parts.js";
import { useKept } from "./storage.js";

const LISTS = [
  ["elites", "Elites"],
  ["yours", "Yours"],
  ["banned", "Banned"],
] as const;

const EMPTY = { elites: "", yours: "The edits that you submit are listed here.", banned: "No program is banned." };

export function Programs(): VNode {
  const { status, drafts, selected, selectedNow, select } = useBench();
  const [name, setName] = useKept<ListName>("list", "elites");
  const { value, error, isStale } = useAnswer("list", { name }, status);
  const { rows = [], total = 0 } = value ?? {};
  const write = scoreTexts(rows);
  const pane = useRef<HTMLDivElement>(null);

  function move(by: number): void {
    const row = rows[Math.max(0, rows.findIndex(({ id }) => id === selectedNow()) + by)];
    if (row) select(row.id);
  }
  useKeys({ j: () => move(1), k: () => move(-1), b: () => select(status.best.id) });
  useEffect(() => {
    // scrollIntoView would scroll the notebook too.
    const [list, row] = [pane.current!, pane.current!.querySelector<HTMLElement>("[aria-current=true]")];
    if (!row) return;
    list.scrollTop = Math.min(
      row.offsetTop,
      Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight),
    );
  }, [selected, isStale]);

  return (
    <section class="programs" aria-label="Programs">
      <Tabs label="Lists" tabs={LISTS} active={name} onPick={setName} />
      <div ref={pane} class={isStale ? "pane stale" : "pane"}>
        {rows.map((row) => (
          <Program key={row.id} row={row} text={write(row)} />
        ))}
        {!isStale && rows.length === 0 && <p class="empty">{error ?? EMPTY[name]}</p>}
        {total > rows.length && <p class="empty">and {(total - rows.length).toLocaleString("en-US")} more</p>}
      </div>
      {drafts.ids.some((id) => id !== selected) && (
        <p class="unsent" role="group" aria-label="Edits not submitted">
          Not submitted:
          {drafts.ids.map((id) => (
            <button key={id} class="link id" onClick={() => select(id)}>
              {id}
            </button>
          ))}
        </p>
      )}
    </section>
  );
}

function Program({ row, text }: { readonly row: Row; readonly text: string }): VNode {
  const { selected, select } = useBench();
  const { id, score, origin, generation, note, pinned, banned } = row;
  return (
    <button
      class="program"
      data-id={id}
      aria-current={id === selected}
      title={`Generation ${generation}, ${origin}${note ? `: ${note}` : ""}`}
      onClick={() => select(id)}
    >
      <span class="id">{id}</span>
      <b class={score === null ? "bad" : ""}>{text}</b>
      {pinned && <span class="tag">pinned</span>}
      {banned && <span class="tag bad">banned</span>}
      {origin === "human" && <span class="tag human">human</span>}
      <span class="muted note">{note ?? (origin === "human" ? "" : origin)}</span>
    </button>
  );
}
