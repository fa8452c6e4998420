import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { joined } from "../../../views/shared/text.js";
import type { Status } from "../state.js";
import { type Bench, BenchContext } from "./bench.js";
import { call, type CallName } from "./connection.js";
import { Desk } from "./desk.js";
import { useDrafts } from "./drafts.js";
import { useStatus } from "./hooks.js";
import { isHosted } from "./outside.js";
import { Overview } from "./overview.js";
import { Programs } from "./programs.js";
import { recall, useKept } from "./storage.js";
import { Toolbar } from "./toolbar.js";

const BETWEEN_GENERATIONS: readonly CallName[] = ["edit", "pin", "unpin", "ban", "unban", "hint", "unhint"];
const AGAIN = isHosted ? "Run the cells above, and then this one." : "Call workbench(run) for a new link.";

export function App({ isInCell }: { readonly isInCell: boolean }): VNode {
  const { status, trouble, refresh } = useStatus();
  if (status) return <Workbench key={status.run} {...{ status, trouble, refresh, isInCell }} />;
  return <p class="empty">{trouble ? `${trouble} ${AGAIN}` : "Connecting…"}</p>;
}

function Workbench(props: { status: Status; trouble?: string; refresh(): Promise<void>; isInCell: boolean }): VNode {
  const { status, trouble, refresh, isInCell } = props;
  const drafts = useDrafts(status.run);
  // The best at first, but not whichever is best later: nothing moves under a person who reads or types.
  const [selected, select] = useKept(`${status.run} selected`, useRef(status.best.id).current);
  const [message, setMessage] = useState<{ text: string; isError?: boolean }>();
  const [news, setNews] = useState("");
  const [waiting, setWaiting] = useState(0);
  const [scoring, setScoring] = useState(0);
  // A run that is started again may stop for the same reason before the next status, and that is news too.
  const [starts, setStarts] = useState(0);

  useEffect(() => select(selected), []);
  useEffect(() => void (document.title = `${status.folder} · evosage workbench`), []);
  useEffect(() => void (status.error && setMessage({ text: status.error, isError: true })), [status.error, starts]);
  useEffect(() => {
    // A later workbench has another port, whose page cannot see what this one kept.
    onbeforeunload = !isHosted && drafts.ids.length > 0 ? (event) => event.preventDefault() : null;
  }, [drafts.ids.length]);
  const reported = useRef(status.generation);
  const isStopped = useRef(false);
  isStopped.current = Boolean(status.error);
  useEffect(() => {
    if (reported.current === status.generation) return;
    reported.current = status.generation;
    call("generation", {}).then(
      (report) => (report.isError && !isStopped.current ? setMessage(report) : setNews(report.text)),
      () => {},
    );
  }, [status.generation]);

  const bench: Bench = {
    ...{ status, drafts, selected, select, refresh },
    isWaiting: waiting > 0,
    isScoring: scoring > 0,
    selectedNow: () => recall(`${status.run} selected`) ?? selected,
    tell: (text, isError) => setMessage({ text, isError }),
    async act(name, input, done) {
      const scores = Number(name === "try" || name === "edit");
      setScoring((others) => others + scores);
      const count = Number(BETWEEN_GENERATIONS.includes(name));
      setMessage(undefined);
      setWaiting((others) => others + count);
      const result = await call(name, input).then(
        (value) => ({ value }),
        (error: Error) => void setMessage({ text: error.message, isError: true }),
      );
      if (result && done) setMessage({ text: done });
      await refresh();
      setScoring((all) => all - scores);
      setWaiting((all) => all - count);
      if (result && name === "start") setStarts((earlier) => earlier + 1);
      return result;
    },
  };
  // A line of its own, so that nothing moves when it changes.
  const said = joined(!message?.isError && message?.text, news);
  return (
    <BenchContext.Provider value={bench}>
      <Toolbar isConnected={!trouble} isInCell={isInCell} />
      {trouble && (
        <p class="banner error" role="alert">
          {trouble}{" "}
          {drafts.ids.length > 0 && (isHosted ? "Your edits are kept." : "Copy any edit that you want to keep.")}{" "}
          {AGAIN}
        </p>
      )}
      {message?.isError && !trouble && (
        <p class="banner error" role="alert">
          <span>{message.text}</span>
          <button class="quiet" aria-label="Dismiss" onClick={() => setMessage(undefined)}>
            ✕
          </button>
        </p>
      )}
      {waiting > 0 && status.questions.length > 0 && (
        <p class="banner">Your change waits for this generation, which waits for your reply. Answer, or pause.</p>
      )}
      {status.pauses.map(({ model, seconds }) => (
        <p key={model} class="banner">
          {model} is at its rate limit, so its calls wait {seconds} s. Nothing is lost.
        </p>
      ))}
      <p class="said" aria-live="polite" title={said}>
        {said}
      </p>
      <div class="upper">
        <Overview />
        <Programs />
      </div>
      <Desk />
    </BenchContext.Provider>
  );
}
