import { readListings } from "../../models/fences.js";
import { withoutReasoning } from "../../models/reply-text.js";
import type { Access } from "../permissions/access.js";
import { AdmissionError, checkSettings } from "./admission.js";
import { parseFolder, renderFolder } from "./folder.js";
import { brief, clip } from "./json.js";
import type { AddOptions, Library } from "./library.js";
import { search } from "./search.js";
import type { Skill, SkillTool, ToolDraft, ToolFailure, ToolLanguage } from "./skill.js";

const ATTEMPTS = 3;
/** Examples beyond these are checked but not shown. */
const SHOWN_EXAMPLES = 12;
const SHOWN_RECORDS = 8;

export const CONTRACT: Record<ToolLanguage, string> = {
  typescript: "`export function run(input)` returns the result, and may import node: modules.",
  python: "`def run(input)` returns the result.",
  shell: "a bash script reads the input as JSON from stdin, and prints the result as JSON.",
};

const SYSTEM =
  "You write one small, general tool. It must work for every input that fits its description, not only for the " +
  "examples. On bad input it fails with a clear message. Reply with the whole file in one fenced code block.";

export function describeFailure({ version, input, reason, expected }: ToolFailure): string {
  const answer = expected === undefined ? "" : ` The right answer is ${brief(expected)}.`;
  return `- Version ${version}, input ${brief(input)}: ${clip(reason, 500)}${answer}`;
}

/** Asks a model for the code of a draft until it is admitted, telling it each time why it was not. */
export async function synthesise(
  library: Library,
  start: Omit<ToolDraft, "code"> & { readonly code?: string },
  options: AddOptions & { readonly problems?: readonly string[] },
  access: Access,
  ask: (prompt: string, options: { system: string }) => Promise<string>,
): Promise<Skill> {
  const { name } = start;
  const declared = parseFolder(renderFolder({ ...start, code: " " })).tool!;
  const tool = { ...declared, examples: library.required(name, declared, options.withdraw) };
  const beyondCode = checkSettings({ name, tool }, access);
  if (beyondCode.length) throw new AdmissionError(name, beyondCode);
  let [code, problems] = [start.code, options.problems ?? []];
  for (let attempt = 1; ; attempt++) {
    const prompt = [
      ...describeTask(start, tool),
      ...describeRecords(library, start),
      code && `# The code so far\n\n\`\`\`\`${tool.language}\n${code}\n\`\`\`\``,
      problems.length > 0 && `# Why it was not admitted\n\n${problems.map((problem) => `- ${problem}`).join("\n")}`,
    ];
    code = codeIn(await ask(prompt.filter(Boolean).join("\n\n"), { system: SYSTEM }));
    try {
      return await library.addDraft({ ...start, code }, options, access);
    } catch (error) {
      if (!(error instanceof AdmissionError) || attempt === ATTEMPTS) throw error;
      ({ problems } = error);
    }
  }
}

function describeTask({ name, description, instructions }: Omit<ToolDraft, "code">, tool: SkillTool): string[] {
  const { language, positional, parameters, profile, examples } = tool;
  const notes = [
    `Write it in ${language}: ${CONTRACT[language]} Input and result are JSON.`,
    tool.function && `Call the function ${tool.function}.`,
    positional && `It takes these keys of the input as separate arguments: ${positional.join(", ")}.`,
    profile.workspace !== "none" && `Its working folder is the workspace, which it may ${profile.workspace}.`,
    profile.state && "Files in the folder that the variable STATE_DIR names last from call to call.",
    ...profile.mounts.map(({ path, write }) => `It may ${write ? "change" : "read"} ${path}.`),
    `It has ${profile.network ? "the" : "no"} network, and ${profile.seconds} s.`,
    Object.keys(parameters).length > 0 && `The schema of the input: ${JSON.stringify(parameters)}`,
  ];
  const shown = examples.slice(-SHOWN_EXAMPLES).map((example) => brief(example, 2000));
  return [
    `# ${name}\n\n${description}`,
    instructions ?? "",
    notes.filter(Boolean).join(" "),
    `# Examples\n\n${shown.join("\n")}`,
  ];
}

/** How this tool has been used and has failed, and how the tools most like it have. */
function describeRecords({ records }: Library, { name, description }: Omit<ToolDraft, "code">): string[] {
  const section = (title: string, lines: string[]): string => (lines.length ? `# ${title}\n\n${lines.join("\n")}` : "");
  const inputs = records.calls(name, 50).flatMap(({ ok, input }) => (ok ? [brief(input)] : []));
  const others = search(
    records.currents().filter((skill) => skill.name !== name),
    `${name} ${description}`,
    2,
  );
  return [
    section("Inputs that it has been called with", [...new Set(inputs)].slice(-SHOWN_RECORDS)),
    section("Its failures", records.failures(name).slice(-SHOWN_RECORDS).map(describeFailure)),
    ...others.map((other) =>
      section(`Failures of a similar tool, ${other.name}`, records.failures(other.name).slice(-3).map(describeFailure)),
    ),
  ];
}

/** The longest fenced code, since a shorter one is likely to show how to call it; or else the whole reply. */
export function codeIn(reply: string): string {
  const answer = withoutReasoning(reply).replace(/\r\n/g, "\n");
  const blocks = readListings(answer, []).listings.filter(({ label }) => !/^(json|text|output)$/i.test(label));
  return blocks.map(({ code }) => code).sort((a, b) => b.length - a.length)[0] || `${answer}\n`;
}
