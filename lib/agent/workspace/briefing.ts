// What an agent is told of its project before it has looked, and the user's commands that prepare the project.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isWithin, writeWhole } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { isSecretFile } from "../../base/secrets.js";
import { clip, paragraphs } from "../../base/text.js";
import { ancestorsOf, realOf, textOf } from "../../sandbox/personal/git.js";
import { runCommand } from "../../sandbox/process/command.js";
import { SYSTEM_PATH } from "../../sandbox/profile.js";
import { which } from "../../sandbox/which.js";
import type { Access } from "../permissions/access.js";
import { profileOf } from "../permissions/profile.js";
import { fitting } from "../tools/page.js";
import type { Project } from "./project.js";

const PROGRAMS = ["git", "cc", "make", "cmake"];
/** In characters. */
const MAX_INSTRUCTIONS = 32_000;
const MAX_STATUS = 700;
const SETUP_SECONDS = 3600;

let versions: string[] | undefined;

function versionOf(program: string): string[] {
  const path = which(program, SYSTEM_PATH);
  const printed = path && spawnSync(path, ["--version"], { cwd: "/", encoding: "utf8", timeout: 10_000 }).stdout;
  const number = printed && /\d+(\.\d+)+/.exec(printed)?.[0];
  return number ? [`${program} ${number}`] : [];
}

/** The programs that commands have, and what they cannot change. */
export function describeCommands(project: Project, access: Access & { workspace: string }): string {
  const { python } = project.layer;
  const venv = python && dirname(dirname(python.executable));
  const isVenv = venv && existsSync(join(venv, "pyvenv.cfg"));
  const programs = [
    ...(python ? [`Python ${python.version}${isVenv ? ` (from ${venv}, which is read-only)` : ""}`] : []),
    `Node ${process.versions.node}`,
    ...(versions ??= PROGRAMS.flatMap(versionOf)),
  ];
  const { repository } = project;
  const isPart = repository && repository.top !== access.workspace;
  const names = Object.keys(access.layer?.env ?? {});
  return [
    `Commands have ${programs.join(", ")}.`,
    python && access.write && "pip installs into a layer of your own, which lasts.",
    names.length > 0 && `The user has set ${clip(names.join(", "), 300)}.`,
    isPart && project.beside() && `It is part of the repository ${repository.top}, whose other files are read-only.`,
    isPart && !project.beside() && "git does not work here, since too much of the repository is outside the workspace.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** The AGENTS.md of each folder from the root of the repository down to the workspace. */
export function instructionsOf({ repository }: Project, workspace: string): string {
  const top = repository?.top ?? workspace;
  const folders = [workspace, ...ancestorsOf(workspace)].filter((folder) => isWithin(top, folder)).reverse();
  const parts = folders.map((folder) => {
    const [file, real] = [join(folder, "AGENTS.md"), realOf(join(folder, "AGENTS.md"))];
    // It is often a link to a file of another name beside it. Any other link could lead to what is not the agent's.
    const isOwn = (dirname(real) === folder || isWithin(workspace, real)) && /\.md$/i.test(real);
    const text = isOwn && !isSecretFile(real) ? textOf(real).replace(/^\uFEFF/, "") : "";
    const lines = text.trim().split(/\r?\n/);
    const shown = fitting(lines, MAX_INSTRUCTIONS);
    const rest = shown.length < lines.length ? `\n(It goes on after line ${shown.length}.)` : "";
    const body = clip(shown.join("\n"), MAX_INSTRUCTIONS);
    return body && `The project's instructions, from ${relative(workspace, file)}:\n${body}${rest}`;
  });
  return paragraphs(...parts);
}

/** The branch, the last commit and what is uncommitted. It asks in the sandbox, since git may run a filter. */
export async function gitStateOf(access: Access): Promise<string | undefined> {
  const script = "git log -1 --format='Last commit: %h %<(80,trunc)%s' 2>/dev/null; git status --short --branch -- .";
  const profile = profileOf({ ...access, write: false, network: false }, { limits: { outputKB: 65_536 } });
  const { status, stdout } = await runCommand(["sh", "-c", script], profile);
  if (status !== "ok") return undefined;
  const lines = stdout.trimEnd().split(/ *\n/);
  const shown = fitting(lines, MAX_STATUS);
  const rest = shown.length < lines.length ? `\n(${lines.length - shown.length} more)` : "";
  return `git, when you began:\n${shown.join("\n")}${rest}`;
}

/** Runs the commands, with the network, unless they have succeeded for this layer. `before` is awaited first. */
export async function setUp(
  project: Project,
  commands: readonly string[],
  accessOf: () => Access,
  before: () => Promise<void>,
): Promise<void> {
  const mark = (): string => join(project.layer.root, `setup-${sha256(JSON.stringify(commands)).slice(0, 16)}`);
  if (commands.length === 0 || existsSync(mark())) return;
  await before();
  for (const command of commands) {
    const access = accessOf();
    const limits = { seconds: SETUP_SECONDS, outputKB: 65_536, memoryMB: 8192 };
    const profile = profileOf({ ...access, network: true, layer: { ...access.layer!, write: true } }, { limits });
    const argv = ["bash", "-c", `exec 2>&1\n${command}`];
    const { status, reason, stdout, stderr } = await runCommand(argv, profile, { signal: access.signal });
    if (status !== "ok") {
      const message = `setup: ${JSON.stringify(command)} ${reason}.\n${stdout}${stderr}`;
      throw new Error(clip(access.mask!(message), 3000).trim());
    }
  }
  // The commands may have made a virtual environment, which then has a layer of its own.
  project.forgetPython();
  writeWhole(mark(), "");
}
