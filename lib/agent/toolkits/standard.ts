import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { isWithin } from "../../base/files.js";
import { protectedPaths } from "../../sandbox/personal/git.js";
import { ChangeRecord } from "../changes/record.js";
import { Backups } from "../workspace/backups.js";
import { Project } from "../workspace/project.js";
import { type McpServer, mcpServers } from "../mcp/servers.js";
import { mcpTools } from "../mcp/tools.js";
import { Secrets } from "../permissions/secrets.js";
import { mountOf } from "../../sandbox/profile.js";
import { type Access, toRun } from "../permissions/access.js";
import { Library } from "../skills/library.js";
import { authorOf, makingTools, type Reach } from "../skills/making-tools.js";
import { protectPython } from "../permissions/python.js";
import { usingTools } from "../skills/using-tools.js";
import { fitting } from "../tools/page.js";
import type { Mount, ToolContext, Toolset } from "../tools/tool.js";
import { staticAnalysis } from "./analysis/static-analysis.js";
import { coverage } from "./coverage.js";
import { gdb, pdb } from "./debuggers.js";
import { fileTools } from "./files.js";
import { fuzzing } from "./fuzzing.js";
import { shellTools } from "./shell.js";
import { toBuiltIn, type Toolkit } from "./toolkit.js";

const TOOLKITS: readonly Toolkit[] = [staticAnalysis, coverage, fuzzing, gdb, pdb];
const NAMES = TOOLKITS.map(({ name }) => name);
/** In characters of the prompt. */
const MAX_SKILL_NAMES = 900;

export interface StandardOptions {
  /** The skill library: a folder, which agents and `openSkills` may share. Default: `skills` in `dir`. */
  readonly skills?: string | { readonly dir: string };
  /** Whether agents may create and repair tools. Default true. */
  readonly synthesis?: boolean;
  /** All, none, or some of `static-analysis`, `coverage`, `fuzzing`, `gdb` and `pdb`. Default true. */
  readonly toolkits?: boolean | readonly string[];
  /** The MCP servers that agents may attach, by name. Default: none. */
  readonly mcp?: Readonly<Record<string, McpServer>>;
  /** For tools and the shell: an interpreter, or the folder of a virtual environment. Default: the project's, or `python3`. */
  readonly python?: string;
  /** Variables for commands and made tools. Those that look like keys are masked in all that a model reads. */
  readonly env?: Readonly<Record<string, string>>;
  /** Shell commands that prepare the project, such as `pip install -e .`. They run once, in the sandbox, with the network. */
  readonly setup?: string | readonly string[];
  /** What one command may write to a disk, in megabytes. Default 1024. */
  readonly diskMB?: number;
  /** The size of a backup, in megabytes. The largest files beyond it are read-only. 0 makes none. Default 2048. */
  readonly backupMB?: number;
}

const folder = z.string().min(1);

export const standardOptions = z.object({
  skills: z
    .union([folder, z.object({ dir: folder })], "expected a folder, or the result of await openSkills()")
    .optional(),
  synthesis: z.boolean().optional(),
  toolkits: z
    .union([z.boolean(), z.array(z.enum(NAMES))], `expected true, false or a list of ${NAMES.join(", ")}`)
    .optional(),
  mcp: mcpServers.optional(),
  python: folder.optional(),
  env: z.record(z.string().regex(/^[^=\0]+$/), z.string()).optional(),
  setup: z.union([z.string(), z.array(z.string())], "expected a shell command, or a list of them").optional(),
  diskMB: z.number().positive().optional(),
  backupMB: z.number().nonnegative().optional(),
});

export interface StandardToolset extends Toolset {
  readonly secrets: Secrets;
  readonly backups: Backups;
  readonly changes: ChangeRecord;
  readonly project: Project;
  accessOf(caller: Caller): Access & { readonly workspace: string };
  /** The toolkits and the library's entries, by name. */
  describeSkills(): string | undefined;
  /** The paths in the caller's workspace that it may only read: mounts, the library, a Python, what git runs. */
  readOnlyFor(context: ToolContext): string[];
}

/** What decides an agent's access. */
export type Caller = Pick<ToolContext, "workspace" | "rights" | "isolation" | "signal" | "agentId" | "stateDir">;

interface Site {
  readonly dir: string;
  readonly workspace: string;
  readonly mounts?: readonly Mount[];
  readonly write?: boolean;
  readonly maxResult?: number;
  /** The secrets that are known from the start. */
  readonly keys?: readonly string[];
}

/** Files, the shell, the skill library with its toolkits, and MCP, for one tree of agents whose folder is `dir`. */
export function standardToolset(options: StandardOptions & Site): StandardToolset {
  const { skills = join(options.dir, "skills"), synthesis = true, toolkits = true, mcp = {}, python } = options;
  const { diskMB, backupMB = 2048, mounts = [], write = true, maxResult = 10_000 } = options;
  const pathsOf = (writable: boolean): string[] =>
    mounts.filter(({ write = false }) => write === writable).map(({ path }) => path);
  const project = new Project({ ...options, writable: pathsOf(true) });
  const library = new Library(typeof skills === "string" ? skills : skills.dir);
  if (isWithin(library.dir, options.workspace)) {
    library.records.close();
    throw new Error(`The skills need a folder of their own, but ${library.dir} holds the workspace.`);
  }
  const secrets = new Secrets(options.dir, options.keys);
  const own = write ? [options.workspace, project.gitOutside ?? []].flat() : [];
  const changeable = [...new Set([...own, ...pathsOf(true)])];
  const backups = new Backups(join(options.dir, "backups"), changeable, [...pathsOf(false), library.dir], backupMB);
  const objects = project.repository ? [join(project.repository.common, "objects")] : [];
  const roots = [...new Set([options.workspace, project.gitOutside ?? [], pathsOf(true)].flat())];
  const apart = [...pathsOf(false), library.dir, ...objects];
  const { repository } = project;
  const changes = new ChangeRecord({ ...options, roots, apart, repository, saves: backupMB > 0 }, backups);
  const accessOf: StandardToolset["accessOf"] = (caller) => {
    const { workspace, rights, isolation, signal, agentId } = caller;
    const writable = [...own.slice(1), workspace].map((path) => ({ path, write: rights.write }));
    const unsaved = backups.tooLarge.filter(
      (path) => mountOf([...writable, ...rights.mounts], path)?.write && existsSync(path),
    );
    const access = project.around({
      ...{ workspace, write: rights.write, network: rights.network, python, diskMB, signal },
      ...{ caller: agentId, author: authorOf(caller), readOnly: !rights.write },
      mask: (value) => secrets.mask(value),
      // An ensemble's member has them in its copy too.
      masked: [...secrets.privateConfigs].flatMap((path) =>
        isWithin(options.workspace, path) ? [path, join(workspace, relative(options.workspace, path))] : path,
      ),
      // The library is read-only even inside the workspace, so admission is the only way into it.
      mounts: [...rights.mounts, ...[library.dir, ...unsaved].map((path) => ({ path }))],
      isolation: isolation === "none" ? isolation : undefined,
    });
    return { ...protectPython(access), workspace };
  };
  let refreshed = false;
  const reach: Reach = async (context) => {
    const access = accessOf(context);
    if (!refreshed) await library.refresh(access);
    refreshed = true;
    return { library, access };
  };
  const chosen = TOOLKITS.filter(({ name }) => (typeof toolkits === "boolean" ? toolkits : toolkits.includes(name)));
  const [shell, servers] = [shellTools((context) => toRun(accessOf(context))), mcpTools(mcp, accessOf)];
  return {
    tools: [
      ...fileTools(accessOf, secrets, options.dir, maxResult),
      ...shell.tools,
      ...usingTools(
        reach,
        chosen.map((toolkit) => toBuiltIn(toolkit, accessOf)),
        maxResult,
      ),
      ...(synthesis ? makingTools(reach, NAMES) : []),
      ...servers.tools,
    ],
    secrets,
    backups,
    changes,
    project,
    accessOf,
    restore: servers.restore,
    describeSkills() {
      const names = [...new Set([...chosen.map(({ name }) => name), ...library.names()])];
      const listed = fitting(names, MAX_SKILL_NAMES);
      const rest = listed.length < names.length ? `, and ${names.length - listed.length} more in search_tools` : "";
      return names.length > 0 ? `Toolkits and skills, for read_tool: ${listed.join(", ")}${rest}.` : undefined;
    },
    readOnlyFor: (context) =>
      accessOf(context)
        .mounts.filter(({ path, write }) => !write && isWithin(context.workspace, path))
        .map(({ path }) => path)
        .concat(protectedPaths([context.workspace]))
        .map((path) => relative(context.workspace, path)),
    async close() {
      await Promise.all([shell.close(), servers.close(), backups.settled()]);
      changes.close();
      library.records.close();
    },
  };
}
