import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Status } from "../state.js";
import type { CallName, Input, Result } from "./connection.js";
import type { Drafts } from "./drafts.js";

/** What every part of the page shares. */
export interface Bench {
  readonly status: Status;
  readonly drafts: Drafts;
  readonly selected: string;
  /** The selection at this instant. A key may come before the page has been drawn again. */
  selectedNow(): string;
  select(id: string): void;
  /** Makes a call that changes the run, and then says `done`. A failure is shown, and gives undefined. */
  act<Name extends CallName>(
    name: Name,
    input: Input<Name>,
    done?: string,
  ): Promise<{ value: Result<Name> } | undefined>;
  /** Whether a change by hand has yet to be recorded. They wait for the generation under way, so one at a time. */
  readonly isWaiting: boolean;
  /** Whether a try or an edit is being scored. */
  readonly isScoring: boolean;
  /** Shows a message until the next action. */
  tell(text: string, isError?: boolean): void;
  refresh(): Promise<void>;
}

export const BenchContext = createContext<Bench>(undefined as never);

export const useBench = (): Bench => useContext(BenchContext);
