import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useBench } from "./bench.js";
import { call } from "./connection.js";
import { MOD, submitting } from "./parts.js";
import { recall, useTyped } from "./storage.js";

interface Closable {
  onClose(): void;
}

function Dialog({ title, onClose, children }: Closable & { title: string; children: ComponentChildren }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current!.showModal(), []);
  const close = (): void => element.current!.close();
  return (
    <dialog
      ref={element}
      aria-label={title}
      onClose={onClose}
      onMouseDown={(event) => event.target === element.current && close()}
    >
      <div>
        <h2>{title}</h2>
        {children}
        <button class="quiet close" aria-label="Close" onClick={close}>
          ✕
        </button>
      </div>
    </dialog>
  );
}

export function HintDialog({ onClose }: Closable): VNode {
  const { status, act, isWaiting } = useBench();
  const [text, setText] = useTyped(`${status.run} hint`);
  async function add(): Promise<void> {
    // It may wait for the generation under way, and the dialog would be in the way of whatever that needs.
    onClose();
    const added = await act("hint", { text }, "The hint is added.");
    // Another may have been begun meanwhile.
    if (added && recall(`${status.run} hint`) === text) setText("");
  }
  return (
    <Dialog title="Hints" onClose={onClose}>
      <p class="muted">
        A hint is added to every prompt from the next generation on.
        {status.models.length === 0 && " This run has no model, and the built-in mutator does not read hints."}
      </p>
      <form class="row" onSubmit={submitting(add)}>
        <input
          aria-label="Hint"
          placeholder="Try momentum."
          maxLength={4000}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button class="primary" disabled={!text.trim() || isWaiting}>
          Add hint
        </button>
      </form>
      {status.hints.map((hint) => (
        <p key={hint} class="row hint">
          <span>{hint}</span>
          <button disabled={isWaiting} onClick={() => act("unhint", { text: hint }, "The hint is withdrawn.")}>
            Withdraw
          </button>
        </p>
      ))}
    </Dialog>
  );
}

export function ForkDialog({ onClose }: Closable): VNode {
  const { status, tell } = useBench();
  const [name, setName] = useTyped(`${status.run} fork`);
  const form = useRef<HTMLFormElement>(null);
  const [outcome, setOutcome] = useState<{ code?: string; generation?: number; error?: string; isBusy?: boolean }>({});
  async function fork(): Promise<void> {
    const fields = new FormData(form.current!);
    const number = (name: string): number | undefined => (fields.get(name) ? Number(fields.get(name)) : undefined);
    setOutcome({ isBusy: true });
    const input = { name: String(fields.get("name")).trim(), generation: number("generation"), seed: number("seed") };
    const made: typeof outcome = await call("fork", input).catch((error: Error) => ({ error: error.message }));
    setOutcome(made);
    if (made.code) setName("");
    // The dialog may have been closed meanwhile.
    if (made.code || !form.current) tell(made.error ?? `Forked into ${input.name}: ${made.code}`, !made.code);
  }
  return (
    <Dialog title="Fork" onClose={onClose}>
      <p class="muted">
        Copies the history into a new folder beside this run's. With the same seed it repeats this run until you change
        something.
      </p>
      <form ref={form} class="row" onSubmit={submitting(fork)}>
        <label class="wide">
          Folder name
          <input
            name="name"
            required
            defaultValue={name || `${status.folder}-b`}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
        <label>
          Generation
          <input name="generation" type="number" min={0} max={status.generation} placeholder="now" />
        </label>
        <label>
          Seed
          <input name="seed" type="number" placeholder="same" />
        </label>
        <button class="primary" disabled={outcome.isBusy}>
          Make the fork
        </button>
      </form>
      {outcome.isBusy && (
        <p class="muted">
          {status.questions.length > 0
            ? "The fork waits for this generation, which waits for your reply. Close this, and answer or pause."
            : "Copying the history, once the work under way has ended…"}
        </p>
      )}
      {outcome.error && <p class="bad">{outcome.error}</p>}
      {outcome.code && (
        <>
          <p>Forked at generation {outcome.generation}. Open it in a cell:</p>
          <pre>{outcome.code}</pre>
        </>
      )}
    </Dialog>
  );
}

const KEYS = [
  [`${MOD}+Enter, Shift+Enter`, "Try the edit, without recording it"],
  [`${MOD}+Shift+Enter`, "Submit the edit"],
  [`${MOD}+F, ${MOD}+Z, ${MOD}+/`, "Find, undo, comment"],
  ["E, Escape", "Enter the editor, leave it"],
  ["Escape", "Give the keyboard back to the notebook"],
  ["S", "Step"],
  ["R", "Run or pause"],
  ["J, K", "Next or previous in the list"],
  ["B, U", "The best program; up to the parent"],
  ["P", "Pin or unpin"],
  ["H, F", "Hints, fork"],
];

export function KeysDialog({ onClose }: Closable): VNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl>{KEYS.map(([keys, effect]) => [<dt>{keys}</dt>, <dd>{effect}</dd>])}</dl>
    </Dialog>
  );
}
