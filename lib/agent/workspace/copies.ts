// The copy of a workspace in which an ensemble's member works. The repository, installed packages and whatever is
// ignored and large are not copied but lent: commands see the originals, read-only, in their places.
import { existsSync, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, join } from "node:path";
import { writeWhole } from "../../base/files.js";
import { isSecretFile } from "../../base/secrets.js";
import { realOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import type { Mount } from "../../sandbox/profile.js";
import { isLiveDatabase } from "../permissions/rights.js";
import { type Ignored, ignoredIn } from "./ignored.js";
import { isCache, isPackages } from "./rebuilt.js";
import type { Snapshot, Snapshots } from "./snapshots.js";

const VERSION = 1;
/** What is ignored is copied within these limits, so that a build can go on from it. */
const SMALL = { bytes: 64 * 2 ** 20, entries: 2000 };
/** Each costs every command a mount. */
const MAX_LENT = 200;

/** The inode of each lent path. */
type Lent = Record<string, string>;

/** Where a copy comes from. `source` is the user's workspace, `original`, or another copy of it. */
export interface Origin {
  readonly source: string;
  readonly original: string;
  /** Paths that are read-only anyway. */
  readonly fences: readonly string[];
  /** Whether commands see the copy at the original's path. If not, links lead to what is lent. */
  readonly moves: boolean;
}

const inodeOf = (path: string): string | undefined => attempt(() => `${lstatSync(path, { bigint: true }).ino}`);

function lentOf(copy: string): Lent {
  if (!existsSync(`${copy}.json`)) return {};
  const { version, lent } = JSON.parse(readFileSync(`${copy}.json`, "utf8"));
  if (version !== VERSION) throw new Error(`The copy ${copy} has format version ${version}, so upgrade evosage.`);
  return lent;
}

/** What a copy borrows, apart from what has been replaced since. */
export function lentTo(copy: string, original: string): Mount[] {
  return Object.entries(lentOf(copy))
    .map(([path, inode]) => ({ path: join(original, path), inode }))
    .filter(({ path, inode }) => inodeOf(path) === inode && realOf(path) === path);
}

/** The copies of one source, and the states of their files that count. */
export class Copies {
  readonly #ignored: Ignored;

  constructor(
    readonly snapshots: Snapshots,
    private readonly origin: Origin,
    private readonly signal: AbortSignal,
  ) {
    this.#ignored = ignoredIn(origin.original);
  }

  /** The snapshot of this name, of the source or a copy. What is lent, ignored or a cache stands in it as `other`. */
  state(name: string, root = this.origin.source): Promise<Snapshot> {
    const lent = root === this.origin.original ? {} : lentOf(root);
    return this.snapshots.once(name, root, this.signal, (path, stats) => {
      const place = join(root, path);
      if (Object.hasOwn(lent, path) || this.#isAlwaysLent(path, place)) return true;
      return this.#ignored(path, stats.isDirectory()) || isCache(place);
    });
  }

  /** Makes `root` afresh, from a state of the source. */
  async make(base: Snapshot, root: string): Promise<void> {
    const { source, original, moves } = this.origin;
    await this.snapshots.checkOut(base, root, this.signal);
    const inherited = source === original ? {} : lentOf(source);
    const [lent, room]: [Lent, typeof SMALL] = [{}, { ...SMALL }];
    for (const path of [...base.keys()].filter((path) => base.get(path) === "other")) {
      const [from, to] = [join(source, path), join(root, path)];
      const stats = realOf(from) === from ? attempt(() => lstatSync(from)) : undefined;
      const isLent = Object.hasOwn(inherited, path);
      const mustLend = isLent || this.#isAlwaysLent(path, from);
      if (!isLent && !(stats && mayCopy(from, stats) && (mustLend || !isCache(from)))) continue;
      if (!mustLend && takeRoom(from, room)) {
        const filter = (part: string): boolean => Boolean(attempt(() => mayCopy(part, lstatSync(part))));
        const mode = fs.constants.COPYFILE_FICLONE;
        await fs.cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode, filter });
      } else if ((isLent || source === original) && Object.keys(lent).length < MAX_LENT) {
        // Through a link, git would change the user's own index.
        if (!moves && basename(path) === ".git") continue;
        lent[path] = inherited[path] ?? inodeOf(from);
        if (!moves) await fs.symlink(join(original, path), to);
        else await (stats?.isDirectory() ? fs.mkdir(to) : fs.writeFile(to, ""));
      }
    }
    await this.#keepTimes(base, root);
    writeWhole(`${root}.json`, JSON.stringify({ version: VERSION, lent }));
  }

  async remove(root: string): Promise<void> {
    await Promise.all([root, `${root}.json`].map((path) => fs.rm(path, { recursive: true, force: true })));
  }

  #isAlwaysLent(path: string, place: string): boolean {
    return basename(path) === ".git" || this.origin.fences.includes(path) || isPackages(place);
  }

  /** Build tools go by them to tell what is out of date. */
  async #keepTimes(base: Snapshot, root: string): Promise<void> {
    for (const [path, entry] of base) {
      const stats = entry.startsWith("file ") && attempt(() => lstatSync(join(this.origin.source, path)));
      if (stats) await fs.lutimes(join(root, path), stats.atime, stats.mtime);
    }
  }
}

function mayCopy(path: string, stats: Stats): boolean {
  if (stats.isDirectory()) return basename(path) !== ".evosage" && basename(path) !== "__pycache__";
  return stats.isSymbolicLink() || (stats.isFile() && !isSecretFile(path) && !isLiveDatabase(path));
}

/** Whether a file or folder fits in the room, which it then uses up. */
function takeRoom(root: string, room: typeof SMALL): boolean {
  let { bytes, entries } = room;
  const paths = [root];
  for (const path of paths) {
    const stats = attempt(() => lstatSync(path));
    if (--entries < 0 || (bytes -= stats?.size ?? 0) < 0) return false;
    if (stats?.isDirectory()) for (const name of attempt(() => readdirSync(path)) ?? []) paths.push(join(path, name));
  }
  Object.assign(room, { bytes, entries });
  return true;
}
