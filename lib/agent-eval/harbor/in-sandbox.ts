import { cpSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { profileOf } from "../../agent/permissions/profile.js";
import { runCommand } from "../../sandbox/process/command.js";
import type { Layout } from "./dockerfile.js";
import type { HarborTask } from "./folder.js";
import type { Machine } from "./machine.js";

/** The task's files at the paths that its image would give them, with this machine's programs and no network. */
export function inSandbox({ harbor }: HarborTask, layout: Layout, dir: string, python?: string): Machine {
  const root = join(dir, "root");
  const places = [layout.workdir, ...layout.copies.map(({ to }) => to), "/logs", "/tmp"];
  const tops = new Set(places.map((path) => `/${path.split("/")[1]}`));
  if (!existsSync(root)) lay(layout, join(dir, "draft"), root);
  return {
    async run({ script, seconds, env, signal }) {
      const mounts = [...tops].map((at) => ({ path: join(root, at), at, write: true }));
      // A busy machine does not lengthen active time, so it fails nobody.
      const limits = { activeSeconds: seconds, seconds: 20 * seconds, memoryMB: harbor.memoryMB, outputKB: 16_384 };
      const base = profileOf({ write: true, mounts: [], network: false, python }, { limits });
      const profile = {
        ...{ ...base, mounts: [...mounts, ...base.mounts], cwd: layout.workdir, isolation: "bubblewrap" as const },
        env: { ...base.env, ...layout.env, ...harbor.env, ...env },
      };
      const { stdout, stderr, reason } = await runCommand(["bash", "-c", `exec 2>&1\n${script}`], profile, { signal });
      return { output: stdout + stderr, ending: reason || "exited with status 0" };
    },
    async reveal(name) {
      for (const path of [name, "logs/verifier"]) rmSync(join(root, path), { recursive: true, force: true });
      mkdirSync(join(root, "logs/verifier"));
      cpSync(join(harbor.folder, name), join(root, name), { recursive: true, verbatimSymlinks: true });
      tops.add(`/${name}`);
    },
    async close() {},
  };
}

/** `root` appears whole or not at all. */
function lay({ workdir, copies }: Layout, draft: string, root: string): void {
  rmSync(draft, { recursive: true, force: true });
  for (const path of [workdir, "logs/verifier", "tmp"]) mkdirSync(join(draft, path), { recursive: true });
  const isFolder = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());
  for (const { from, to } of copies) {
    const goesInto = !isFolder(from) && (to.endsWith("/") || isFolder(join(draft, to)));
    const target = join(draft, to, goesInto ? basename(from) : "");
    mkdirSync(dirname(target), { recursive: true });
    // A later copy would follow a link out of the draft.
    const filter = (path: string): boolean => {
      if (lstatSync(path).isSymbolicLink()) throw new Error(`${path} is a link, so the task needs a container engine.`);
      return true;
    };
    cpSync(from, target, { recursive: true, filter });
  }
  renameSync(draft, root);
}
