import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { which } from "../which.js";

export interface Trial {
  readonly bwrap: string;
  /** Whether it can limit the size of a folder in memory. */
  readonly sizes: boolean;
  /** Why it does not work here, and what mends that. */
  readonly problem?: string;
}

const RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

const APPARMOR =
  "AppArmor keeps it from setting up its namespaces, as on Ubuntu 24.04. Load Ubuntu's profile for /usr/bin/bwrap: " +
  "`sudo apt install bubblewrap apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict " +
  "/etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`";

/** What bubblewrap's complaints mean. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/loopback: Failed RTM_NEW|setting up uid map: Permission denied/, APPARMOR],
  [
    /new namespace|mount proc|pivot_root|make \/ slave/,
    "This user may not make namespaces, as in most containers. Run evosage outside the container; on a host, allow " +
      "them with the sysctl user.max_user_namespaces or kernel.unprivileged_userns_clone",
  ],
];

/** Finds bubblewrap, and tries it with these options and command. */
export function probeBubblewrap(args: readonly string[]): Trial {
  if (process.platform !== "linux") return { bwrap: "", sizes: false, problem: "bubblewrap needs Linux" };
  const bwrap = which("bwrap");
  if (!bwrap) {
    const mend =
      existsSync(RESTRICTION) && readFileSync(RESTRICTION, "utf8").trim() === "1"
        ? `Once it is installed, ${APPARMOR}`
        : "Install it with `apt install bubblewrap` or `conda install -c conda-forge bubblewrap`";
    return { bwrap: "", sizes: false, problem: `bwrap is not on the PATH. ${mend}` };
  }
  const run = (words: readonly string[]) => spawnSync(bwrap, words, { env: {}, encoding: "utf8", timeout: 60_000 });
  const { status, stderr, error } = run(args);
  if (status === 0) return { bwrap, sizes: /--size\b/.test(run(["--help"]).stdout) };
  const complaint = stderr?.trim().split("\n")[0] || error?.message || "it did not start";
  const cause = CAUSES.find(([pattern]) => pattern.test(complaint))?.[1];
  return { bwrap, sizes: false, problem: `${bwrap} fails (${complaint})${cause ? `. ${cause}` : ""}` };
}
