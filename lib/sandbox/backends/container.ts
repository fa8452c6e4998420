import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import {
  type CommandLimits,
  environment,
  fileBlocks,
  type Launch,
  outermostFirst,
  type Profile,
  THREADS_PER_PROCESS,
} from "../profile.js";
import { which } from "../which.js";

/**
 * A shell stays as process 1, which ignores signals such as the one that `abort()` raises. It also sets the file limit,
 * since one `--ulimit` makes Podman drop the machine's own settings for the others.
 */
const INIT = 'ulimit -c 0; ulimit -f "$1"; shift; "$@"; exit $?';

const working = new Set<string>();

/** `EVOSAGE_IMAGE` names the image, and `EVOSAGE_ENGINE` the program if it is not the first of these. */
function settings(): { engine?: string; image?: string } {
  const { EVOSAGE_ENGINE: named, EVOSAGE_IMAGE: image } = process.env;
  const engine = named ? (named.includes("/") ? named : which(named)) : (which("docker") ?? which("podman"));
  return { engine, image: image?.trim() };
}

/** Why containers do not work here, if they do not. No image is ever downloaded. */
export function containerProblem(): string | undefined {
  const { engine, image } = settings();
  if (!image) return "EVOSAGE_IMAGE names no image";
  if (image.startsWith("-")) return `EVOSAGE_IMAGE is "${image}", which is not an image's name`;
  if (!engine) return `${process.env.EVOSAGE_ENGINE ?? "docker or podman"} is not on the PATH`;
  if (working.has(`${engine} ${image}`)) return undefined;
  const { status, stderr, error } = spawnSync(engine, ["image", "inspect", image], {
    encoding: "utf8",
    timeout: 60_000,
  });
  if (status === 0) return void working.add(`${engine} ${image}`);
  const cause = error?.message ?? stderr.trim().split("\n").at(-1);
  return `${basename(engine)} has no image ${image}, or is not running: ${cause}`;
}

export function inContainer(argv: readonly string[], profile: Profile, limits: CommandLimits): Launch {
  if (profile.pipes) throw new Error("A container has only standard input, output and error, and no more pipes.");
  const { engine, image } = settings() as Required<ReturnType<typeof settings>>;
  const name = `evosage-${randomUUID()}`;
  const bytes = (megabytes: number) => Math.ceil(megabytes * 2 ** 20);
  const unlessLifted = (limit: number, ...options: string[]) => (limit < Infinity ? options : []);
  const [memory, file] = [bytes(limits.memoryMB), bytes(limits.fileMB)];
  // The image knows where its own programs are.
  const env = Object.entries(environment(profile, "/tmp")).filter(([key]) => key !== "PATH" || profile.env?.PATH);
  // Without root, Podman's own root is the user already.
  const user = basename(engine).includes("podman") ? [] : [`--user=${process.getuid!()}:${process.getgid!()}`];
  const options = [
    ...["run", "--rm", "--interactive", "--pull=never", "--log-driver=none", `--name=${name}`, ...user],
    ...["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"],
    ...(profile.network ? [] : ["--network=none"]),
    ...unlessLifted(memory, `--memory=${memory}`, `--memory-swap=${memory}`),
    ...unlessLifted(limits.processes, `--pids-limit=${Math.ceil(limits.processes) + THREADS_PER_PROCESS}`),
    `--tmpfs=${["/tmp:rw,exec,mode=1777", ...unlessLifted(file, `size=${file}`)].join(",")}`,
    ...outermostFirst(profile.mounts).map(({ path, at = path, standIn = path, write }) => {
      if (/[,"\n]/.test(standIn + at)) throw new Error(`A container cannot mount ${path}: it has a comma or a quote.`);
      return `--mount=type=bind,source=${standIn},target=${at}${write ? "" : ",readonly"}`;
    }),
    `--workdir=${profile.cwd ?? "/tmp"}`,
    ...env.map(([key, value]) => `--env=${key}=${value}`),
    // Otherwise Podman passes on the user's proxy settings.
    ...(user.length ? [] : ["--http-proxy=false"]),
  ];
  return {
    argv: [engine, ...options, "--entrypoint=/bin/sh", image, "-c", INIT, "sh", fileBlocks(limits), ...argv],
    // For the engine's client alone, which finds its service through it.
    env: process.env,
    cwd: "/",
    ownProcesses: 0,
    isRemote: true,
    cleanup: [engine, "rm", "--force", ...(user.length ? [] : ["--time=0"]), name],
  };
}
