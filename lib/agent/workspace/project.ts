import { dirname, join, relative } from "node:path";
import { isWithin } from "../../base/files.js";
import { findPython, type Runtime } from "../../sandbox/native/runtimes.js";
import { attempt } from "../../base/values.js";
import type { Access } from "../permissions/access.js";
import { lentTo } from "./copies.js";
import { type Layer, layerIn } from "./layer.js";
import { type Beside, besideOf, gitSettingsAt, type Repository, repositoryOf } from "./repository.js";
import { editablesIn, findVenv } from "./venv.js";

interface Options {
  readonly dir: string;
  readonly workspace: string;
  readonly python?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** The other folders that agents may change. */
  readonly writable: readonly string[];
}

/** A workspace as its owner works in it: with its repository, its Python and the user's settings for git. */
export class Project {
  readonly repository: Repository | undefined;
  readonly beside: () => Beside | undefined;
  #layer?: Layer;
  #git?: ReturnType<typeof gitSettingsAt>;

  constructor(private readonly options: Options) {
    const { workspace, python } = options;
    if (python) findPython(python);
    this.repository = repositoryOf(workspace);
    this.beside = this.repository ? besideOf(this.repository, workspace) : () => undefined;
  }

  get layer(): Layer {
    return (this.#layer ??= layerIn(join(this.options.dir, "layers"), this.#findPython()));
  }

  /** Has the virtual environment looked for again. */
  forgetPython(): void {
    this.#layer = undefined;
  }

  /** The folder of the repository, if commands can change it and it is not in the workspace. */
  get gitOutside(): string | undefined {
    return this.beside()?.mounts.find(({ write }) => write)?.path;
  }

  /** Adds the project to the access of an agent, whose workspace may be a copy. */
  around(access: Access & { readonly workspace: string }): Access {
    const { workspace: original, env } = this.options;
    const { root, packages, python } = this.layer;
    const isCopy = access.workspace !== original && isWithin(this.options.dir, access.workspace);
    const { mounts = [], links } = this.beside() ?? {};
    const inCopy = (path: string): string => join(access.workspace, relative(original, path));
    return {
      ...access,
      mounts: [...access.mounts, ...(isCopy ? lentTo(access.workspace, original) : [])],
      layer: { root, packages, python, env, write: access.write && !isCopy },
      site: {
        ...{ workspace: access.workspace, top: this.repository?.top, links },
        mounts: isCopy ? mounts.map(({ path }) => ({ path })) : mounts,
        git: (this.#git ??= gitSettingsAt(original)),
        ...(isCopy && { original, editables: () => (python ? editablesIn(original, python).map(inCopy) : []) }),
      },
    };
  }

  /** A machine may have no Python, which matters only if one was named. */
  #findPython(): Runtime | undefined {
    const { python, workspace, dir, writable } = this.options;
    if (python) return findPython(python);
    const [top, folders] = [this.repository?.top ?? workspace, [workspace]];
    while (folders.at(-1) !== top) folders.push(dirname(folders.at(-1)!));
    const untrusted = [top, dir, ...writable, ...(this.repository ? [this.repository.common] : [])];
    return findVenv(folders, untrusted) ?? attempt(() => findPython());
  }
}
