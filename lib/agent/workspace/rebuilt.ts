// Folders that a program makes again. They get no backup, and what happens in them is no change.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";

const CACHES = /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.ipynb_checkpoints|\.coverage|.*\.py[co])$/;

/** Installed packages, which a project needs to run. */
export const isPackages = (path: string): boolean =>
  basename(path) === "node_modules" || ["pyvenv.cfg", "conda-meta"].some((sign) => existsSync(join(path, sign)));

/** A file or folder that only saves time, by its name or by its tag. */
export const isCache = (path: string, { byName = false } = {}): boolean =>
  CACHES.test(basename(path)) || (!byName && isTagged(path));

/** The folders that a backup omits. */
export const isRebuilt = (path: string): boolean =>
  basename(path) === "__pycache__" || isPackages(path) || isTagged(path);

const isTagged = (path: string): boolean => existsSync(join(path, "CACHEDIR.TAG"));
