import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import type { Secrets } from "../permissions/secrets.js";
import type { ToolContext } from "../tools/tool.js";
import type { Confined } from "./confined.js";
import { decodeLoosely } from "../../base/text-file.js";

/** Files as one agent knows them: with masks for their secrets, and as they were when it last saw them. */
export class TextFiles {
  constructor(
    readonly files: Confined,
    private readonly secrets: Secrets,
    private readonly dir: string,
    private readonly caller: Pick<ToolContext, "agentId" | "since">,
  ) {}

  read(path: string): string {
    return this.#masked(path, decodeLoosely(this.files.read(path)));
  }

  /** Reads a file, which the agent may then change. */
  view(path: string): { text: string; size: number } {
    const bytes = this.files.read(path);
    this.#note(path, bytes);
    return { text: this.#masked(path, decodeLoosely(bytes)), size: bytes.length };
  }

  /** Writes what `edit` makes of a file's text, unless that would undo a change which the agent has not seen. */
  change(path: string, extent: "whole" | "part", edit: (text: string) => string): number {
    const stats = statSync(this.files.resolve(path, "write"), { throwIfNoEntry: false });
    const bytes = stats || extent === "part" ? this.files.read(path) : Buffer.alloc(0);
    if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8, and writing would damage it. Use the shell.`);
    const old = bytes.toString();
    const seen = this.#seen(path);
    // A file that was never viewed may have been read with the shell, at any time since the agent began.
    const isKnown = seen ? seen === sha256(bytes) : Math.floor(stats?.mtimeMs ?? 0) <= (this.caller.since ?? Infinity);
    const text = this.secrets.unmask(edit(this.#masked(path, old)), old);
    if (stats && !isKnown && text !== old && (seen || extent === "whole")) {
      throw new Error(`${path} has changed since you ${seen ? "read it" : "began"}. View it, then make your change.`);
    }
    if (!stats || text !== old) this.files.write(path, text);
    if (isKnown || extent === "whole") this.#note(path, Buffer.from(text));
    return Buffer.byteLength(text);
  }

  #masked(path: string, text: string): string {
    this.secrets.learn(path, text);
    return this.secrets.mask(text);
  }

  /** The file that holds the hash of what the agent last saw. The folder's name has the version of this form. */
  #record(path: string): string {
    return join(this.dir, "seen-1", this.caller.agentId, sha256(this.files.show(this.files.resolve(path))));
  }

  #seen(path: string): string | undefined {
    const record = this.#record(path);
    return existsSync(record) ? readFileSync(record, "utf8") : undefined;
  }

  #note(path: string, bytes: Buffer): void {
    if (this.#seen(path) !== sha256(bytes)) writeWhole(this.#record(path), sha256(bytes));
  }
}
