// One real Neo4j for the whole test run, started as a user starts it.
import { fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { scratch } from "./scratch.js";
import { skip } from "./skip.js";

const script = fileURLToPath(new URL("../../scripts/neo4j.js", import.meta.url));

export const password = "a test's own";

let started: Promise<{ url: string; home: string }> | undefined;

/** The server's address and folder. Without Java or Maven the test is skipped, except in CI. */
export async function neo4j(context: Mocha.Context): Promise<{ url: string; home: string }> {
  if (process.env.CI !== "true" && ["java", "mvn"].some((program) => spawnSync(program, ["-version"]).error)) {
    skip(context, "Neo4j needs Java 17 and Maven");
  }
  context.timeout(900_000);
  return (started ??= start());
}

async function start() {
  const home = scratch();
  const env = { ...process.env, NEO4J_PASSWORD: password };
  const server = fork(script, ["--dir", home, "--port", "0"], { env, execArgv: [], silent: true });
  let errors = "";
  server.stderr.on("data", (text) => (errors += text));
  const [line] = await Promise.race([once(createInterface({ input: server.stdout }), "line"), once(server, "close")]);
  const url = /bolt:\/\/[\d.:]+/.exec(line)?.[0];
  if (!url) throw new Error(`Neo4j did not start:\n${errors}`);
  // The server ends when the channel to this process does, so nothing needs to wait for it.
  for (const handle of [server, server.channel, server.stdout, server.stderr]) (handle as { unref(): void }).unref();
  return { url, home };
}
