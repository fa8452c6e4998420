// Temporary folders that outlive no process for long. Each has its owner in its name, so that what a killed process
// left is removed by the next one that makes a folder.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "./hash.js";

const NAME = /^\.?evosage-[a-z-]+\.([0-9a-f]{8})\.(\d+)\.\w{6}$/;
const HOUR_MS = 3_600_000;
/** Whether an owner on another machine or in another container lives can be told only by its hourly touch. */
const ABANDONED_MS = 7 * 24 * HOUR_MS;

/** Where this process's id means this process. */
const PID_NAMESPACE = "/proc/self/ns/pid";
const PLACE = sha256(hostname() + (fs.existsSync(PID_NAMESPACE) ? fs.readlinkSync(PID_NAMESPACE) : "")).slice(0, 8);

const mine = new Set<string>();
const swept = new Set<string>();
let watching = false;

/** The real path of a new private folder. It is removed when this process exits, at the latest. */
export function temporaryFolder(purpose: string): string {
  const parent = fs.realpathSync(tmpdir());
  if (!watching) {
    watching = true;
    process.on("exit", () => mine.forEach(removeTemporary));
    setInterval(() => mine.forEach(touch), HOUR_MS).unref();
  }
  sweep(parent);
  const folder = fs.mkdtempSync(join(parent, `evosage-${purpose}.${PLACE}.${process.pid}.`));
  mine.add(folder);
  return folder;
}

/** A new name in `folder`, for a file or folder that is renamed once it is whole. */
export function draftIn(folder: string): string {
  sweep(folder);
  return join(folder, `.evosage-draft.${PLACE}.${process.pid}.${randomBytes(3).toString("hex")}`);
}

/** Removes a folder with all that it holds. It never throws, since tidying up is no reason to lose a result. */
export function removeTemporary(folder: string): void {
  mine.delete(folder);
  try {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch {
      unlock(folder);
      fs.rmSync(folder, { recursive: true, force: true });
    }
  } catch {
    // It is left to a later sweep.
  }
}

function touch(folder: string): void {
  fs.utimes(folder, new Date(), new Date(), (error) => error?.code === "ENOENT" && mine.delete(folder));
}

/** A program can leave folders that their owner may not enter or change. Links are not followed. */
function unlock(path: string): void {
  if (!fs.lstatSync(path).isDirectory()) return;
  fs.chmodSync(path, 0o700);
  for (const name of fs.readdirSync(path)) unlock(join(path, name));
}

function sweep(parent: string): void {
  if (swept.has(parent)) return;
  swept.add(parent);
  try {
    for (const name of fs.readdirSync(parent)) {
      const [, place, pid] = NAME.exec(name) ?? [];
      const stats = place && fs.lstatSync(join(parent, name), { throwIfNoEntry: false });
      if (!stats || stats.isSymbolicLink() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
      if (place === PLACE ? !isAlive(Number(pid)) : Date.now() - stats.mtimeMs > ABANDONED_MS) {
        removeTemporary(join(parent, name));
      }
    }
  } catch {
    // Some folders may be written to, but not listed.
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
