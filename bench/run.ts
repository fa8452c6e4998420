// Runs benchmarks by name. Each is one script in this folder; what follows a name, up to the next, is passed to it.
//   npm run bench                                  the solver against OpenSpiel
//   npm run bench -- candidate search --seeds 1    two others, the second with an option
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const names = readdirSync(folder)
  .filter((file) => file.endsWith(".ts") && file !== "run.ts")
  .map((file) => file.slice(0, -3));

const words = process.argv.length > 2 ? process.argv.slice(2) : ["solver"];
if (!names.includes(words[0])) {
  console.error(`Unknown benchmark ${words[0]}. The benchmarks are ${names.join(", ")}.`);
  process.exit(1);
}
const commands: string[][] = [];
for (const word of words) {
  if (names.includes(word)) commands.push([word]);
  else commands[commands.length - 1].push(word);
}
for (const [name, ...options] of commands) {
  console.log(`\n== ${name}`);
  const script = join(folder, `${name}.ts`);
  const { status } = spawnSync(process.execPath, ["--import", "tsx", script, ...options], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
