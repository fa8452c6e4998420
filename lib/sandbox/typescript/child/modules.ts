export type Exports = Record<string, unknown>;

type ModuleFunction = (exports: Exports, require: (name: unknown) => Exports, math?: Math) => void;

/** The modules of a program, or those of its harness. Neither set can import from the other. */
export class Modules {
  /** Why an imported file did not compile, if one did not. */
  syntaxError: string | undefined;
  /** The `Math` that modules get if they ask for one of their own. */
  math: Math | undefined;
  private readonly units: Record<string, ModuleFunction | string> = Object.create(null);
  private readonly loaded: Record<string, Exports> = Object.create(null);

  /** `unit` is the file's module function, or the reason why it has none. */
  define(path: string, unit: unknown): void {
    this.units[normalize(path)] = unit as ModuleFunction | string;
  }

  load(file: string): Exports {
    const path = normalize(file);
    if (path in this.loaded) return this.loaded[path];
    const unit = this.units[path];
    if (typeof unit === "string") throw new SyntaxError((this.syntaxError = unit));
    const exports = (this.loaded[path] = {});
    unit(exports, (name) => this.load(this.resolve(String(name), path)), this.math);
    return exports;
  }

  private resolve(name: string, from: string): string {
    if (!/^\.\.?(\/|$)/.test(name)) {
      throw new Error(`cannot import "${name}": a program can import only its own files, by relative path`);
    }
    const path = normalize(`${from}/../${name}`);
    const guesses = [path, path.replace(/js$/, "ts"), `${path}.ts`, `${path}.js`, normalize(`${path}/index.ts`)];
    const found = guesses.find((guess) => guess in this.units);
    if (found) return found;
    throw new Error(`cannot import "${name}": the modules are ${Object.keys(this.units).sort().join(", ")}`);
  }
}

function normalize(path: string): string {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}
