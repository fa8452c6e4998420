// Harbor's task folders: instruction.md, task.toml, environment/, tests/test.sh and solution/solve.sh.
import { existsSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, posix } from "node:path";
import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { readTextFile } from "../../base/text-file.js";
import { messageOf } from "../../base/text.js";
import { type Layout, layoutOf } from "./dockerfile.js";

type Variables = Readonly<Record<string, string>>;

export interface HarborTask {
  readonly name: string;
  readonly instruction: string;
  readonly split: "held-out";
  readonly kind?: string;
  readonly harbor: {
    readonly folder: string;
    /** A built image, which is used in place of the Dockerfile. */
    readonly image?: string;
    /** How the sandbox can stand in for the image, or why it cannot. */
    readonly layout: Layout | string;
    readonly workdir?: string;
    readonly network: boolean;
    readonly cpus?: number;
    readonly memoryMB?: number;
    readonly env: Variables;
    readonly buildSeconds: number;
    readonly agent: { readonly seconds?: number; readonly user?: string };
    readonly verifier: { readonly seconds: number; readonly user?: string; readonly env: Variables };
    readonly solution?: { readonly env: Variables };
  };
}

const variables = z.record(z.string(), z.string()).default({});
const amount = z.number().positive();
const phase = z.looseObject({ timeout_sec: amount.optional(), user: z.coerce.string().optional(), env: variables });
const schema = z.looseObject({
  metadata: z.looseObject({ category: z.string().optional().catch(undefined) }).prefault({}),
  agent: phase.prefault({}),
  verifier: phase.prefault({}),
  solution: phase.prefault({}),
  environment: z
    .looseObject({
      docker_image: z.string().regex(/^\w/, "expected the name of an image").optional(),
      workdir: z.string().startsWith("/").optional(),
      build_timeout_sec: amount.default(600),
      ...{ cpus: amount.optional(), memory_mb: amount.optional(), env: variables },
    })
    .prefault({}),
});
type Config = z.output<typeof schema>;

const isTask = (folder: string): boolean => existsSync(join(folder, "task.toml"));

/** The task in a folder, or the tasks in the folders that it holds. */
export function readHarborTasks(folder: string): HarborTask[] {
  const inside = (): string[] => readdirSync(folder).map((name) => join(folder, name));
  const folders = isTask(folder) ? [folder] : inside().filter(isTask).sort();
  if (folders.length === 0) throw new Error(`Neither ${folder} nor a folder in it has the task.toml of a Harbor task.`);
  return folders.map(readTask);
}

function readTask(folder: string): HarborTask {
  const config = readConfig(join(folder, "task.toml"));
  const { environment, agent, verifier, solution, metadata } = config;
  const has = (path: string): boolean => Boolean(statSync(join(folder, path), { throwIfNoEntry: false }));
  const beyond = beyondUs(config, has);
  if (beyond) throw new Error(`The task ${folder} has ${beyond}. Run it with Harbor itself, through the adapter.`);
  if (!has("tests/test.sh")) throw new Error(`The task ${folder} has no tests/test.sh.`);
  // Leading comments with a canary mark the data set, and Harbor keeps them from the agent.
  const lines = readTextFile(join(folder, "instruction.md"), 1).split("\n");
  const start = lines.findIndex((line) => !/^(<!--.*canary.*-->|#.*canary.*|)$/i.test(line.trim()));
  if (start < 0) throw new Error(`The instruction.md of ${folder} is empty.`);
  const image = environment.docker_image;
  const workdir = environment.workdir && posix.resolve(environment.workdir);
  return {
    ...{ name: basename(folder), instruction: lines.slice(start).join("\n").trim() },
    ...{ split: "held-out", kind: metadata.category },
    harbor: {
      ...{ folder, image, workdir, cpus: environment.cpus, memoryMB: environment.memory_mb },
      layout: image ? `it names ${image}` : layoutOf(join(folder, "environment"), workdir),
      network: environment.network_mode !== "no-network" && environment.allow_internet !== false,
      ...{ env: resolved(environment.env, folder), buildSeconds: environment.build_timeout_sec },
      agent: { seconds: agent.timeout_sec, user: agent.user },
      verifier: { seconds: verifier.timeout_sec ?? 600, user: verifier.user, env: resolved(verifier.env, folder) },
      solution: has("solution/solve.sh") ? { env: resolved(solution.env, folder) } : undefined,
    },
  };
}

function readConfig(path: string): Config {
  const text = readTextFile(path, 1);
  let data: unknown;
  try {
    data = (createRequire(import.meta.url)("smol-toml") as typeof import("smol-toml")).parse(text);
  } catch (error) {
    throw new Error(`${path} is not TOML: ${messageOf(error)}`, { cause: error });
  }
  return parseOptions(schema, data, path);
}

/** To ignore one of these would give a score that Harbor would not. */
function beyondUs({ steps, environment, agent, verifier }: Config, has: (path: string) => boolean): string | undefined {
  const isFilled = (list: unknown): boolean => Array.isArray(list) && list.length > 0;
  const features = {
    "several steps": isFilled(steps),
    "several containers": ["yaml", "yml"].some((end) => has(`environment/docker-compose.${end}`)),
    "a separate environment for its verifier": verifier.environment || verifier.environment_mode === "separate",
    "MCP servers or skills": isFilled(environment.mcp_servers) || environment.skills_dir,
    "a health check": environment.healthcheck,
    "an accelerator": environment.gpus || environment.tpu,
    "another system than Linux": (environment.os ?? "linux") !== "linux",
    "rules for the network": environment.network_mode === "allowlist" || agent.network_mode || verifier.network_mode,
  };
  return Object.entries(features).find(([, is]) => is)?.[0];
}

/** Harbor fills `${NAME}` from the user's environment. A task gets none of that here, so only its default counts. */
function resolved(env: Variables, folder: string): Variables {
  const entries = Object.entries(env).map(([key, value]) => {
    const [template, name, fallback] = /^\$\{([^}:]+)(?::-(.*))?\}$/.exec(value) ?? [];
    if (!template || fallback !== undefined) return [key, fallback ?? value];
    throw new Error(
      `The task ${folder} asks for your variable ${name}. Run it with Harbor itself, through the adapter.`,
    );
  });
  return Object.fromEntries(entries);
}
