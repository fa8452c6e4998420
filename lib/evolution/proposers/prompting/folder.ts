// The prompt for an agent that makes a child by working in a folder.
import { clip, paragraphs } from "../../../base/text.js";
import type { Candidate } from "../../program/candidate.js";
import type { ProposalRequest } from "../proposer.js";
import { describeAttempt, describeSetting, incidentalIn } from "./briefing.js";
import { describe, describeResults } from "./listing.js";
import { isProject } from "./project.js";

/** `evaluating` tells the agent how to get a score. */
export function folderPrompt(request: ProposalRequest, evaluating: string): string {
  const { goal, entry, parent, inspirations, guidance, addsFiles, project } = request;
  const { hints, lessons, recalled = [], advice } = guidance;
  const { setting, tried, elsewhere } = request.briefing();
  const section = (title: string, lines: readonly string[]): string | false =>
    lines.length > 0 && `# ${title}\n\n${lines.join("\n\n")}`;
  const isLarge = isProject(request);
  const show = (candidate: Candidate, most: number): string =>
    isLarge ? describeResults(candidate) : clip(describe(candidate, null), most);
  const others = isLarge ? [] : inspirations.filter(({ id }) => id !== parent.id);
  const task = [
    project
      ? "Improve the project in the workspace, which is a copy. Changes to files that may not be changed are dropped."
      : `Improve the program in the workspace, whose entry file is ${entry}.`,
    `What its files hold when you end is your proposal${addsFiles ? "" : ", and no new file is part of it"}.`,
    !project && "Where there are EVOLVE-BLOCK markers, change only what lies between them.",
    evaluating,
    "End with a sentence on what you changed.",
    advice,
  ];
  return paragraphs(
    task.filter(Boolean).join(" "),
    section("Goal", [goal.trim()]),
    section("Setting", [describeSetting(setting, parent.files)]),
    section("Lessons from earlier runs", recalled),
    section("Lessons from this search so far", lessons ? [lessons] : []),
    section(
      "Earlier programs, for ideas",
      others.map((other) => show({ ...other, feedback: null }, 10_000)),
    ),
    section(
      "Latest attempts on other versions",
      elsewhere.map((each) => describeAttempt(each)),
    ),
    section(
      "Already tried on the current version",
      tried.map((each) => describeAttempt(each, parent.files)),
    ),
    section("Current program", [show(parent, 20_000)]),
    section("Hints from the researcher", hints),
  );
}

/** A prompt without what differs from one machine to the next, to know it again by. */
export function essenceOf(prompt: string, request: ProposalRequest): string {
  return incidentalIn(request.briefing()).reduce((text, part) => text.replace(part, ""), prompt);
}
