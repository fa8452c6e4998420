// Who changed which file. The folders are looked at before and after each call that may write: what differs after it
// is the agent's doing, and what differs before the next one is a person's.
import { constants, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { isSecretFile } from "../../base/secrets.js";
import { realOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import { spaceOf } from "../../sandbox/process/disk.js";
import { type Database, type Format, openDatabase } from "../../store/database.js";
import { isLiveDatabase } from "../permissions/rights.js";
import type { Backups } from "../workspace/backups.js";
import { ofOtherWorkTrees, type Repository } from "../workspace/repository.js";
import { type Held, isFile, MAX_READ_MB, sizeOf, stampOf, versionAt, versionsIn } from "./versions.js";

const FORMAT: Format = {
  name: "record of an agent's changes",
  applicationId: 0x45564348,
  migrations: [
    `CREATE TABLE present (path TEXT PRIMARY KEY, version TEXT NOT NULL) WITHOUT ROWID;
     CREATE TABLE contents (version TEXT PRIMARY KEY, hash TEXT NOT NULL) WITHOUT ROWID;
     CREATE TABLE steps (
       id INTEGER PRIMARY KEY, at REAL NOT NULL, agents TEXT NOT NULL, sure INTEGER NOT NULL,
       path TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL
     );
     CREATE TABLE writers (agent TEXT NOT NULL);`,
  ],
};

/** One change of one path, which is relative to the workspace. */
export interface Step {
  readonly id: number;
  readonly at: number;
  /** Those that may have made it. None for a person's. */
  readonly agents: readonly string[];
  /** False if it may as well be a person's: it came while only a background job ran, or after a kill. */
  readonly sure: boolean;
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** A call or a job that may be changing files. */
export interface Writer {
  readonly agent: string;
  /** Its command or arguments. Among several writers, one that names a file is taken to have changed it. */
  readonly words: string;
  /** The one file that it can change, as a real path. */
  readonly only?: string;
  readonly isBackground?: boolean;
}

export interface Folders {
  readonly dir: string;
  readonly workspace: string;
  readonly roots: readonly string[];
  readonly repository?: Repository;
  /** Not looked at. */
  readonly apart: readonly string[];
  /** Whether contents are kept. Without backups, they would be of no use. */
  readonly saves: boolean;
}

export class ChangeRecord {
  /** Oldest first, without those that were undone. */
  steps: readonly Step[] = [];
  #database?: Database;
  #present = new Map<string, string>();
  readonly #hashes = new Map<string, string>();
  readonly #writers = new Set<Writer>();

  constructor(
    readonly folders: Folders,
    private readonly backups: Backups,
  ) {
    if (!existsSync(join(folders.dir, "changes.db"))) return;
    const rows = <T>(table: string): T[] => this.#open().prepare(`SELECT * FROM ${table}`).raw().all() as T[];
    this.#present = new Map(rows("present"));
    for (const [version, hash] of rows<string[]>("contents")) this.#hashes.set(version, hash);
    const stored = this.#open().prepare("SELECT * FROM steps ORDER BY id").all() as (Step & { agents: string })[];
    this.steps = stored.map((step) => ({ ...step, agents: JSON.parse(step.agents), sure: Boolean(step.sure) }));
    const killed = rows<string[]>("writers").map(([agent]) => ({ agent, words: "", isBackground: true }));
    if (killed.length > 0) this.#look(killed);
  }

  /** Call it right after a backup, which then holds every version that the record starts from. */
  begin(): void {
    if (!this.#database) this.#look([]);
  }

  /** Takes what changes from now on, until the returned function is called, for the writer's doing. */
  watch(writer: Writer): () => void {
    const before = [...this.#writers];
    this.#writers.add(writer);
    this.#look(before);
    return () => {
      const during = [...this.#writers];
      if (this.#writers.delete(writer) && this.#database?.open) this.#look(during);
    };
  }

  /** Drops steps that were taken back. */
  forget(steps: readonly Step[]): void {
    if (steps.length === 0) return;
    const ids = new Set(steps.map(({ id }) => id));
    this.#open()
      .prepare("DELETE FROM steps WHERE id IN (SELECT value FROM json_each(?))")
      .run(JSON.stringify([...ids]));
    this.steps = this.steps.filter(({ id }) => !ids.has(id));
  }

  /** Notes what a person has changed since the last call. */
  catchUp(): void {
    if (this.#database) this.#look([...this.#writers]);
  }

  /** Finds the content of a version, here or in a backup. */
  held(path: string, version: string): Held {
    if (!isFile(version)) return { version };
    const hash = this.#hashes.get(version);
    const file = hash && join(this.folders.dir, "changes", hash);
    // It was not flushed, so a power cut may have left a part of it.
    if (file && attempt(() => sha256(readFileSync(file))) === hash) return { version, file };
    return { version, file: this.backups.find(resolve(this.folders.workspace, path), stampOf(version)) };
  }

  close(): void {
    this.#database?.close();
  }

  #open(): Database {
    return (this.#database ??= openDatabase(join(this.folders.dir, "changes.db"), FORMAT));
  }

  #look(writers: readonly Writer[]): void {
    const { workspace, roots, apart } = this.folders;
    const [known, database, at] = [this.#present, this.#open(), Date.now()];
    const found = versionsIn(workspace, roots, apart, known) ?? known;
    const differing = [...new Set([...known.keys(), ...found.keys()])].filter(
      (one) => known.get(one) !== found.get(one),
    );
    // The first look finds what the backup holds.
    const changed = (known.size > 0 ? differing : []).filter((path) => {
      const place = resolve(workspace, path);
      return !isLiveDatabase(place) && (place.includes("/.git/") || !isSecretFile(place));
    });
    const saved = this.#save(changed.map((path) => [resolve(workspace, path), found.get(path) ?? ""]));
    const theirs = this.#inOtherWorkTrees(changed.filter((path) => found.has(path)));
    const first = (this.steps.at(-1)?.id ?? 0) + 1;
    const steps = changed.map((path, index) => ({
      ...{ id: first + index, at, path, before: known.get(path) ?? "", after: found.get(path) ?? "" },
      ...blame(theirs.includes(path) ? [] : writers, resolve(workspace, path)),
    }));
    database.transaction(() => {
      const put = database.prepare("REPLACE INTO present VALUES (?, ?)");
      const drop = database.prepare("DELETE FROM present WHERE path = ?");
      for (const path of differing) void (found.has(path) ? put.run(path, found.get(path)) : drop.run(path));
      const keep = database.prepare("REPLACE INTO contents VALUES (?, ?)");
      for (const version of saved) keep.run(version, this.#hashes.get(version));
      const add = database.prepare("INSERT INTO steps VALUES (@id, @at, @agents, @sure, @path, @before, @after)");
      for (const step of steps) add.run({ ...step, agents: JSON.stringify(step.agents), sure: Number(step.sure) });
      database.exec("DELETE FROM writers");
      for (const { agent } of this.#writers) database.prepare("INSERT INTO writers VALUES (?)").run(agent);
    })();
    [this.#present, this.steps] = [found, steps.length > 0 ? [...this.steps, ...steps] : this.steps];
  }

  /** Those of these written paths that come from a person's use of git in another work tree. */
  #inOtherWorkTrees(written: readonly string[]): string[] {
    const { workspace, repository } = this.folders;
    if (!repository || written.length === 0) return [];
    const places = ofOtherWorkTrees(repository, (gitDir) => this.#present.has(relative(workspace, gitDir)));
    const theirs = written.filter((path) => places.some((place) => isWithin(place, resolve(workspace, path))));
    // An agent's `git gc` rewrites the logs of every work tree.
    return theirs.some((path) => !/\/logs\/(HEAD$|refs\/)/.test(path)) ? theirs : [];
  }

  /** Keeps these files' contents, smallest first, as far as there is room. Returns the versions that it kept. */
  #save(files: readonly (readonly [place: string, version: string])[]): string[] {
    const { dir, saves } = this.folders;
    const wanted = saves ? files.filter(([, version]) => isFile(version)) : [];
    if (wanted.length === 0) return [];
    mkdirSync(join(dir, "changes"), { recursive: true, mode: 0o700 });
    const { free, reserve } = spaceOf(dir);
    let room = Math.min(MAX_READ_MB, Math.max(free / 10, free - reserve)) * 2 ** 20;
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    return wanted
      .sort((a, b) => sizeOf(a[1]) - sizeOf(b[1]))
      .flatMap(([place, version]) => {
        if ((room -= sizeOf(version)) < 0 || realOf(dirname(place)) !== dirname(place)) return [];
        const bytes = attempt(() => readFileSync(place, { flag: flag as unknown as string }));
        if (!bytes || versionAt(place) !== version) return [];
        const hash = sha256(bytes);
        writeFileSync(join(dir, "changes", hash), bytes);
        this.#hashes.set(version, hash);
        return version;
      });
  }
}

function blame(writers: readonly Writer[], place: string): Pick<Step, "agents" | "sure"> {
  const able = writers.filter(({ only }) => !only || isWithin(place, only));
  const naming = able.filter(({ only, words }) => only || words.includes(basename(place)));
  const waitedFor = able.filter(({ isBackground }) => !isBackground);
  const likely = [naming, waitedFor].find((some) => some.length > 0);
  return { agents: [...new Set((likely ?? able).map(({ agent }) => agent))], sure: Boolean(likely) };
}
