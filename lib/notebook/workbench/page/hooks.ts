import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../state.js";
import { call, type CallName, Disconnected, type Input, type Result } from "./connection.js";

const POLL_MS = 400;
/** A question that a kernel had before its restart is never answered, so polling does not wait for longer. */
const PATIENCE_MS = 5000;

/** The run's status, kept fresh. Polling holds none of the few connections that a browser allows to one host. */
export function useStatus(): { status?: Status; trouble?: string; refresh(): Promise<void> } {
  const [state, setState] = useState<{ status?: Status; trouble?: string }>({});
  const order = useRef({ asked: 0, shown: 0 }).current;
  async function refresh(): Promise<void> {
    const turn = ++order.asked;
    const next = await call("status", {}).then(
      (status) => ({ status, trouble: undefined }),
      (error: Error) => ({ trouble: error.message }),
    );
    if (turn < order.shown) return;
    order.shown = turn;
    setState((old) => (JSON.stringify({ ...old, ...next }) === JSON.stringify(old) ? old : { ...old, ...next }));
  }
  useEffect(() => {
    const poll = async (): Promise<void> => {
      if (!document.hidden || order.asked === 0) {
        await Promise.race([refresh(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
      }
      setTimeout(poll, POLL_MS);
    };
    void poll();
  }, []);
  return { ...state, refresh };
}

interface Answer<Value> {
  readonly value?: Value;
  readonly error?: string;
  /** Whether it is for another input than the present one. */
  readonly isStale: boolean;
}

/**
 * The answer to a call, asked again when `version` changes. One request is in flight at a time, and while the run is
 * going a slow drawing waits nine times as long as it took, so that watching takes a tenth of the kernel's time at most.
 */
export function useAnswer<Name extends CallName>(
  name: Name,
  input: Input<Name> | undefined,
  { version, running }: { readonly version: unknown; readonly running?: boolean },
): Answer<Result<Name>> {
  const key = JSON.stringify(input);
  const [answer, setAnswer] = useState<{ key?: string; version?: unknown; value?: Result<Name>; error?: string }>({});
  const pace = useRef({ isBusy: false, next: 0 }).current;
  useEffect(() => {
    if (!input || pace.isBusy || (answer.key === key && answer.version === version)) return;
    async function ask(): Promise<void> {
      pace.isBusy = true;
      const outcome = await call(name, input!).then(
        (value) => ({ value }),
        (error: Error) => (error instanceof Disconnected ? { value: answer.value } : { error: error.message }),
      );
      const { milliseconds = 0 } = Object("value" in outcome && outcome.value);
      Object.assign(pace, { isBusy: false, next: performance.now() + 9 * milliseconds });
      setAnswer({ key, version, ...outcome });
    }
    const timer = setTimeout(ask, running && answer.key === key ? pace.next - performance.now() : 0);
    return () => clearTimeout(timer);
  }, [key, version, running, answer]);
  return { ...answer, isStale: answer.key !== key };
}

/** An element's inner size, once it has settled. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } | undefined {
  const [size, setSize] = useState<{ width: number; height: number }>();
  useLayoutEffect(() => {
    let timer: number | undefined;
    const observer = new ResizeObserver(() => {
      const { offsetWidth: width, offsetHeight: height } = element.current!;
      const delay = timer === undefined ? 0 : 150;
      clearTimeout(timer);
      if (width > 0) timer = window.setTimeout(() => setSize({ width, height }), delay);
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Plain keys that act when no text is being typed. */
export function useKeys(keys: Readonly<Record<string, () => unknown>>): void {
  const latest = useRef(keys);
  latest.current = keys;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).closest(
        "input:not([type=checkbox]), select, textarea, .cm-editor, dialog",
      );
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !latest.current[event.key]) return;
      event.preventDefault();
      if (!event.repeat || "jk".includes(event.key)) latest.current[event.key]();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
