import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { probeBubblewrap } from "../backends/probe.js";
import { type Isolation, ISOLATIONS } from "../program.js";

/** Where systems keep the libraries and data that Node may be linked to. */
const SYSTEM_PATHS = [
  ...["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/nodejs", "/usr/share/icu"],
  ...["/etc/ld.so.cache", "/nix/store", "/gnu/store"],
];

let trial: { command: string[]; problem?: string } | undefined;

/** The strongest isolation that works on this machine, unless `EVOSAGE_ISOLATION` names one. */
export function detectIsolation(): Isolation {
  const named = process.env.EVOSAGE_ISOLATION;
  if (named) return checkIsolation(named, "EVOSAGE_ISOLATION");
  return tryBubblewrap().problem ? "process" : "bubblewrap";
}

/** The level at which TypeScript runs when `level` is asked for. Throws if it is unknown, or does not work here. */
export function checkIsolation(level: string, setting = "isolation"): Isolation {
  if (!ISOLATIONS.includes(level as Isolation)) {
    const names = ISOLATIONS.map((name) => `"${name}"`).join(", ");
    throw new Error(`${setting} must be one of ${names}, not ${JSON.stringify(level)}.`);
  }
  if (level === "process" || level === "none") return "process";
  const { problem } = tryBubblewrap();
  // These two are for other languages.
  if (level !== "bubblewrap") return problem ? "process" : "bubblewrap";
  if (problem) throw new Error(`bubblewrap does not work here: ${problem}. Or use the isolation "process".`);
  return level;
}

/** The command and options that go before Node's path to run it in bubblewrap. */
export function bubblewrapCommand(): readonly string[] {
  return tryBubblewrap().command;
}

function tryBubblewrap(): NonNullable<typeof trial> {
  if (trial) return trial;
  const libraries = libraryFolders();
  const options = [
    // As process 1, Node is the process whose id bubblewrap reports. The worker already has a session of its own.
    ...["--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"],
    ...[...SYSTEM_PATHS, ...libraries, process.execPath].flatMap((path) => ["--ro-bind-try", path, path]),
    // Without /proc the loader cannot find libraries by their place relative to Node, as conda's are.
    ...["--setenv", "LD_LIBRARY_PATH", libraries.join(":"), "--remount-ro", "/", "--chdir", "/"],
  ];
  const { bwrap, problem } = probeBubblewrap([...options, process.execPath, "-e", "0"]);
  return (trial = { command: [bwrap, ...options], problem });
}

/** The folders of the shared libraries that this Node has loaded, with the system's last. */
export function libraryFolders(): string[] {
  const maps = existsSync("/proc/self/maps") ? readFileSync("/proc/self/maps", "utf8") : "";
  const folders = new Set((maps.match(/\/.*\.so(\.\d+)*$/gm) ?? []).map((path) => dirname(path)));
  const isSystem = (folder: string) => Number(SYSTEM_PATHS.some((path) => `${folder}/`.startsWith(`${path}/`)));
  return [...folders].filter((folder) => !folder.includes("node_modules")).sort((a, b) => isSystem(a) - isSystem(b));
}
