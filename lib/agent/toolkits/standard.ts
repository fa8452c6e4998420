import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { isWithin } from "../../base/files.js";
import { protectedPaths } from "../../sandbox/personal/git.js";
import { findPython } from "../../sandbox/native/runtimes.js";
import { Backups } from "../workspace/backups.js";
import { type McpServer, mcpServers } from "../mcp/servers.js";
import { mcpTools } from "../mcp/tools.js";
import { Secrets } from "../permissions/secrets.js";
import { mountOf } from "../../sandbox/profile.js";
import { toRun } from "../permissions/access.js";
import { Library } from "../skills/library.js";
import { authorOf, makingTools, type Reach } from "../skills/making-tools.js";
import { protectPython } from "../permissions/python.js";
import { usingTools } from "../skills/using-tools.js";
import type { Mount, ToolContext, Toolset } from "../tools/tool.js";
import { staticAnalysis } from "./analysis/static-analysis.js";
import { coverage } from "./coverage.js";
import { gdb, pdb } from "./debuggers.js";
import { fileTools } from "./files.js";
import { fuzzing } from "./fuzzing.js";
import type { AccessOf } from "../permissions/profile.js";
import { shellTools } from "./shell.js";
import { toBuiltIn, type Toolkit } from "./toolkit.js";

const TOOLKITS: readonly Toolkit[] = [staticAnalysis, coverage, fuzzing, gdb, pdb];
const NAMES = TOOLKITS.map(({ name }) => name);

export interface StandardOptions {
  /** The skill library: a folder, which agents and `openSkills` may share. Default: `skills` in `dir`. */
  readonly skills?: string | { readonly dir: string };
  /** Whether agents may create and repair tools. Default true. */
  readonly synthesis?: boolean;
  /** All, none, or some of `static-analysis`, `coverage`, `fuzzing`, `gdb` and `pdb`. Default true. */
  readonly toolkits?: boolean | readonly string[];
  /** The MCP servers that agents may attach, by name. Default: none. */
  readonly mcp?: Readonly<Record<string, McpServer>>;
  /** For tools and the shell: an interpreter, or the folder of a virtual environment. Default `python3`. */
  readonly python?: string;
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
  diskMB: z.number().positive().optional(),
  backupMB: z.number().nonnegative().optional(),
});

export interface StandardToolset extends Toolset {
  readonly secrets: Secrets;
  readonly backups: Backups;
  /** The paths in the caller's workspace that it may only read: mounts, the library, a Python, what git runs. */
  readOnlyFor(context: ToolContext): string[];
}

interface Site {
  readonly dir: string;
  readonly workspace: string;
  readonly mounts?: readonly Mount[];
  readonly write?: boolean;
  /** The secrets that are known from the start. */
  readonly keys?: readonly string[];
}

/** Files, the shell, the skill library with its toolkits, and MCP, for one tree of agents whose folder is `dir`. */
export function standardToolset(options: StandardOptions & Site): StandardToolset {
  const { skills = join(options.dir, "skills"), synthesis = true, toolkits = true, mcp = {}, python } = options;
  if (python) findPython(python);
  const library = new Library(typeof skills === "string" ? skills : skills.dir);
  if (isWithin(library.dir, options.workspace)) {
    library.records.close();
    throw new Error(`The skills need a folder of their own, but ${library.dir} holds the workspace.`);
  }
  const secrets = new Secrets(options.dir, options.keys);
  const { diskMB, backupMB = 2048, mounts = [], write = true } = options;
  const pathsOf = (writable: boolean): string[] =>
    mounts.filter(({ write = false }) => write === writable).map(({ path }) => path);
  const changeable = [...new Set([...(write ? [options.workspace] : []), ...pathsOf(true)])];
  const backups = new Backups(join(options.dir, "backups"), changeable, [...pathsOf(false), library.dir], backupMB);
  const accessOf: AccessOf = (context) => {
    const { workspace, rights, isolation, signal, agentId } = context;
    const own = [{ path: workspace, write: rights.write }, ...rights.mounts];
    const unsaved = backups.tooLarge.filter((path) => mountOf(own, path)?.write && existsSync(path));
    return protectPython({
      ...{ workspace, write: rights.write, network: rights.network, python, diskMB, signal },
      ...{ caller: agentId, author: authorOf(context), readOnly: !rights.write },
      mask: (value) => secrets.mask(value),
      // An ensemble's member has them in its copy.
      masked: [...secrets.privateConfigs].map((path) =>
        isWithin(options.workspace, path) ? join(workspace, relative(options.workspace, path)) : path,
      ),
      // The library is read-only even inside the workspace, so admission is the only way into it.
      mounts: [...rights.mounts, ...[library.dir, ...unsaved].map((path) => ({ path }))],
      isolation: isolation === "none" ? isolation : undefined,
    });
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
      ...fileTools(accessOf, secrets, options.dir),
      ...shell.tools,
      ...usingTools(
        reach,
        chosen.map((toolkit) => toBuiltIn(toolkit, accessOf)),
      ),
      ...(synthesis ? makingTools(reach, NAMES) : []),
      ...servers.tools,
    ],
    secrets,
    backups,
    restore: servers.restore,
    readOnlyFor: (context) =>
      accessOf(context)
        .mounts.filter(({ path, write }) => !write && isWithin(context.workspace, path))
        .map(({ path }) => path)
        .concat(protectedPaths([context.workspace]))
        .map((path) => relative(context.workspace, path)),
    async close() {
      await Promise.all([shell.close(), servers.close(), backups.settled()]);
      library.records.close();
    },
  };
}
