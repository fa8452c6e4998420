import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { defineTool, type Tool, type ToolContext } from "../tools/tool.js";
import type { Access } from "../permissions/access.js";
import { AdmissionError, keyOf } from "./admission.js";
import { draftOf } from "./folder.js";
import { canonical } from "./json.js";
import type { Library } from "./library.js";
import {
  descriptionSchema,
  examplesSchema,
  languageSchema,
  nameSchema,
  profileSchema,
  type Skill,
  type ToolDraft,
} from "./skill.js";
import { CONTRACT, synthesise } from "./synthesis.js";

/** The library, once its folders have been looked at, and the caller's rights. */
export type Reach = (context: ToolContext) => Promise<{ library: Library; access: Access }>;

const { workspace, mounts, network, state, seconds, memoryMB } = profileSchema.shape;
// Without defaults, so that a repair changes only what it names.
const profile = z.strictObject({
  workspace: workspace.unwrap(),
  mounts: mounts.unwrap(),
  network: network.unwrap(),
  state: state.unwrap().describe(state.description!),
  seconds: seconds.unwrap(),
  memoryMB: memoryMB.unwrap(),
});

const changes = z
  .strictObject({
    description: descriptionSchema.describe("What it does and when to use it. Searches find it by this"),
    examples: examplesSchema.describe("Work the outputs out yourself, and include the awkward cases"),
    language: languageSchema.describe("Default typescript"),
    code: z.string().min(1).describe("The whole file. Leave it out to have it written for you"),
    parameters: z.record(z.string(), z.unknown()).describe("A JSON Schema of the input"),
    instructions: z.string().describe("Notes for whoever uses it"),
    profile: profile.partial().describe("What it needs of the sandbox. Default: no files, no network, 10 s"),
  })
  .partial();

/** The tools by which an agent makes tools. `reserved` are the names of the toolkits. */
export function makingTools(reach: Reach, reserved: readonly string[]): Tool[] {
  /** Admits a draft; a model writes the code first if `write` is set. */
  async function submit(
    draft: Omit<ToolDraft, "code"> & { code?: string },
    how: { write: boolean; withdraw?: unknown[]; problems?: readonly string[] },
    context: ToolContext,
  ): Promise<string> {
    const { library, access } = await reach(context);
    const options = { ...how, origin: { by: "agent", agent: context.agentId, call: callOf(context) } };
    const latest = library.records.latest(draft.name);
    let skill: Skill;
    try {
      skill = how.write
        ? await synthesise(library, draft, options, access, (prompt, more) => context.ask(prompt, more))
        : await library.addDraft(draft as ToolDraft, options, access);
    } catch (error) {
      if (!(error instanceof AdmissionError) || !library.records.lastRefusal(draft.name, authorOf(context)))
        throw error;
      throw new Error(`${error.message}\nThe draft is kept. Give repair_tool only what must change.`, { cause: error });
    }
    const { name, version, tool } = skill;
    if (version <= latest)
      return `That is version ${version} of ${name} again. Version ${library.get(name).version} is current.`;
    return `${name} is admitted as version ${version}. Examples passed: ${tool!.examples.length}. Use it with call_tool.`;
  }

  return [
    defineTool({
      name: "create_tool",
      writes: true,
      description:
        "Makes a tool that lasts beyond this task, for work that repeats or must be exact. Try search_tools first. " +
        "It is admitted only if its examples pass in the sandbox. Input and result are JSON. " +
        Object.entries(CONTRACT)
          .map(([language, rule]) => `In ${language}, ${rule}`)
          .join(" "),
      parameters: z.strictObject({
        name: nameSchema,
        ...changes.required({ description: true, examples: true }).shape,
      }),
      repeatable: true,
      async run(draft, context) {
        const { library } = await reach(context);
        if (reserved.includes(draft.name)) throw new Error(`${draft.name} is the name of a toolkit. Choose another.`);
        const existing = library.records.version(draft.name);
        if (existing && existing.origin.call !== callOf(context)) {
          throw new Error(
            `${draft.name} exists: ${existing.description}\nCall it, change it with repair_tool, or choose another name.`,
          );
        }
        return submit(draft, { write: draft.code === undefined }, context);
      },
    }),
    defineTool({
      name: "repair_tool",
      writes: true,
      description:
        "Makes the next version of a tool, from your last refused draft or else from its current version. Give only " +
        "what changes; examples are added. Without code, the code is rewritten from its recorded failures if it needs " +
        "to be. It must also pass the earlier versions' examples and the reported right answers.",
      parameters: z.strictObject({
        name: nameSchema,
        ...changes.shape,
        withdraw: z.array(z.unknown()).optional().describe("The inputs of examples that are wrong"),
        from: z.int().min(1).optional().describe("Start from this version instead"),
      }),
      repeatable: true,
      async run({ name, withdraw = [], from, ...changed }, context) {
        const { library } = await reach(context);
        const refusal = from === undefined ? library.records.lastRefusal(name, authorOf(context)) : undefined;
        const base = refusal?.draft ?? baseOf(library, name, from);
        const draft = { ...merge(base, changed, withdraw), name };
        const asIs = changed.code !== undefined || from !== undefined;
        if (asIs || (Object.keys(changed).length + withdraw.length > 0 && draft.language === base.language)) {
          // Perhaps only the examples or the settings were wrong, and the code can stay.
          const outcome = await submit(draft, { write: false, withdraw }, context).catch((error: Error) => {
            if (asIs || !(error.cause instanceof AdmissionError)) throw error;
          });
          if (outcome) return outcome;
        }
        return submit(
          draft,
          { write: true, withdraw, problems: library.records.lastRefusal(name, authorOf(context))?.problems },
          context,
        );
      },
    }),
  ];
}

/** Tells an agent from those of other trees that share the library. */
export const authorOf = ({ stateDir, agentId }: Pick<ToolContext, "stateDir" | "agentId">): string =>
  `${agentId}@${sha256(stateDir).slice(0, 8)}`;
const callOf = (context: ToolContext): string => `${context.callId} of ${authorOf(context)}`;

function baseOf(library: Library, name: string, version?: number): ToolDraft {
  const skill = library.get(name, version);
  return { ...draftOf(skill, library.records.tree(skill)), examples: [] };
}

/** The examples of a draft were never admitted, so a new one for the same input replaces the old. */
function merge(base: ToolDraft, changed: z.output<typeof changes>, withdraw: readonly unknown[]): ToolDraft {
  const added = changed.examples ?? [];
  const kept = (base.examples ?? []).filter(
    (old) =>
      !withdraw.some((input) => canonical(input) === canonical(old.input)) &&
      !added.some((next) => keyOf(next) === keyOf(old)),
  );
  // New code may name its function differently.
  const named = changed.code === undefined || changed.code.includes(base.function ?? "") ? base.function : undefined;
  return {
    ...base,
    ...changed,
    function: named,
    profile: { ...base.profile, ...changed.profile },
    examples: [...kept, ...added],
  };
}
