import { z } from "zod";
import { canonical } from "../agent/skills/json.js";
import type { Skills } from "../agent/skills/open.js";
import type { Skill } from "../agent/skills/skill.js";
import { parseOptions } from "../base/options.js";
import { checkSkills } from "./arguments.js";
import { evolveTool, type EvolveToolOptions, type ToolEvolution, whyNotEvolvable } from "./evolve-tool.js";

export interface ReviewOptions {
  /** How many of a version's latest calls count as recent. Default 20. */
  readonly window?: number;
  /** The tools whose evolution may start, with the options for `evolveTool`. Default: none, so it is only proposed. */
  readonly allow?: Readonly<Record<string, EvolveToolOptions>>;
}

/** A tool whose recent results are worse than its earlier ones. */
export interface Degradation {
  readonly name: string;
  readonly version: number;
  /** The shares of recent and of earlier calls that failed or were reported as wrong. With no earlier call, 0. */
  readonly recent: number;
  readonly earlier: number;
  /** What has happened and what to do, for a person. */
  readonly proposal: string;
  /** Null unless the tool is in `allow` and can be evolved. */
  readonly evolution: ToolEvolution | null;
}

/** A tool has degraded if this many recent calls went wrong, and their share has risen by this much. */
const MIN_BAD = 3;
const MIN_RISE = 0.2;
const EARLIER_CALLS = 1000;

const schema = z.strictObject({
  window: z.int().min(MIN_BAD).max(10_000).default(20),
  allow: z.record(z.string(), z.custom<EvolveToolOptions>()).default({}),
});

/** Finds the tools that have degraded, and proposes their evolution or, where that is allowed, carries it out. */
export async function reviewTools(skills: Skills, options: ReviewOptions = {}): Promise<Degradation[]> {
  checkSkills(skills, "reviewTools");
  const { window, allow } = parseOptions(schema, options, "reviewTools");
  // A misspelt name would otherwise allow nothing, in silence.
  for (const name of Object.keys(allow)) skills.get(name);
  const found: Degradation[] = [];
  for (const skill of skills.list()) {
    const { name, version } = skill;
    const marks = badCalls(skills, skill, window + EARLIER_CALLS);
    const [latest, before] = [marks.slice(-window), marks.slice(0, -window)];
    const [recent, earlier] = [latest, before].map((calls) => count(calls) / Math.max(1, calls.length));
    if (count(latest) < MIN_BAD || recent - earlier < MIN_RISE - 1e-9) continue;

    const obstacle = whyNotEvolvable(skill);
    const proposal =
      `${name} (version ${version}) went wrong in ${count(latest)} of its last ${latest.length} calls` +
      `${before.length > 0 ? `, and in ${count(before)} of ${before.length} before` : ""}. ` +
      (obstacle ? `Repair it: it cannot be evolved, as ${obstacle}.` : adviceFor(skills, skill));
    const evolution = Object.hasOwn(allow, name) && !obstacle ? await evolveTool(skills, name, allow[name]) : null;
    found.push({ name, version, recent, earlier, proposal, evolution });
  }
  return found;
}

const count = (marks: readonly boolean[]): number => marks.filter(Boolean).length;

/** Whether each call of this version went wrong, oldest first. An input that its schema refused is the caller's fault. */
function badCalls(skills: Skills, { name, version }: Skill, limit: number): boolean[] {
  const failures = skills.failures(name).filter((failure) => failure.version === version);
  const [wrong, refused] = ["wrong", "arguments"].map(
    (kind) => new Set(failures.filter(({ status }) => status === kind).map(({ input }) => canonical(input))),
  );
  return skills
    .usage(name, { limit })
    .filter((call) => call.version === version && !refused.has(canonical(call.input)))
    .map(({ ok, input }) => !ok || wrong.has(canonical(input)));
}

function adviceFor(skills: Skills, { name, version }: Skill): string {
  const open = skills
    .failures(name)
    .filter((failure) => failure.version === version && failure.status !== "arguments" && !("expected" in failure));
  const advice = `Evolve it with evolveTool(skills, "${name}", { dir, heldOut }).`;
  return open.length === 0
    ? advice
    : `${advice} First give its failures their answers (skills.expect): ${open.length} lack one.`;
}
