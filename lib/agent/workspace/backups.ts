// Plain copies of the folders that an agent may change, `.git` included. Unchanged files are shared by hard links.
import { execFile } from "node:child_process";
import { constants, existsSync, readdirSync, readFileSync, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import pLimit from "p-limit";
import { flush, writeWhole } from "../../base/files.js";
import { isSecretFile } from "../../base/secrets.js";
import { spaceOf } from "../../sandbox/process/disk.js";
import { isLiveDatabase } from "../permissions/rights.js";
import { clip } from "../../base/text.js";

const VERSION = 1;
const MAX_ENTRIES = 200_000;
/** Each costs every command a mount. */
const MAX_TOO_LARGE = 200;
const MB = 2 ** 20;
/** Folders that a program makes again, by their name or by a file in them. */
const REBUILT = ["node_modules", "__pycache__"];
const REBUILT_SIGNS = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
const ADVICE = "Give large folders as read-only mounts, or set backupMB: 0 to work without a backup.";

/** A folder as it was before an agent changed it. */
export interface Backup {
  /** The copy, which any program can read. */
  readonly path: string;
  /** The workspace, or a writable mount. */
  readonly of: string;
  /** In milliseconds since 1970. */
  readonly at: number;
}

/** A file's `stamp` changes whenever the file does; a link's is its target. */
type Entry =
  | { readonly kind: "folder"; readonly mode: number }
  | { readonly kind: "file" | "link"; readonly stamp: string }
  | { readonly kind: "omitted" };
/** By path, a folder before its content. */
type Entries = Map<string, Entry>;

export class Backups {
  /** Files for which the last backups had no room. Agents may only read them. */
  tooLarge: readonly string[] = [];
  #saved?: { readonly occasion: unknown; readonly done: Promise<void> };
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly dir: string,
    private readonly folders: readonly string[],
    private readonly readOnly: readonly string[],
    private readonly mostMB: number,
  ) {}

  /** Oldest first. */
  list(): Backup[] {
    const names = existsSync(this.dir) ? readdirSync(this.dir).filter((name) => /^\d+\.json$/.test(name)) : [];
    const paths = names
      .map((name) => parseInt(name))
      .sort((a, b) => a - b)
      .map((id) => join(this.dir, `${id}`));
    return paths.map((path) => {
      const { version, of, at } = JSON.parse(readFileSync(`${path}.json`, "utf8"));
      if (version !== VERSION) throw new Error(`The backup ${path} has format version ${version}, so upgrade evosage.`);
      return { path, of: resolve(this.dir, of), at };
    });
  }

  /** Saves every folder, once for each occasion. A failure is tried again at the next call. */
  saveOnce(occasion: unknown): Promise<void> {
    if (this.#saved && this.#saved.occasion === occasion) return this.#saved.done;
    const done = this.#inTurn(async () => {
      const tooLarge: string[] = [];
      for (const root of this.mostMB > 0 ? this.folders : []) tooLarge.push(...(await this.#save(root)).tooLarge);
      if (tooLarge.some((path) => !this.tooLarge.includes(path))) {
        const names = clip(tooLarge.join(", "), 500);
        console.warn(
          `evosage: a backup of ${this.mostMB} MB (backupMB) has no room for ${names}, so agents may only read them.`,
        );
      }
      this.tooLarge = tooLarge;
    });
    this.#saved = { occasion, done };
    done.catch(() => (this.#saved = undefined));
    return done;
  }

  async settled(): Promise<void> {
    await this.#inTurn(() => {});
  }

  /** Saves the folder as it is, and then makes it as it was. What either backup omits stays. */
  restore(backup: Backup): Promise<void> {
    return this.#inTurn(async () => {
      const root = backup.of;
      const [wanted, { entries: present }] = [await entriesOf(backup), await this.#save(root)];
      const isOmitted = (path: string): boolean =>
        path.split("/").some((_, end, parts) => wanted.get(parts.slice(0, end + 1).join("/"))?.kind === "omitted");
      for (const [path, { kind }] of [...present].reverse()) {
        const place = join(root, path);
        if (kind === "omitted" || kind === wanted.get(path)?.kind || isOmitted(path) || isLiveDatabase(place)) continue;
        if (kind !== "folder") await fs.rm(place);
        else if ((await fs.readdir(place)).length === 0) await fs.rmdir(place);
      }
      for (const [path, entry] of wanted) {
        const place = join(root, path);
        if (entry.kind === "omitted" || isDeepStrictEqual(entry, present.get(path)) || isLiveDatabase(place)) continue;
        const stats = await fs.lstat(place).catch(() => undefined);
        if (entry.kind === "folder" && stats?.isDirectory()) continue;
        const isUnsaved = stats?.isDirectory() || present.get(path)?.kind === "omitted";
        if (stats) await (isUnsaved ? fs.rename(place, `${place}.${Date.now()}`) : fs.rm(place));
        await make(entry, join(backup.path, path), place);
      }
      this.#saved = undefined;
    });
  }

  /** Puts back what a command has removed of a repository. Its read-only config is then all that git would find. */
  mendRepositories(): Promise<void> {
    return this.#inTurn(async () => {
      for (const root of this.#saved ? this.folders : []) {
        const has = (name: string): boolean => existsSync(join(root, ".git", name));
        if (!has("config") || ["HEAD", "objects", "refs"].every(has)) continue;
        const backup = this.list().findLast(({ of, path }) => of === root && existsSync(join(path, ".git/HEAD")));
        if (!backup) continue;
        for (const [path, entry] of await entriesOf(backup)) {
          if (!path.startsWith(".git/") || entry.kind === "omitted") continue;
          const stats = await fs.lstat(join(root, path)).catch(() => undefined);
          if (stats && (entry.kind !== "folder" || stats.isDirectory())) continue;
          if (stats) await fs.rm(join(root, path));
          await make(entry, join(backup.path, path), join(root, path));
        }
        console.warn(
          `evosage: an agent removed the repository in ${root}, which has been put back from ${backup.path}.`,
        );
      }
    });
  }

  async #save(root: string): Promise<{ entries: Entries; tooLarge: string[] }> {
    const { entries, sizes } = await scan(root, [...this.readOnly, ...this.folders]);
    const tooLarge: string[] = [];
    let bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
    for (const [path, size] of [...sizes].sort((a, b) => b[1] - a[1])) {
      if (bytes <= this.mostMB * MB) break;
      entries.set(path, { kind: "omitted" });
      bytes -= size;
      if (tooLarge.push(join(root, path)) <= MAX_TOO_LARGE) continue;
      throw new Error(`${root} cannot be saved in ${this.mostMB} MB, so nothing was run. Raise backupMB. ${ADVICE}`);
    }
    const all = this.list();
    const last = all.findLast(({ of }) => of === root);
    const before: Entries = last && existsSync(last.path) ? await entriesOf(last) : new Map();
    if (isDeepStrictEqual(entries, before)) return { entries, tooLarge };

    const copy = join(this.dir, `${Number(basename(all.at(-1)?.path ?? "0")) + 1}`);
    // What is there was cut short.
    await fs.rm(copy, { recursive: true, force: true });
    await fs.mkdir(entries.has("") ? this.dir : copy, { recursive: true, mode: 0o700 });
    const files = [...sizes.keys()].filter((path) => entries.get(path)!.kind === "file");
    const isShared = (path: string): boolean => isDeepStrictEqual(entries.get(path), before.get(path));
    const neededMB = files.reduce((sum, path) => sum + (isShared(path) ? 0 : sizes.get(path)! / MB), 0);
    const { free, reserve } = spaceOf(this.dir);
    if (neededMB > Math.max(free / 10, free - reserve)) {
      throw new Error(
        `${this.dir} has no room for a backup of ${Math.ceil(neededMB)} MB, so nothing was run. ${ADVICE}`,
      );
    }
    for (const [path, entry] of entries)
      if (entry.kind !== "file") await make(entry, join(root, path), join(copy, path));
    const limit = pLimit(16);
    const saveFile = async (path: string): Promise<void> => {
      const place = join(copy, path);
      if (isShared(path) && (await succeeds(fs.link(join(last!.path, path), place)))) return;
      await make(entries.get(path)!, join(root, path), place).catch((error) => {
        if (existsSync(join(root, path))) throw error;
        entries.delete(path);
      });
    };
    const results = await Promise.allSettled(files.map((path) => limit(saveFile, path)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    for (const [path, { kind }] of entries) if (kind === "folder") flush(join(copy, path));
    if (!entries.has("")) flush(copy);
    writeWhole(`${copy}.entries.json`, JSON.stringify([...entries]));
    writeWhole(`${copy}.json`, JSON.stringify({ version: VERSION, of: relative(this.dir, root), at: Date.now() }));
    return { entries, tooLarge };
  }
}

const succeeds = (work: Promise<void>): Promise<boolean> => work.then(() => true).catch(() => false);

async function entriesOf({ path }: Backup): Promise<Entries> {
  return new Map(JSON.parse(await fs.readFile(`${path}.entries.json`, "utf8")));
}

/** Follows no link. Secret files are omitted: no agent can change them, and a key should not have copies. */
async function scan(root: string, apart: readonly string[]): Promise<{ entries: Entries; sizes: Map<string, number> }> {
  const [entries, sizes] = [new Map<string, Entry>(), new Map<string, number>()];
  const visit = async (path: string, stats: Stats): Promise<void> => {
    const place = join(root, path);
    const inGit = `/${path}`.includes("/.git/");
    entries.set(path, { kind: "omitted" });
    if (entries.size > MAX_ENTRIES)
      throw new Error(`${root} has over ${MAX_ENTRIES} files, so nothing was run. ${ADVICE}`);
    if (stats.isSymbolicLink()) return void entries.set(path, { kind: "link", stamp: await fs.readlink(place) });
    if ((path && apart.includes(place)) || !(await succeeds(fs.access(place, constants.R_OK)))) return;
    if (stats.isFile() && (inGit || !isSecretFile(place))) {
      entries.set(path, { kind: "file", stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}` });
      sizes.set(path, stats.size);
    } else if (stats.isDirectory()) {
      const names = await fs.readdir(place);
      if (!inGit && (REBUILT.includes(basename(path)) || REBUILT_SIGNS.some((sign) => names.includes(sign)))) return;
      entries.set(path, { kind: "folder", mode: stats.mode & 0o777 });
      await visitAll(path, names);
    }
  };
  const visitAll = async (folder: string, names: string[]): Promise<void> => {
    const paths = names.sort().map((name) => join(folder, name));
    const all = await Promise.all(paths.map((path) => fs.lstat(join(root, path)).catch(() => undefined)));
    for (const [index, stats] of all.entries()) if (stats) await visit(paths[index], stats);
  };
  const stats = await fs.stat(root);
  // A mount may be a single file.
  await (stats.isDirectory() ? visitAll("", await fs.readdir(root)) : visit("", stats));
  return { entries, sizes };
}

async function make(entry: Entry, from: string, to: string): Promise<void> {
  if (entry.kind === "folder") await fs.mkdir(to, { mode: entry.mode | 0o700 });
  if (entry.kind === "link") await fs.symlink(entry.stamp, to);
  if (entry.kind !== "file") return;
  // Closing a database in this process would drop this process's locks on it.
  if (isLiveDatabase(from)) await promisify(execFile)("cp", [from, to]);
  else await fs.copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  const file = await fs.open(to, "r");
  await file.sync().finally(() => file.close());
}
