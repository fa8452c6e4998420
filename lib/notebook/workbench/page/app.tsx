import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../state.js";
import { type Bench, BenchContext } from "./bench.js";
import { call, type CallName } from "./connection.js";
import { Desk } from "./desk.js";
import { useDrafts } from "./drafts.js";
import { useStatus } from "./hooks.js";
import { Overview } from "./overview.js";
import { Programs } from "./programs.js";
import { useKept } from "./storage.js";
import { Toolbar } from "./toolbar.js";

const BETWEEN_GENERATIONS: readonly CallName[] = ["edit", "pin", "unpin", "ban", "unban", "hint", "unhint"];
const AGAIN = parent === window ? "Call workbench(run) for a new link." : "Run the cell again.";

export function App(): VNode {
  const { status, trouble, refresh } = useStatus();
  if (status) return <Workbench key={status.run} {...{ status, trouble, refresh }} />;
  return <p class="empty">{trouble ? `${trouble} ${AGAIN}` : "Connecting…"}</p>;
}

function Workbench(props: { status: Status; trouble?: string; refresh(): Promise<void> }): VNode {
  const { status, trouble, refresh } = props;
  const drafts = useDrafts(status.run);
  // The best at first, but not whichever is best later: nothing moves under a person who reads or types.
  const [selected, select] = useKept(`${status.run} selected`, useRef(status.best.id).current);
  const [message, setMessage] = useState<{ text: string; isError?: boolean }>();
  const [waiting, setWaiting] = useState(0);
  // A run that is started again may stop for the same reason before the next status, and that is news too.
  const [starts, setStarts] = useState(0);

  useEffect(() => select(selected), []);
  useEffect(() => void (document.title = `${status.folder} · evosage workbench`), []);
  useEffect(() => void (status.error && setMessage({ text: status.error, isError: true })), [status.error, starts]);
  useEffect(() => {
    // In a notebook the drafts outlive the frame. A page's go with its tab.
    onbeforeunload = parent === window && drafts.ids.length > 0 ? (event) => event.preventDefault() : null;
  }, [drafts.ids.length]);

  const bench: Bench = {
    ...{ status, drafts, selected, select, refresh },
    isWaiting: waiting > 0,
    tell: (text) => setMessage({ text }),
    async act(name, input) {
      const count = Number(BETWEEN_GENERATIONS.includes(name));
      setMessage(undefined);
      setWaiting((others) => others + count);
      const result = await call(name, input).then(
        (value) => ({ value }),
        (error: Error) => void setMessage({ text: error.message, isError: true }),
      );
      await refresh();
      setWaiting((all) => all - count);
      if (result && name === "start") setStarts((earlier) => earlier + 1);
      return result;
    },
  };
  return (
    <BenchContext.Provider value={bench}>
      <Toolbar isConnected={!trouble} />
      {trouble && (
        <p class="banner error" role="alert">
          {trouble} {drafts.ids.length > 0 && "Copy any edit that you want to keep."} {AGAIN}
        </p>
      )}
      {message && !trouble && (
        <p class={message.isError ? "banner error" : "banner"} role="alert">
          <span>{message.text}</span>
          <button class="quiet" aria-label="Dismiss" onClick={() => setMessage(undefined)}>
            ✕
          </button>
        </p>
      )}
      {waiting > 0 && status.questions.length > 0 && (
        <p class="banner">Your change waits for this generation, which waits for your reply. Answer, or pause.</p>
      )}
      <div class="upper">
        <Overview />
        <Programs />
      </div>
      <Desk />
    </BenchContext.Provider>
  );
}
