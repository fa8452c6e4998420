import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeWhole } from "../../../base/files.js";
import { isSecretFile } from "../../../base/secrets.js";
import { removeTemporary, temporaryFolder } from "../../../base/temporary.js";
import type { Files } from "../../../sandbox/program.js";
import { checkEdit } from "../../program/blocks.js";
import { readSaved } from "../../program/patch.js";
import { MAX_PROGRAM_SIZE } from "../../program/source.js";
import type { ProposalRequest } from "../proposer.js";
import { EVALUATE } from "./presets.js";

/** It speaks through files in the folder, since the sandboxes of coding agents allow nothing else. */
const SCRIPT = `#!/bin/sh
request=$(mktemp "$(dirname "$0")/request.XXXXXX") || exit
until [ -e "$request.reply" ]; do sleep 0.1; done
cat "$request.reply"
`;

/** What tools leave behind. */
const LITTER = /^(\.|node_modules$|__pycache__$|target$|venv$)|\.(orig|rej|bak)$/;

/** A folder with a copy of the parent, in which a command works. */
export class Workspace {
  readonly folder = temporaryFolder("proposal");

  constructor(private readonly request: ProposalRequest) {
    request.project?.copyTo(this.folder);
    for (const [path, text] of Object.entries({ ...request.parent.files, [EVALUATE]: SCRIPT })) {
      fs.mkdirSync(dirname(join(this.folder, path)), { recursive: true });
      fs.writeFileSync(join(this.folder, path), text, { mode: path === EVALUATE ? 0o755 : undefined });
    }
  }

  /** The program as it stands, or why there is none. */
  read(): Files | string {
    const { parent, addsFiles, project } = this.request;
    const isAdmitted = (path: string): boolean => !isSecretFile(path) && (project?.admits(path) ?? true);
    const added = addsFiles ? this.#list(this.folder).filter(isAdmitted) : [];
    const files: Record<string, string> = {};
    for (const path of new Set([...Object.keys(parent.files), ...added])) {
      const stats = fs.lstatSync(join(this.folder, path), { throwIfNoEntry: false });
      const isReadable = stats?.isFile() && stats.size <= 4 * MAX_PROGRAM_SIZE;
      const saved = isReadable && readSaved(fs.readFileSync(join(this.folder, path)));
      if (saved) files[path] = saved.text;
      else if (Object.hasOwn(parent.files, path)) return `${path} is gone, too large, or no longer UTF-8 text`;
    }
    return checkEdit(parent.files, files, addsFiles) ?? files;
  }

  /** Answers the command's calls of the evaluator until `signal` is aborted. */
  async serve(allowed: number, signal: AbortSignal): Promise<void> {
    const box = join(this.folder, dirname(EVALUATE));
    for (let used = 0; !signal.aborted; await setTimeout(50)) {
      const names = fs.existsSync(box) ? fs.readdirSync(box) : [];
      for (const name of names.filter((each) => /^request\.\w+$/.test(each) && !names.includes(`${each}.reply`))) {
        const files = used < allowed ? this.read() : `you have had your ${allowed} evaluations`;
        const outcome =
          typeof files === "string"
            ? { status: "rejected", reason: files }
            : { ...(await this.request.evaluate(files)), evaluationsLeft: allowed - ++used };
        writeWhole(join(box, `${name}.reply`), `${JSON.stringify(outcome, null, 2)}\n`);
      }
    }
  }

  remove(): void {
    removeTemporary(this.folder);
  }

  #list(folder: string): string[] {
    const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !LITTER.test(name));
    return entries.flatMap((entry) =>
      entry.isDirectory() ? this.#list(join(folder, entry.name)) : [relative(this.folder, join(folder, entry.name))],
    );
  }
}
