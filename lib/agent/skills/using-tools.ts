import { z } from "zod";
import { defineTool, runTool, specOf, type Tool, type ToolContext } from "../tools/tool.js";
import { manualOf } from "../tools/deferred.js";
import { pageOf } from "../tools/page.js";
import { unquoteLike } from "../tools/unquote.js";
import { toRun } from "../permissions/access.js";
import { brief } from "./json.js";
import type { Library } from "./library.js";
import { authorOf, type Reach } from "./making-tools.js";
import { search } from "./search.js";
import type { Skill } from "./skill.js";
import { describeFailure } from "./synthesis.js";

/** A skill that ships with evosage. */
export interface BuiltIn extends Tool {
  readonly instructions: string;
}

const name = z.string().min(1);
const reading = z.strictObject({
  name,
  file: z.string().optional(),
  version: z.int().min(1).optional(),
  from: z.int().min(1).default(1).describe("The first line"),
});

/** The tools by which an agent finds and calls skills. Their number stays the same however the library grows. */
export function usingTools(reach: Reach, builtIns: readonly BuiltIn[], maxResult: number): Tool[] {
  /** A skill of the user's hides a toolkit of the same name. */
  const builtIn = (library: Library, wanted: string): BuiltIn | undefined =>
    library.records.version(wanted) ? undefined : builtIns.find((toolkit) => toolkit.name === wanted);

  async function textOf({ name, file, version }: z.output<typeof reading>, context: ToolContext): Promise<string> {
    const own = name.includes("_") && context.tools?.find((tool) => tool.name === name);
    if (own) return manualOf(own);
    const { library } = await reach(context);
    const toolkit = builtIn(library, name);
    if (toolkit) return `${toolkit.instructions}\n\nInput: ${JSON.stringify(specOf(toolkit).parameters)}`;
    const refusal = library.records.lastRefusal(name, authorOf(context));
    const draft = refusal && `A draft was refused:\n${refusal.problems.join("\n")}\n\nIts code:\n${refusal.draft.code}`;
    if (draft && !library.records.version(name)) return draft;
    const skill = library.get(name, version);
    if (file === undefined) return [...describe(library, skill), draft].filter(Boolean).join("\n\n");
    const content = library.records.tree(skill).get(file);
    if (!content) throw new Error(`${name} has no ${file}. It has ${skill.paths.join(", ")}.`);
    return content.toString();
  }

  return [
    defineTool({
      name: "search_tools",
      description: "Searches the library of tools and instructions that earlier tasks left. An empty query lists it.",
      parameters: z.strictObject({ query: z.string().default(""), limit: z.int().min(1).max(100).default(10) }),
      repeatable: true,
      async run({ query, limit }, context) {
        const { library } = await reach(context);
        const entries = [
          ...library.records.currents(),
          ...builtIns.filter((toolkit) => builtIn(library, toolkit.name)),
        ];
        const found = search(entries, query, limit).map((entry) =>
          "version" in entry ? summary(library, entry) : `${entry.name} (toolkit): ${entry.description}`,
        );
        const refused = [...library.refused.keys()].join(", ");
        return (found.join("\n") || "Nothing matches.") + (refused && `\nFolders that were not admitted: ${refused}.`);
      },
    }),
    defineTool({
      name: "read_tool",
      description: "Shows a tool, toolkit or skill: its instructions, input, examples and code. Or one of its files.",
      parameters: reading,
      repeatable: true,
      run: async (args, context) => pageOf(await textOf(args, context), args.from, maxResult),
    }),
    defineTool({
      name: "call_tool",
      description: "Calls any further tool or toolkit by its name, with its arguments as `input`.",
      parameters: z.strictObject({ name, input: z.unknown().optional() }),
      verbatim: true,
      async run({ name, input = {} }, context) {
        const { library, access } = await reach(context);
        toRun(access);
        const toolkit = builtIn(library, name);
        if (toolkit) return runTool(toolkit, unquoteLike([{}], input), context);
        return JSON.stringify(await library.call(name, unquoted(library, name, "input", input), access));
      },
    }),
    defineTool({
      name: "report_tool",
      writes: true,
      description:
        "Records that a tool of the library gave a wrong result. Its next version must give the `expected` one.",
      parameters: z.strictObject({
        name,
        input: z.unknown(),
        expected: z.unknown().optional(),
        reason: z.string().optional(),
      }),
      repeatable: true,
      verbatim: true,
      async run({ name, input, expected, reason }, context) {
        const { library } = await reach(context);
        const wrong = {
          input: unquoted(library, name, "input", input),
          expected: unquoted(library, name, "output", expected),
          reason,
        };
        return `Recorded as failure ${library.report(name, wrong)}.`;
      },
    }),
    defineTool({
      name: "snapshot_tool",
      writes: true,
      description: "Saves the state of a tool that keeps one.",
      parameters: z.strictObject({ name }),
      repeatable: true,
      run: async ({ name }, context) =>
        `Saved as snapshot ${await (await reach(context)).library.snapshot(name, context.signal)}.`,
    }),
    defineTool({
      name: "restore_tool",
      writes: true,
      description: "Puts a tool's state back to a snapshot. Snapshot 0 is the empty state.",
      parameters: z.strictObject({ name, snapshot: z.int().min(0) }),
      repeatable: true,
      async run({ name, snapshot }, context) {
        await (await reach(context)).library.restore(name, snapshot, context.signal);
        return `${name} is back at snapshot ${snapshot}.`;
      },
    }),
  ];
}

/** Where the schema allows any value, models often send JSON text. The tool's examples show whether text is meant. */
function unquoted(library: Library, name: string, side: "input" | "output", value: unknown): unknown {
  const samples = library.tool(name).tool.examples.map((example) => example[side]);
  return unquoteLike(samples, value);
}

/** Enough to call it without reading it first. */
function summary({ records }: Library, skill: Skill): string {
  const { name, version, description, tool } = skill;
  if (!tool) return `${name} (instructions): ${description}`;
  const { calls, failures } = records.counts(skill);
  const { input, output } = tool.examples.find((example) => example.output !== undefined)!;
  return `${name} (version ${version}; calls ${calls}, failures ${failures}): ${description}\n  ${brief(input, 200)} -> ${brief(output, 200)}`;
}

function describe(library: Library, skill: Skill): (string | false)[] {
  const { name, instructions, paths, tool } = skill;
  const head = [summary(library, skill), instructions, `Files, in ${library.dir}/${name}: ${paths.join(", ")}`];
  if (!tool) return head;
  const failures = library.records.failures(name).slice(-8);
  return [
    ...head,
    `Input: ${JSON.stringify(tool.parameters)}\nProfile: ${JSON.stringify(tool.profile)}`,
    `Examples, of ${tool.examples.length}:\n${tool.examples
      .slice(0, 8)
      .map((example) => brief(example))
      .join("\n")}`,
    failures.length > 0 && `Failures:\n${failures.map(describeFailure).join("\n")}`,
    `${tool.entry}:\n${tool.code}`,
  ];
}
