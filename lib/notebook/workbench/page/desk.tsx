import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Detail } from "../state.js";
import { useBench } from "./bench.js";
import { call } from "./connection.js";
import { Editor } from "./editor.js";
import { useAnswer, useKeys } from "./hooks.js";
import { Gain, scoreText, Tabs } from "./parts.js";
import { Sheets } from "./sheets.js";
import { Trial } from "./trial.js";

/** The selected candidate: what it is, its code to edit, and how it came about. */
export function Desk(): VNode {
  const { status, drafts, selected } = useBench();
  const { value: candidate, error } = useAnswer("candidate", { id: selected }, status);
  const [chosen, choose] = useState("");
  if (!candidate) return <section class="desk empty">{error}</section>;

  const { id, files, entry } = candidate;
  const path = Object.hasOwn(files, chosen) ? chosen : entry;
  const draft = drafts.get(id) ?? {};
  function change(text: string): void {
    const next = { ...drafts.get(id), [path]: text };
    if (text === files[path]) delete next[path];
    drafts.set(id, next);
  }
  const tabs = Object.keys(files).map((name) => [name, Object.hasOwn(draft, name) ? `${name} ●` : name] as const);
  return (
    <section class="desk" aria-label="Selected candidate">
      <Heading candidate={candidate} isCurrent={id === selected} />
      <div class="split">
        <div class="code">
          <Tabs label="Files" tabs={tabs} active={path} onPick={choose}>
            {drafts.get(id) && (
              <button class="link" title="Undo in the editor brings it back" onClick={() => drafts.set(id, {})}>
                Discard edit
              </button>
            )}
          </Tabs>
          {Object.hasOwn(files, path) ? (
            <Editor
              name={`${status.run} ${id} ${path}`}
              path={path}
              original={files[path]}
              text={draft[path] ?? files[path]}
              onChange={change}
            />
          ) : (
            <p class="empty">This proposal gave no program. {candidate.reason}</p>
          )}
        </div>
        <Sheets candidate={candidate} />
      </div>
      <Trial candidate={candidate} isCurrent={id === selected} />
    </section>
  );
}

/** For a moment after a selection the last candidate is still shown. It is not current then, and takes no click. */
function Heading({ candidate, isCurrent }: { readonly candidate: Detail; readonly isCurrent: boolean }): VNode {
  const { act, select, selectedNow, tell, isWaiting, status } = useBench();
  const { id, score, parents, parentScore, origin, generation, note, pinned, banned } = candidate;
  const [descendants, setDescendants] = useState(false);
  useEffect(() => setDescendants(false), [id]);
  const family = useAnswer("family", descendants && !banned ? { id } : undefined, status);
  const isFree = isCurrent && !isWaiting;
  const canPin = isFree && (pinned || (score !== null && !banned));

  const pin = ({ id, pinned }: Detail): unknown =>
    act(pinned ? "unpin" : "pin", { id }, `${pinned ? "Unpinned" : "Pinned"} ${id}.`);
  async function ban(): Promise<void> {
    const done = await act(banned ? "unban" : "ban", { id, descendants });
    setDescendants(false);
    if (done) tell(done.value.text);
  }
  /** A key is meant for the selection, even if that has not been drawn yet. */
  const onSelected = (action: (selected: Detail) => unknown) => (): unknown =>
    selectedNow() === id ? action(candidate) : call("candidate", { id: selectedNow() }).then(action, () => {});
  useKeys({ p: onSelected(pin), u: onSelected(({ parents }) => parents[0] && select(parents[0])) });
  return (
    <div class="heading">
      <h2 class="id">{id}</h2>
      <b class={score === null ? "bad" : ""}>{scoreText(candidate)}</b>
      {parents.length > 0 && (
        <span>
          <Gain score={score} over={parentScore} /> from{" "}
          <button class="link id" title="Show the parent (U)" onClick={() => select(parents[0])}>
            {parents[0]}
          </button>
        </span>
      )}
      <span class={origin === "human" ? "tag human" : "tag"}>{origin}</span>
      {banned && <span class="tag bad">banned</span>}
      <span class="muted note" title={note ?? ""}>
        generation {generation}
        {note && ` · ${note}`}
      </span>
      <button
        disabled={!canPin}
        title="A pinned program stays among the elites, and breeds more (P)"
        onClick={() => pin(candidate)}
      >
        {pinned ? "Unpin" : "Pin"}
      </button>
      <button disabled={!isFree} title="A banned program no longer breeds or counts as the best" onClick={ban}>
        {banned ? "Unban" : descendants && !family.isStale ? `Ban ${family.value}` : "Ban"}
      </button>
      <label class="muted" title="Ban or unban all that descends from it too">
        <input type="checkbox" checked={descendants} onChange={() => setDescendants(!descendants)} /> with descendants
      </label>
    </div>
  );
}
