// A Dockerfile that only copies files into a plain base system needs no image: the sandbox can lay out the same.
import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { isWithin } from "../../base/files.js";
import { readTextFile } from "../../base/text-file.js";

export interface Layout {
  readonly workdir: string;
  readonly env: Readonly<Record<string, string>>;
  /** Real paths in the task's `environment`, and absolute paths inside. One that ends in `/` is a folder. */
  readonly copies: readonly { readonly from: string; readonly to: string }[];
}

const PLAIN_BASE = /^(ubuntu|debian|python)(:[\w.-]+)?$/;
/** The sandbox has these from this machine, or keeps them for the tests. */
const TAKEN = /^\/(usr|bin|sbin|lib\w*|etc|dev|proc|sys|nix|gnu|tests|solution|logs|$)(\/|$)/;

/** The layout of the folder `environment`, or why it takes an image. */
export function layoutOf(context: string, workdir?: string): Layout | string {
  const layout = { workdir: "/", env: {} as Record<string, string>, copies: [] as Layout["copies"][number][] };
  const lines = readTextFile(join(context, "Dockerfile"), 1)
    .replace(/^[ \t]*(#.*)?\n/gm, "")
    .replace(/\\[ \t]*\n/g, " ")
    .split("\n");
  let bases = 0;
  const take = (word: string, args: string[]): boolean => {
    if (word === "LABEL" || word === "CMD") return true;
    // Quotes, variables, patterns and options are an engine's to read.
    if (args.length === 0 || args.some((arg) => /^-|["'$*?[\\<]/.test(arg))) return false;
    if (word === "FROM") return ++bases === 1 && PLAIN_BASE.test(args[0]);
    if (word === "WORKDIR") return Boolean((layout.workdir = posix.resolve(layout.workdir, args.join(" "))));
    if (word === "ENV" && args.every((arg) => /^\w+=/.test(arg))) {
      for (const arg of args) layout.env[arg.split("=")[0]] = arg.slice(arg.indexOf("=") + 1);
      return true;
    }
    if (word !== "COPY" || args.length < 2 || existsSync(join(context, ".dockerignore"))) return false;
    const target = args.pop()!;
    const place = posix.resolve(layout.workdir, target);
    const to = /(^|\/)\.?$/.test(target) || place === layout.workdir ? `${place}/` : place;
    for (const path of args) {
      const from = existsSync(join(context, path)) && realpathSync(join(context, path));
      if (!from || !isWithin(realpathSync(context), from)) throw new Error(`${context} has no ${path} to copy.`);
      layout.copies.push({ from, to });
    }
    return !TAKEN.test(place);
  };
  for (const line of lines.map((text) => text.trim()).filter((text) => /^[^#]/.test(text))) {
    const [word, ...args] = line.split(/\s+/);
    if (!take(word.toUpperCase(), args)) return `its Dockerfile has ${JSON.stringify(line.slice(0, 80))}`;
  }
  const own = workdir ?? layout.workdir;
  return TAKEN.test(own) ? `it works in ${own}` : { ...layout, workdir: own };
}
