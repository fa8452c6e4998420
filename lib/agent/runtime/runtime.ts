import type { Memory } from "../../memory/memory.js";
import type { Budget } from "../../models/budget/budget.js";
import type { EventLog } from "../history/log.js";
import type { State } from "../history/state.js";
import type { Permissions } from "../permissions/permissions.js";
import type { StandardToolset } from "../toolkits/standard.js";
import type { Scheduler } from "./scheduler.js";

/** The parts of an open tree of agents. A function that needs only some of them names those, with `Pick`. */
export interface Runtime {
  readonly state: State;
  readonly log: EventLog;
  readonly permissions: Permissions;
  readonly scheduler: Scheduler;
  readonly toolset: StandardToolset;
  /** What the prompt says of the surroundings. It is fixed at an opening, for the sake of the caches. */
  readonly briefing: { readonly skills?: string };
  readonly budget: Budget;
  readonly memory: Memory | undefined;
  /** `AgentOptions` says what each one means. */
  readonly settings: Readonly<Record<"maxDepth" | "maxAgents" | "maxTurns" | "maxResult" | "maxContext", number>> & {
    readonly isolation: "bubblewrap" | "none";
    readonly pauseOnOutage?: boolean;
    readonly diskMB?: number;
    readonly python?: string;
  };
}
