import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, openSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { pythonWith } from "./python.js";
import getPort from "get-port";

const cache = fileURLToPath(new URL("../../.cache", import.meta.url));

const runs = (program: string): boolean => spawnSync(program, ["--version"]).status === 0;

/** llama.cpp's server: the one on PATH, or else conda-forge's, which is installed into .cache/. */
function llamaServer(): string {
  const prefix = join(cache, "llama.cpp");
  const own = join(prefix, "bin", "llama-server");
  const found = ["llama-server", own].find(runs);
  if (found) return found;
  const installer = ["micromamba", "mamba", "conda"].find(runs);
  if (!installer)
    throw new Error("Put llama.cpp's llama-server on PATH, or micromamba to install it from conda-forge.");
  console.error("Installing llama.cpp into .cache/llama.cpp");
  const options = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  execFileSync(installer, ["create", ...options, "llama.cpp=*=cpu*"], { stdio: "inherit" });
  return own;
}

/** The path of a GGUF file: the one given, or one made in .cache/ from a SmolLM2 repository on Hugging Face. */
function weightsOf(model: string): string {
  if (model.endsWith(".gguf")) return model;
  const path = join(cache, "models", `${basename(model)}.gguf`);
  if (existsSync(path)) return path;
  const [python] = ["gguf", "huggingface_hub", "safetensors"].map((name) => pythonWith(name, name));
  console.error(`Downloading ${model} into .cache/models`);
  execFileSync(python, [fileURLToPath(new URL("to-gguf.py", import.meta.url)), model, path], { stdio: "inherit" });
  return path;
}

/** Serves a model on loopback, one request at a time, until `stop` is called or this process ends. */
export async function serve(model: string, threads: number, context = 2048): Promise<{ url: string; stop(): void }> {
  mkdirSync(join(cache, "models"), { recursive: true });
  const [program, weights] = [llamaServer(), weightsOf(model)];
  const port = await getPort({ host: "127.0.0.1" });
  const logPath = join(cache, "llama-server.log");
  const log = openSync(logPath, "w");
  const options = { model: weights, host: "127.0.0.1", port, threads, "ctx-size": context, parallel: 1 };
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  if (weights !== model) flags.push("--chat-template-file", fileURLToPath(new URL("smollm2.jinja", import.meta.url)));
  const server = spawn(program, [...flags, "--jinja"], {
    stdio: ["ignore", log, log],
    env: { ...process.env, OMP_NUM_THREADS: String(threads), MKL_NUM_THREADS: String(threads) },
  });
  const stop = (): void => void server.kill();
  process.on("exit", stop);
  process.once("SIGTERM", () => process.exit(1));
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if ((server.exitCode ?? server.signalCode) !== null) throw new Error(`llama-server has ended. See ${logPath}.`);
    await sleep(500);
  }
  return { url, stop };
}
