// Real repositories, so that git itself can say what is right.
import { execFileSync } from "node:child_process";
import { folderWith } from "./agents.js";

/** Runs bash in a folder, outside any sandbox, and returns what it printed. */
export const bash = (cwd: string, command: string, input?: string) =>
  execFileSync("bash", ["-ec", command], { cwd, input, encoding: "utf8", stdio: "pipe" });

/** A repository with these files in one commit, by a user called Tester. */
export function repositoryWith(files: Record<string, string>): string {
  const folder = folderWith(files);
  const identity = "git config user.name Tester; git config user.email tester@example.org";
  bash(folder, `git init -qb main; ${identity}; git add -A; git commit -qm First`);
  return folder;
}

/** Every path with its kind, mode, target and hash. Git's objects are left out, since undoing removes none. */
export function bytesIn(folder: string): string {
  const find = "find . -path '*/.git/objects' -prune -o";
  return bash(folder, `${find} -printf '%p %y %m %l\\n' | sort; ${find} -type f -exec sha1sum {} + | sort`);
}
