import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Outcome } from "../../../evolution/program/candidate.js";
import { formatNumber } from "../../../views/shared/text.js";
import type { Detail } from "../state.js";
import { useBench } from "./bench.js";
import { call } from "./connection.js";
import { Gain, MOD, scoreText } from "./parts.js";
import { recall, useTyped } from "./storage.js";

interface Verdict {
  /** The candidate and the edit that it is shown with. */
  readonly id: string;
  readonly edit: string;
  readonly outcome: Outcome;
  readonly against: Detail;
  /** What became of the edit. */
  readonly fate: string;
}

/** Tries or submits the edit, and says how it did. */
export function Trial({ candidate, isCurrent }: { readonly candidate: Detail; readonly isCurrent: boolean }): VNode {
  const bench = useBench();
  const { status, drafts, act, isWaiting } = bench;
  const { id } = candidate;
  const [note, setNote] = useTyped(`${status.run} note ${id}`);
  const [verdict, setVerdict] = useState<Verdict>();
  const [doing, setDoing] = useState<"try" | "submit">();
  const editOf = (of: string): string => JSON.stringify(drafts.get(of) ?? {});
  const canTry = isCurrent && !doing && Object.keys(candidate.files).length > 0;
  const canSubmit = isCurrent && !doing && !isWaiting && drafts.get(id) !== undefined;

  async function attempt(): Promise<void> {
    if (!canTry) return;
    const edit = editOf(id);
    setDoing("try");
    const tried = await act("try", { id, files: drafts.get(id) ?? {} });
    setDoing(undefined);
    setVerdict(tried && { id, edit, outcome: tried.value, against: candidate, fate: "Tried, not recorded" });
  }

  async function submit(): Promise<void> {
    if (!canSubmit) return;
    const edit = editOf(id);
    setDoing("submit");
    const child = (await act("edit", { id, files: drafts.get(id)!, note: note.trim() || undefined }))?.value;
    setDoing(undefined);
    if (!child) return;
    const isNoteLeft = Boolean(note.trim()) && child.note !== note.trim();
    const fate = `${child.isNew ? "Recorded" : "Already recorded"} as ${child.id}${isNoteLeft ? ", without this note" : ""}`;
    const result = { outcome: child, against: candidate, fate };
    if (bench.selectedNow() !== id) bench.tell(`Your edit of ${id}: ${fate}.`);
    // An edit that failed stays to be mended, and so does whatever was typed but is not in the record.
    const isTypedOn = editOf(id) !== edit || (recall(`${status.run} note ${id}`) ?? "") !== note;
    if (child.score === null || isTypedOn || isNoteLeft) return setVerdict({ id, edit, ...result });
    drafts.set(id, {});
    setNote("");
    if (bench.selectedNow() !== id) return;
    setVerdict({ id: child.id, edit: "{}", ...result });
    bench.select(child.id);
  }

  const latest = useRef({ attempt, submit });
  latest.current = { attempt, submit };
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const [mod, shift] = [event.ctrlKey || event.metaKey, event.shiftKey];
      if (event.key !== "Enter" || !(mod || shift) || (event.target as Element).closest("textarea, dialog")) return;
      event.preventDefault();
      event.stopPropagation();
      void (mod && shift ? latest.current.submit() : latest.current.attempt());
    };
    // Captured, since the editor has its own use for these keys.
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, []);

  const progress =
    doing === "try" ? "Trying…" : status.running ? "Scoring, then waiting for this generation to end…" : "Scoring…";
  return (
    <footer>
      <output aria-label="Verdict">
        {doing ? (
          <span class="muted">{progress}</span>
        ) : verdict?.id === id ? (
          <Said verdict={verdict} isStale={verdict.edit !== editOf(id)} />
        ) : (
          <span class="muted">
            {drafts.get(id) ? `${MOD}+Enter tries it, and records nothing.` : "Edit the code, try it, then submit it."}
          </span>
        )}
      </output>
      {doing && (
        <button title="Stop scoring it" onClick={() => call("stop", {}).catch(() => {})}>
          Stop
        </button>
      )}
      <button title={`Score it without recording (${MOD}+Enter)`} disabled={!canTry} onClick={attempt}>
        Try
      </button>
      <input
        aria-label="Note"
        placeholder="Note: why this change?"
        maxLength={4000}
        value={note}
        onInput={(event) => setNote(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && submit()}
      />
      <button
        class="primary"
        title={`Record it, and let it breed (${MOD}+Shift+Enter)`}
        disabled={!canSubmit}
        onClick={submit}
      >
        Submit
      </button>
    </footer>
  );
}

function Said({ verdict: { outcome, against, fate }, isStale }: { verdict: Verdict; isStale: boolean }): VNode {
  const { score, status, reason, metrics, feedback } = outcome;
  const details = [...Object.entries(metrics).map(([name, value]) => `${name} ${formatNumber(value)}`), feedback ?? ""];
  return (
    <span class={isStale ? "stale" : ""} title={details.join("\n").trim()}>
      {isStale ? "Before your last change: " : `${fate}: `}
      {score === null ? (
        <span class="bad">
          {status}: {reason}
        </span>
      ) : (
        <>
          <b>{formatNumber(score)}</b> <Gain score={score} over={against.score} /> against {scoreText(against)} of{" "}
          {against.id}
        </>
      )}
    </span>
  );
}
