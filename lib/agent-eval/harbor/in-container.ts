import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { messageOf } from "../../base/text.js";
import { fingerprint } from "../source.js";
import type { HarborTask } from "./folder.js";
import type { Command, Machine } from "./machine.js";

const MAX_OUTPUT = 16 * 2 ** 20;
/** What `timeout` exits with. */
const TIMED_OUT = 124;

/** One container for the whole attempt, as Harbor has. It shares no folder with this machine. */
export async function inContainer(
  { name, harbor }: HarborTask,
  engine: string,
  signal?: AbortSignal,
): Promise<Machine> {
  const must = async (args: string[], seconds = 600): Promise<void> => {
    const { status, output } = await call(engine, args, seconds, signal);
    if (status !== 0)
      throw new Error(`${engine} ${args[0]} failed for the task ${name}: ${output.trim().slice(-1000)}`);
  };
  const context = join(harbor.folder, "environment");
  const image = harbor.image ?? `evosage-task:${fingerprint({ folder: context }).slice(0, 16)}`;
  if (harbor.image) {
    const { status } = await call(engine, ["image", "inspect", image], 60, signal);
    if (status !== 0) await must(["pull", image], harbor.buildSeconds);
  } else await must(["build", "--tag", image, context], harbor.buildSeconds);

  const id = `evosage-${randomUUID()}`;
  const options = [
    ...["--rm", "--interactive", `--name=${id}`, ...variables(harbor.env)],
    ...(harbor.network ? [] : ["--network=none"]),
    ...(harbor.workdir ? [`--workdir=${harbor.workdir}`] : []),
    ...(harbor.cpus ? [`--cpus=${harbor.cpus}`] : []),
    ...(harbor.memoryMB ? [`--memory=${Math.ceil(harbor.memoryMB)}m`] : []),
  ];
  // It lives as long as its input is open, so it ends with this process, however that ends.
  const keeper = spawn(engine, ["run", ...options, image, "sh", "-c", "echo evosage-ready; cat >/dev/null"]);
  let printed = "";
  keeper.stdin.on("error", () => {});
  const ended = new Promise((resolve) => keeper.on("close", resolve).on("error", resolve));
  const close = async (): Promise<void> => void (keeper.stdin.end(), await ended);
  const isReady = await new Promise((resolve) => {
    keeper.stderr.on("data", (chunk) => (printed = (printed + chunk).slice(-1000)));
    keeper.stdout.on(
      "data",
      (chunk) => (printed = printed.slice(-1000) + chunk).includes("evosage-ready") && resolve(true),
    );
    void ended.then(() => resolve(false));
  });
  if (!isReady) throw new Error(`${engine} run failed for the task ${name}: ${printed.trim()}`);
  const asRoot = (script: string): Promise<void> => must(["exec", "--user=0", id, "sh", "-c", script]);

  return {
    async run({ script, seconds, user, env = {}, signal }: Command) {
      const how = [...(user ? [`--user=${user}`] : []), ...variables(env)];
      const argv = ["timeout", "-k", "2", String(Math.ceil(seconds)), "bash", "-c", script];
      const { status, output } = await call(engine, ["exec", ...how, id, ...argv], seconds + 30, signal);
      const isLate = status === null || status === TIMED_OUT;
      return { output, ending: isLate ? `ran over ${seconds} s` : `exited with status ${status}` };
    },
    async reveal(folder) {
      await asRoot(`rm -rf /${folder} /logs/verifier && mkdir -p /logs/verifier && chmod 777 /logs/verifier`);
      await must(["cp", join(harbor.folder, folder), `${id}:/${folder}`]);
      await asRoot(`chmod -R a+rX /${folder}`);
    },
    close,
  };
}

const variables = (env: object): string[] => Object.entries(env).map(([key, value]) => `--env=${key}=${value}`);

/** The status is null if the client had to be ended. */
function call(
  engine: string,
  args: readonly string[],
  seconds: number,
  signal?: AbortSignal,
): Promise<{ status: number | null; output: string }> {
  return new Promise((resolve, reject) => {
    const client = spawn(engine, args, { stdio: ["ignore", "pipe", "pipe"], timeout: seconds * 1000, signal });
    let output = "";
    for (const stream of [client.stdout, client.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => output.length < MAX_OUTPUT && (output += text));
    }
    client.on("close", (status) => resolve({ status, output }));
    client.on("error", (cause) =>
      reject(signal?.aborted ? signal.reason : new Error(`Cannot run ${engine}: ${messageOf(cause)}.`, { cause })),
    );
  });
}
