import type { Isolation } from "../program.js";
import { bare } from "./bare.js";
import { bubblewrapProblem, inBubblewrap } from "./bubblewrap.js";
import { containerProblem, inContainer } from "./container.js";
import type { CommandLimits, Launch, OsIsolation, Profile } from "../profile.js";
import { inSeatbelt, seatbeltProblem } from "./seatbelt.js";

interface BackEnd {
  /** Why it does not work here, if it does not. */
  problem(): string | undefined;
  launch(argv: readonly string[], profile: Profile, limits: CommandLimits): Launch;
}

const BACK_ENDS: Record<OsIsolation, BackEnd> = {
  bubblewrap: { problem: bubblewrapProblem, launch: inBubblewrap },
  seatbelt: { problem: seatbeltProblem, launch: inSeatbelt },
  container: { problem: containerProblem, launch: inContainer },
  none: { problem: () => (process.platform === "win32" ? "on Windows, use WSL" : undefined), launch: bare },
};

const HINT =
  "For Docker or Podman instead, name an image in EVOSAGE_IMAGE. To run such code with all your own rights, pass " +
  'isolation: "none".';

/** The level at which commands run: `level` if it works here, or else the first that does. Never `none` unasked. */
export function osIsolation(asked?: Isolation): OsIsolation {
  const named = process.env.EVOSAGE_ISOLATION;
  // The variable's `process` speaks only of TypeScript.
  const level = (asked ?? (named && named !== "process" ? named : undefined)) as OsIsolation | undefined;
  if (level === undefined) {
    const native = process.platform === "darwin" ? "seatbelt" : "bubblewrap";
    const found = ([native, "container"] as const).find((name) => !BACK_ENDS[name].problem());
    if (found) return found;
    const problem = BACK_ENDS[process.env.EVOSAGE_IMAGE ? "container" : native].problem();
    throw new Error(`Python, shell and native code need an operating-system sandbox, but ${problem}. ${HINT}`);
  }
  if (!Object.hasOwn(BACK_ENDS, level)) {
    const names = Object.keys(BACK_ENDS).map((name) => `"${name}"`);
    throw new Error(`For Python, shell and native code, isolation is one of ${names.join(", ")}, not "${level}".`);
  }
  const problem = BACK_ENDS[level].problem();
  if (problem) throw new Error(`The isolation "${level}" does not work here (${problem}). ${HINT}`);
  return level;
}

/** Throws, with the cause and what mends it, if an agent's commands would be refused. */
export function checkAgentSandbox(isolation?: string): void {
  try {
    osIsolation(isolation === "none" ? isolation : undefined);
  } catch (error) {
    const without = "For an agent that runs no commands, leave shell out of builtInTools.";
    throw new Error(`The agent's shell cannot run. ${(error as Error).message} ${without}`, { cause: error });
  }
}

export function planLaunch(argv: readonly string[], profile: Profile, limits: CommandLimits): Launch {
  return BACK_ENDS[osIsolation(profile.isolation)].launch(argv, profile, limits);
}
