// States of a workspace. Files are stored once, by hash. A link is kept only if it leads to something inside.
import { randomUUID } from "node:crypto";
import { constants, existsSync, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { dirname, join, posix, relative } from "node:path";
import { isWithin } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { isSecretFile } from "../../base/secrets.js";
import { isLiveDatabase } from "../permissions/rights.js";

const MAX_ENTRIES = 100_000;
const MAX_MEGABYTES = 1024;
const VERSION = 1;

/** By path, a folder before its content: `folder`, `file <mode> <hash>`, `link <target>`, or `other` for the rest. */
export type Snapshot = ReadonlyMap<string, string>;

/** Whether a path stands in a snapshot only as `other`. */
type Omits = (path: string, stats: Stats) => boolean;

/** A repository's own files can hold commands that run later, outside the sandbox, so they are never written back. */
const isRepository = (path: string): boolean => path.toLowerCase().split("/").includes(".git");

/** A key gets no copy. */
const isSecret = (path: string, stats: Stats): boolean => stats.isFile() && !isRepository(path) && isSecretFile(path);

/**
 * The paths that differ, a folder before its content, apart from those in `spared`. What is `other` in `to` cannot be
 * made, so it is no change.
 */
export function changesBetween(from: Snapshot, to: Snapshot, spared: readonly string[] = []): string[] {
  const guarded = spared.map((path) => posix.join("/", path, "/"));
  // Turning a folder above into a file or a link would replace what is spared too.
  const isSpared = (path: string): boolean =>
    guarded.some((one) => `/${path}/`.startsWith(one) || (one.startsWith(`/${path}/`) && to.get(path) !== "folder"));
  return [...new Set([...from.keys(), ...to.keys()])]
    .filter((path) => from.get(path) !== to.get(path) && to.get(path) !== "other" && !isRepository(path))
    .filter((path) => (from.get(path) !== "other" || (to.has(path) && !isSecretFile(path))) && !isSpared(path))
    .sort();
}

export class Snapshots {
  constructor(private readonly dir: string) {}

  async take(root: string, signal: AbortSignal, omits: Omits = () => false): Promise<Snapshot> {
    await fs.mkdir(join(this.dir, "files"), { recursive: true });
    const entries = new Map<string, string>();
    let bytes = 0;
    const walk = async (folder: string): Promise<void> => {
      for (const name of (await fs.readdir(join(root, folder))).sort()) {
        signal.throwIfAborted();
        const path = folder ? `${folder}/${name}` : name;
        const stats = await fs.lstat(join(root, path));
        if (name === ".evosage" || isLiveDatabase(join(root, path)) || isSecret(path, stats) || omits(path, stats)) {
          entries.set(path, "other");
          continue;
        }
        bytes += stats.isFile() ? stats.size : 0;
        if (entries.size >= MAX_ENTRIES || bytes > MAX_MEGABYTES * 2 ** 20) {
          throw new Error(`The workspace is over the limit for a copy: ${MAX_ENTRIES} files or ${MAX_MEGABYTES} MB.`);
        }
        if (stats.isFile())
          entries.set(path, `file ${(stats.mode & 0o777).toString(8)} ${await this.#store(root, path)}`);
        else if (stats.isSymbolicLink()) entries.set(path, await linkEntry(root, path));
        else entries.set(path, stats.isDirectory() ? "folder" : "other");
        if (stats.isDirectory()) await walk(path);
      }
    };
    await walk("");
    return entries;
  }

  async save(name: string, snapshot: Snapshot): Promise<void> {
    await writeWhole(join(this.dir, `${name}.json`), JSON.stringify({ version: VERSION, entries: [...snapshot] }));
  }

  async load(name: string): Promise<Snapshot | undefined> {
    const path = join(this.dir, `${name}.json`);
    if (!existsSync(path)) return undefined;
    const { version, entries } = JSON.parse(await fs.readFile(path, "utf8"));
    if (version !== VERSION) throw new Error(`The snapshot ${name} has format version ${version}, so upgrade evosage.`);
    return new Map(entries);
  }

  /** The snapshot of this name, which is taken now if there is none. */
  async once(name: string, root: string, signal: AbortSignal, omits?: Omits): Promise<Snapshot> {
    const known = await this.load(name);
    if (known) return known;
    const snapshot = await this.take(root, signal, omits);
    await this.save(name, snapshot);
    return snapshot;
  }

  /** Makes `root` afresh, as a copy. */
  async checkOut(snapshot: Snapshot, root: string, signal: AbortSignal): Promise<void> {
    await fs.rm(root, { recursive: true, force: true });
    await fs.mkdir(root, { recursive: true });
    for (const [path, entry] of snapshot) {
      signal.throwIfAborted();
      await this.#make(root, path, entry);
    }
  }

  /** Gives these paths of `root` the state that they have in `snapshot`. */
  async write(root: string, snapshot: Snapshot, paths: readonly string[]): Promise<void> {
    for (const path of paths.toReversed().filter((path) => !snapshot.has(path))) await remove(root, path);
    for (const path of paths.filter((path) => snapshot.has(path))) await this.#make(root, path, snapshot.get(path)!);
  }

  /** The content of a `file` entry. */
  read(entry: string): Promise<Buffer> {
    return fs.readFile(join(this.dir, "files", entry.split(" ")[2]));
  }

  async #store(root: string, path: string): Promise<string> {
    await checkPlain(root, path);
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const content = await fs.readFile(join(root, path), { flag });
    const hash = sha256(content);
    const stored = join(this.dir, "files", hash);
    if (!existsSync(stored)) await writeWhole(stored, content);
    return hash;
  }

  async #make(root: string, path: string, entry: string): Promise<void> {
    if (entry === "other" || isLiveDatabase(join(root, path))) return;
    await checkPlain(root, path);
    const place = join(root, path);
    const isFolder = (await fs.lstat(place).catch(() => undefined))?.isDirectory();
    if (entry === "folder" && isFolder) return;
    if (isFolder) await fs.rm(place, { recursive: true });
    if (entry.startsWith("file ")) return writeWhole(place, await this.read(entry), parseInt(entry.split(" ")[1], 8));
    await fs.rm(place, { force: true });
    await (entry === "folder" ? fs.mkdir(place) : fs.symlink(entry.slice("link ".length), place));
  }
}

/** The target is resolved, because a chain of links that each look harmless can lead out. */
async function linkEntry(root: string, path: string): Promise<string> {
  const target = await fs.realpath(join(root, path)).catch(() => undefined);
  return target && isWithin(root, target) ? `link ${relative(dirname(join(root, path)), target) || "."}` : "other";
}

const isPlain = async (folder: string): Promise<boolean> => (await fs.realpath(folder).catch(() => "")) === folder;

async function checkPlain(root: string, path: string): Promise<void> {
  if (!(await isPlain(dirname(join(root, path))))) throw new Error(`The way to ${path} is missing or through a link.`);
}

/** A folder that still holds something, such as a repository or a file made since, stays. */
async function remove(root: string, path: string): Promise<void> {
  const place = join(root, path);
  const stats = (await isPlain(dirname(place))) && (await fs.lstat(place).catch(() => undefined));
  if (!stats) return;
  if (!stats.isDirectory()) await fs.rm(place);
  else if ((await fs.readdir(place)).length === 0) await fs.rmdir(place);
}

/** Replaces a file in one step, and never writes through a link. */
async function writeWhole(path: string, content: string | Buffer, mode = 0o600): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}`);
  await fs.writeFile(draft, content, { flag: "wx", mode });
  await fs.chmod(draft, mode);
  await fs.rename(draft, path);
}
