// What a command gets in the user's own folders: no secret file, and no say in what git runs later.
import { existsSync, statSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { isSecretFile } from "../../base/secrets.js";
import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import { link } from "../bundle.js";
import { type Baseline, baselineOf, disarm, keptBy } from "./disarm.js";
import { ancestorsOf, realOf, textOf } from "./git.js";
import { type Mount, mountOf, pinned, type Profile } from "../profile.js";
import { survey } from "./survey.js";
import { attempt } from "../../base/values.js";

export interface Guarded {
  readonly profile: Profile;
  /** A command that does the work of `finish` if this process dies first. */
  readonly orphaned?: readonly string[];
  /** Once the command has ended. Returns the files that were set aside. */
  finish(): string[];
}

const LOOK_MS = 1000;
const MAX_BLANK_BYTES = 2 ** 24;

/** To git, a hidden file that it tracks has the content that is in the index. Any other is ignored. */
const gitSettings = (folder: string): string => `[user]
name = evosage agent
email = agent@evosage.invalid
[gc]
autoDetach = false
[core]
excludesFile = ${JSON.stringify(join(folder, "exclude"))}
attributesFile = ${JSON.stringify(join(folder, "attributes"))}
[filter "hidden"]
clean = git cat-file blob :%f
smudge = cat
required = true
`;

const running = new Set<Baseline>();
let disarmer: string | undefined;

export function guard(profile: Profile): Guarded {
  const { personal = [], mounts } = profile;
  if (personal.length === 0) return { profile, finish: () => [] };
  const folders = personal.filter((path) => mountOf(mounts, path)?.write);
  const baseline = baselineOf(folders, [...running]);
  const isWritable = (path: string): boolean => Boolean(mountOf(mounts, path)?.write) && !personal.includes(path);
  const kept = keptBy(baseline).filter(isWritable);
  const outermost = kept.filter((path) => !ancestorsOf(path).some((folder) => kept.includes(folder)));

  const scratch = temporaryFolder("guard");
  const hidden = hide(secretsOf(profile), profile, scratch);
  // Where a folder's name makes its files secret, the folder must keep that name.
  const fixed = hidden.filter(({ path }) => !isSecretFile(basename(path)));
  const all = [...pinned([...mounts, ...outermost.map((path) => ({ path })), ...fixed]), ...hidden, { path: scratch }];
  writeFileSync(join(scratch, "gitconfig"), gitSettings(scratch));
  const script = join(scratch, "disarm.cjs");
  const call = `${(disarmer ??= link("disarm"))}.disarm(${JSON.stringify(baseline)})`;
  writeFileSync(script, `process.env.PATH = ${JSON.stringify(process.env.PATH)};\n${call}`);

  // An editor runs git every few seconds, so a long job is not left until its end.
  const setAside: string[] = [];
  const look = (): void => {
    const started = performance.now();
    setAside.push(...disarm(baseline, { isRunning: true }));
    timer = setTimeout(look, Math.max(LOOK_MS, 20 * (performance.now() - started))).unref();
  };
  let timer = setTimeout(look, LOOK_MS).unref();
  running.add(baseline);
  return {
    profile: { ...profile, mounts: all, env: { GIT_CONFIG_SYSTEM: join(scratch, "gitconfig"), ...profile.env } },
    orphaned: [process.execPath, script],
    finish() {
      running.delete(baseline);
      clearTimeout(timer);
      removeTemporary(scratch);
      return [...setAside, ...disarm(baseline)];
    },
  };
}

/** Real paths. A file that the user has mounted by name is meant to be read. */
function secretsOf({ personal = [], masked, mounts }: Profile): string[] {
  const shown = personal.filter((root) => mountOf(mounts, root) || mounts.some(({ path }) => path.startsWith(root)));
  const found = new Set([...shown.flatMap((root) => survey(root).secrets), ...(masked?.paths ?? [])].map(realOf));
  return [...found].filter((path) => mountOf(mounts, path) && !personal.includes(path));
}

/** A blank stand-in has its file's size and mode, since git takes any other for a change. */
function hide(secrets: readonly string[], { masked }: Profile, scratch: string): Mount[] {
  const patterns: string[] = [];
  const mounts = secrets.flatMap((path, index) => {
    const stats = attempt(() => statSync(path));
    if (!stats?.isFile()) return [];
    const standIn = join(scratch, `blank-${index}`);
    const content = masked?.paths.includes(path)
      ? masked.mask(textOf(path))
      : Buffer.alloc(Math.min(stats.size, MAX_BLANK_BYTES), " ");
    writeFileSync(standIn, content, { mode: stats.mode | 0o400 });
    const top = ancestorsOf(path).find((folder) => existsSync(join(folder, ".git")));
    patterns.push((top ? `/${relative(top, path)}` : basename(path)).replace(/[\s\\*[!#"]/g, "?"));
    return { path, standIn };
  });
  writeFileSync(join(scratch, "exclude"), patterns.map((pattern) => `${pattern}\n`).join(""));
  writeFileSync(join(scratch, "attributes"), patterns.map((pattern) => `${pattern} filter=hidden\n`).join(""));
  return mounts;
}
