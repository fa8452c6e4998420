import { temporaryFolder } from "../../base/temporary.js";
import { environment, type Launch, type Profile } from "../profile.js";

/** Starts a command with no walls: only its environment and temporary folder are its own. */
export function bare(argv: readonly string[], profile: Profile): Launch & { readonly temporary: string } {
  const moved = profile.mounts.find(({ path, at = path }) => at !== path);
  if (moved) throw new Error(`Only bubblewrap and containers can show ${moved.path} at ${moved.at}.`);
  const temporary = temporaryFolder("tmp");
  return {
    argv,
    env: environment(profile, temporary),
    cwd: profile.cwd ?? temporary,
    ownProcesses: 0,
    cleanup: ["/bin/rm", "-rf", temporary],
    temporary,
  };
}
