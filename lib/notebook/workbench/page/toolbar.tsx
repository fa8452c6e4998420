import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count, formatScore } from "../../../views/shared/text.js";
import type { Status } from "../state.js";
import { useBench } from "./bench.js";
import { ForkDialog, HintDialog, KeysDialog } from "./dialogs.js";
import { useKeys } from "./hooks.js";
import { tellHost } from "./outside.js";
import { useKept } from "./storage.js";

export function Toolbar({ isConnected, isInCell }: { isConnected: boolean; isInCell: boolean }): VNode {
  const { status, act, select, tell, isScoring } = useBench();
  const [length, setLength] = useKept("generations", "10");
  const [dialog, setDialog] = useState<"hint" | "fork" | "keys">();
  const [isStepping, setStepping] = useState(false);
  const isBusy = status.running || isStepping;

  async function step(): Promise<void> {
    if (isBusy) return;
    setStepping(true);
    await act("step", {});
    setStepping(false);
  }

  async function runOrPause(): Promise<unknown> {
    if (isBusy) return act("pause", {}, "Paused. The work of an unfinished generation is kept.");
    if (!/^\s*([1-9]\d{0,8})?\s*$/.test(length))
      return tell("Give a number of generations, or none to run until paused.", true);
    const generation = length.trim() ? status.generation + Number(length) : undefined;
    return act(
      "start",
      { generation },
      generation ? `Set to run to generation ${generation}.` : "Set to run until paused.",
    );
  }

  useKeys({
    s: step,
    r: runOrPause,
    h: () => setDialog("hint"),
    f: () => setDialog("fork"),
    ...(isInCell && { Escape: () => tellHost({ type: "leave" }) }),
    "?": () => setDialog("keys"),
  });
  const states = [
    [!isConnected, "ended", "ended"],
    [status.questions.length > 0, "waiting", "waiting for you"],
    [isBusy && status.pauses.length > 0, "limited", "rate-limited"],
    [isBusy, "running", "running"],
    [isScoring, "scoring", "scoring your edit"],
    [true, "paused", "paused"],
  ] as const;
  const [, state, words] = states.find(([holds]) => holds)!;
  const close = (): void => setDialog(undefined);
  return (
    <header>
      <div class="facts">
        <h1>
          {status.task} {status.folder !== status.task && <span class="muted">in {status.folder}</span>}
        </h1>
        <span class={`state ${state}`} role="status">
          {words}
        </span>
        <span>
          Generation <b>{status.generation.toLocaleString("en-US")}</b>
        </span>
        <button class="link" title="Show the best program (B)" onClick={() => select(status.best.id)}>
          best <b>{formatScore(status.best)}</b>
        </button>
        <span class="muted" title={status.models.join(", ")}>
          {spending(status)}
        </span>
      </div>
      <fieldset class="controls" disabled={!isConnected}>
        <button title="One more generation (S)" disabled={isBusy} onClick={step}>
          Step
        </button>
        <span class="joined">
          <button
            class="primary run"
            title={isBusy ? "Stop at once (R)" : "Evolve in the background (R)"}
            onClick={runOrPause}
          >
            {isBusy ? "Pause" : "Run"}
          </button>
          <input
            aria-label="Generations to run"
            title="Generations to run. Leave it empty to run until paused."
            placeholder="∞"
            inputMode="numeric"
            value={length}
            onInput={(event) => setLength(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && !isBusy && runOrPause()}
          />
        </span>
        <button title="Add a line to the model's prompts (H)" onClick={() => setDialog("hint")}>
          Hints{status.hints.length > 0 && ` (${status.hints.length})`}
        </button>
        <button title="Branch into a new run (F)" onClick={() => setDialog("fork")}>
          Fork
        </button>
        {isInCell && (
          <button
            class="quiet"
            aria-label="Open as a page"
            title="Open as a page"
            onClick={() => tellHost({ type: "open" })}
          >
            ↗
          </button>
        )}
        <button
          class="quiet"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts (?)"
          onClick={() => setDialog("keys")}
        >
          ?
        </button>
      </fieldset>
      {dialog === "hint" && <HintDialog onClose={close} />}
      {dialog === "fork" && <ForkDialog onClose={close} />}
      {dialog === "keys" && <KeysDialog onClose={close} />}
    </header>
  );
}

/** What has been spent, of each thing that is used or limited. */
function spending({ spent, limits, models }: Status): string {
  const formats = {
    usd: (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`,
    tokens: (tokens: number) => count(tokens, "token"),
    calls: (calls: number) => count(calls, "call"),
    seconds: (seconds: number) => (seconds < 600 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`),
  };
  const parts = (["usd", "tokens", "calls", "seconds"] as const)
    .filter((name) => spent[name] > 0 || limits[name] !== undefined)
    .map(
      (name) => formats[name](spent[name]) + (limits[name] === undefined ? "" : ` of ${formats[name](limits[name])}`),
    );
  return [...(models.length === 0 ? ["no model"] : []), ...parts].join(" · ");
}
