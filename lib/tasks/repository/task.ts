import { basename, join } from "node:path";
import { sha256 } from "../../base/hash.js";
import { parseOptions } from "../../base/options.js";
import { defineTask } from "../../evolution/define-task.js";
import { digest, hashFiles } from "../../evolution/program/source.js";
import { listFiles } from "../../evolution/proposers/prompting/listing.js";
import type { Task } from "../../evolution/task/task.js";
import { type RepositoryOptions, schema, type Settings } from "./options.js";
import { Referee } from "./referee.js";
import { assignRoles, type Roles } from "./roles.js";
import { copyEntry, entryBytes, type Snapshot, takeSnapshot } from "./snapshot.js";
import { findToolchain, type Toolchain } from "./toolchain.js";

/**
 * The task of making a project faster. It starts from the working tree of `dir` as git sees it now, and never writes
 * there. The score is the speed-up of the benchmark, and `run.patch()` gives the best change.
 */
export function fromRepository(dir: string, options: RepositoryOptions): Task {
  const settings = parseOptions(schema, options, "tasks.fromRepository");
  const snapshot = takeSnapshot(dir);
  const roles = assignRoles(snapshot, settings);
  const toolchain = findToolchain(snapshot, settings);
  const referee = new Referee(snapshot, roles, toolchain, settings);
  const { editable, styles } = roles;
  const hashes = hashesOf(snapshot, roles);
  const { edit, test, benchmark, setup, build, time, minimize, maximize, sameOutput, env } = settings;
  return defineTask({
    name: basename(snapshot.root) || "repository",
    goal: goalOf(settings, roles, toolchain),
    language: "repository",
    entry: Object.keys(editable)[0],
    initial: editable,
    baselines: { original: editable },
    addsFiles: true,
    tree: { prefix: snapshot.prefix, base: hashFiles(editable), styles, hashes },
    project: {
      copyTo: (folder) => snapshot.paths.forEach((path) => copyEntry(join(snapshot.folder, path), join(folder, path))),
      admits: (path) => roles.refusal(path) === null,
    },
    evaluate: ({ files }, context) => referee.evaluate(files, context),
    afresh:
      () =>
      ({ files }, context) =>
        referee.measureAgain(files, context),
    noisy: true,
    recheck: "reopen",
    env,
    options: {
      ...{ edit, test, benchmark, setup, build, minimize, maximize, sameOutput },
      time: (minimize ?? maximize) ? undefined : (time ?? "cpu"),
      files: digest(hashes).slice(0, 16),
    },
  });
}

const SOURCE = /\.(py[xi]?|[cm]?[jt]sx?|rs|go|[ch](c|pp|xx)?|sh|rb|java|kt|zig|jl|lua|sql)$/i;

/** The files that scores depend on. A notebook, a note or a saved result changes all the time, and counts for nothing. */
function hashesOf({ folder, paths, tracked }: Snapshot, { editable, shown, guarded }: Roles): Record<string, string> {
  const chosen = new Set([...Object.keys(editable), ...Object.keys(shown)]);
  const others = new Set([
    ...tracked,
    ...guarded.filter((path) => path.includes("/")),
    ...paths.filter((path) => SOURCE.test(path)),
  ]);
  const counts = (path: string): boolean =>
    chosen.has(path) || (others.has(path) && !/\.(ipynb|md|rst|patch)$|(^|\/)\./i.test(path));
  const hashOf = (path: string): string => sha256(entryBytes(join(folder, path))).slice(0, 16);
  return Object.fromEntries(paths.filter(counts).map((path) => [path, hashOf(path)]));
}

function goalOf(settings: Settings, { shown }: Roles, { versions }: Toolchain): string {
  const { edit, test, benchmark, build, time, minimize, maximize, sameOutput, goal } = settings;
  const clock = time === "clock" ? "time by the clock" : "CPU time, over all processes and threads and with start-up";
  const score = maximize
    ? `the ${maximize} that it prints, divided by the original's`
    : `the original's ${minimize ? `${minimize}, which it prints` : clock}, divided by the changed project's`;
  const rules = [
    `The benchmark is \`${benchmark}\`. The score is ${score}. A gain under about 3% is lost in the noise.`,
    `Every test of \`${test}\` that passes now must still pass.`,
    sameOutput && "The benchmark must print the same as it does now.",
    `A command may use ${settings.limits.memoryMB} MB, and five times as long as it takes now.`,
    build && `The project is built with \`${build}\`.`,
    versions.length > 0 && `It runs on ${versions.join(" and ")}.`,
    `Only files that match ${edit.join(", ")} may be changed or added. Tests, benchmarks and settings may not, and no package can be installed.`,
    "The result goes to the project's maintainers as a patch. Keep its behaviour for every input and its public " +
      "interface, write in its style, add no more code than the gain is worth, and do not special-case the benchmark or remember answers because it repeats inputs.",
  ];
  return [
    `Make this project ${(minimize ?? maximize) ? "do better on its benchmark" : "faster"}. ${goal ?? ""}`.trim(),
    rules.flatMap((rule) => (rule ? [`- ${rule}`] : [])).join("\n"),
    ...(Object.keys(shown).length > 0 ? ["These files are for reading only:", listFiles(shown)] : []),
  ].join("\n\n");
}
