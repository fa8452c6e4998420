import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import { attempt } from "../../base/values.js";
import type { Files } from "../../sandbox/program.js";
import { copyEntry, type Snapshot } from "./snapshot.js";

/**
 * A copy of the project in which commands run, one at a time. What the original's commands made stays, so that builds
 * are warm. All else that a command leaves is undone before the next, so that no run can hand results to another.
 */
export class Copy {
  readonly folder = temporaryFolder("copy");
  /** Each source file, with how it looked on the disk when it was written. */
  readonly #stamps = new Map<string, string>();
  readonly #products = new Set<string>();
  readonly #originals: ReadonlySet<string>;
  #changes: Files = {};
  /** All that was there before the first change. */
  #usual?: ReadonlySet<string>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly editable: Files,
  ) {
    this.#originals = new Set(snapshot.paths);
    // The editable files are the newest, so that the first build makes again all that depends on them.
    const earlier = new Date(Date.now() - 60_000);
    for (const path of snapshot.paths) this.#write(path, Object.hasOwn(editable, path) ? undefined : earlier);
  }

  /** Makes the copy differ from the original by these files alone. A file that stays the same is not touched. */
  load(changes: Files): void {
    this.tidy();
    const before = this.#changes;
    this.#changes = changes;
    const usual = (this.#usual ??= new Set(this.#list("")));
    // What was built from an added file must go when that file goes.
    if (Object.keys(before).some((path) => !this.#originals.has(path) && !Object.hasOwn(changes, path))) {
      for (const path of this.#list("", usual)) if (!usual.has(path)) removeTemporary(join(this.folder, path));
    }
    for (const path of new Set([...Object.keys(before), ...Object.keys(changes)])) {
      if (before[path] === changes[path]) continue;
      this.#stamps.delete(path);
      if (Object.hasOwn(changes, path) || this.#originals.has(path)) this.#write(path);
      // Python takes a file of the same size, written in the same second, for the same file.
      removeTemporary(join(this.folder, dirname(path), "__pycache__"));
    }
    this.tidy();
  }

  /** Takes the files that a build has written over for its products, unless they are editable. */
  adoptRewritten(): void {
    for (const [path, stamp] of this.#stamps) {
      if (Object.hasOwn(this.editable, path) || stamp === this.#stampOf(path)) continue;
      this.#stamps.delete(path);
      this.#products.add(path);
    }
  }

  /** Removes the files that another copy has found to be products. */
  discardProductsOf(other: Copy): void {
    for (const path of other.#products) if (this.#stamps.delete(path)) removeTemporary(join(this.folder, path));
  }

  /** Undoes what commands have done, or with `keep`, adopts their new files. Returns the source files that they changed. */
  tidy(keep = false): string[] {
    const folders = new Set([...this.#originals, ...this.#stamps.keys()].flatMap(ancestorsOf));
    const intact = new Set<string>();
    const visit = (folder: string): void => {
      fs.chmodSync(join(this.folder, folder), 0o700);
      for (const entry of fs.readdirSync(join(this.folder, folder), { withFileTypes: true })) {
        const path = join(folder, entry.name);
        if (this.#stamps.has(path)) {
          if (this.#stamps.get(path) === this.#stampOf(path)) intact.add(path);
        } else if (folders.has(path) && entry.isDirectory()) visit(path);
        else if (keep && !folders.has(path)) this.#products.add(path);
        else if (folders.has(path) || !(this.#products.has(path) || entry.name === "__pycache__")) {
          removeTemporary(join(this.folder, path));
        }
      }
    };
    visit("");
    const changed = [...this.#stamps.keys()].filter((path) => !intact.has(path));
    for (const path of changed) this.#write(path);
    return changed;
  }

  /** No link is followed, since a command may have left one in place of a folder. */
  #write(path: string, modified?: Date): void {
    const target = join(this.folder, path);
    for (const folder of ancestorsOf(path).map((each) => join(this.folder, each))) {
      if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
      fs.rmSync(folder, { force: true });
      fs.mkdirSync(folder);
    }
    removeTemporary(target);
    const original = join(this.snapshot.folder, path);
    if (Object.hasOwn(this.#changes, path)) {
      const mode = this.#originals.has(path) ? fs.statSync(original).mode : undefined;
      fs.writeFileSync(target, this.#changes[path], { flag: "wx", mode });
    } else copyEntry(original, target);
    if (modified) fs.lutimesSync(target, modified, modified);
    this.#stamps.set(path, this.#stampOf(path));
  }

  /** Every entry, or with `within`, only what lies in those folders. No link is followed. */
  #list(folder: string, within?: ReadonlySet<string>): string[] {
    return fs.readdirSync(join(this.folder, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() && (within?.has(path) ?? true) ? [path, ...this.#list(path, within)] : path;
    });
  }

  #stampOf(path: string): string {
    const stats = attempt(() => fs.lstatSync(join(this.folder, path), { bigint: true }));
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "gone";
  }
}

/** The folders that lead to a relative path, outermost first. */
function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
