import { messageOf } from "../../base/text.js";
import type { AgentState } from "../history/state.js";

/** Something in progress, which can be stopped and awaited. */
export interface Work {
  readonly controller: AbortController;
  readonly finished: Promise<void>;
}

/** What the agents of a tree are doing in this process. None of it is stored. */
export class Scheduler {
  /** Each agent does one thing at a time. */
  readonly busy = new Map<AgentState, Work>();
  /** Agents that are being ended, and must start nothing. */
  readonly ending = new Set<AgentState>();
  /** What a call that waits for other agents is waiting for, by the call's id. */
  readonly waits = new Map<string, () => boolean>();
  /** Tells the loop to look again for agents that can move. */
  wake = (): void => {};
  /** Stops every agent's move at once, and has the loop throw `reason`. */
  halt: (reason: Error) => void = () => {};
  /** Whether a call that cannot be run again was stopped in the middle. */
  hasCutShort = false;
  readonly #cleanUps = new Map<string, (() => void | Promise<void>)[]>();

  /** `whenQuiet` is called once no tool has anything running. */
  constructor(private readonly whenQuiet: () => Promise<unknown>) {}

  onEnd({ id }: AgentState, cleanUp: () => void | Promise<void>): void {
    this.#cleanUps.set(id, [...(this.#cleanUps.get(id) ?? []), cleanUp]);
  }

  /** Ends what the tools of these agents (default: all) have left running. One failure does not keep the rest from running. */
  async cleanUp(agents?: readonly AgentState[]): Promise<void> {
    for (const id of agents?.map(({ id }) => id) ?? [...this.#cleanUps.keys()]) {
      const steps = this.#cleanUps.get(id) ?? [];
      this.#cleanUps.delete(id);
      for (const step of steps.reverse()) {
        try {
          await step();
        } catch (error) {
          console.warn(`evosage: a clean-up of the agent ${id} failed: ${messageOf(error)}`);
        }
      }
    }
    if (this.#cleanUps.size === 0) await this.whenQuiet();
  }
}
