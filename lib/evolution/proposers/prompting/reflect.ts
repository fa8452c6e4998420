import type { ModelRequest } from "../../../models/model.js";
import { withoutReasoning } from "../../../models/reply-text.js";
import type { Reflection } from "../../history/events.js";
import type { Candidate } from "../../program/candidate.js";
import type { Yield } from "../../population/bandit.js";
import { changedLines } from "./briefing.js";
import { clip, describe, fenced } from "./listing.js";

export interface ReflectionInput {
  readonly goal: string;
  readonly best: Candidate;
  /** Recent children, both better and worse than their parents. */
  readonly changes: readonly { readonly parent: Candidate; readonly child: Candidate }[];
  readonly lessons: string | null;
  readonly advice: readonly (readonly [string, Yield])[];
}

const MAX_LESSONS = 2000;
const MAX_ADVICE = 400;

export function reflectionRequest({ goal, best, changes, lessons, advice }: ReflectionInput): ModelRequest {
  const record = advice.map(
    ([text, { tries, reward }]) =>
      `- ${text || "(no instruction)"}: ${reward.toFixed(1)} gains in ${tries.toFixed(0)} tries`,
  );
  const text = [
    `# Goal\n\n${goal.trim()}`,
    `# The best program\n\n${describe(best, null)}`,
    "# Recent changes",
    ...changes.map(describeChange),
    lessons && `# The lessons so far\n\n${lessons}`,
    `# Instructions given to the programmer, and their results\n\n${record.join("\n")}`,
    "# Your task\n\nAnswer in this form.\n\nLESSONS:\nAt most six short lines on what helps and what does not, " +
      "from the evidence above.\n\nINSTRUCTION:\nOne new instruction for the programmer, of one or two sentences, " +
      "that builds on those that worked.",
  ];
  const system = "You review an automatic search for better programs, and advise the programmer who makes the changes.";
  return { system, messages: [{ role: "user", text: text.filter(Boolean).join("\n\n") }] };
}

/** Empty if the reply is not in the form that was asked for. */
export function readReflection(reply: string): Reflection {
  const parts = withoutReasoning(reply).split(/^[#*\s]*?(LESSONS|INSTRUCTION)\b[*:]*/im);
  const section = (name: string, limit: number): string | undefined => {
    const at = parts.findIndex((part, i) => i % 2 === 1 && part.toUpperCase() === name);
    return at < 0 ? undefined : parts[at + 1].trim().slice(0, limit) || undefined;
  };
  return { lessons: section("LESSONS", MAX_LESSONS), advice: section("INSTRUCTION", MAX_ADVICE)?.replace(/\s+/g, " ") };
}

function describeChange({ parent, child }: ReflectionInput["changes"][number]): string {
  const result =
    child.score === null ? `a failure (${clip(child.reason ?? "").slice(0, 200)})` : child.score.toPrecision(6);
  return `From ${parent.score!.toPrecision(6)} to ${result}:\n${fenced(changedLines(parent.files, child.files).slice(0, 1500))}`;
}
