import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import type { Game } from "../../dist/solver/tree/game.js";
import { kernelBinary } from "../../dist/solver/sources.js";
import { median } from "./measure.js";

/** One solve of one game by CFR+, on one thread. */
export interface Contender {
  readonly name: string;
  /** Runs this many more iterations, and returns their CPU time in seconds. */
  run(iterations: number): Promise<number>;
  /** Of the average policy so far. */
  nashConv(): Promise<number>;
  close(): void;
}

export interface RaceSettings {
  /** The peer's iterations in each round. */
  readonly iterations: number;
  /** Timed rounds. One more comes first, to warm up. */
  readonly rounds: number;
  /** The solvers are compared after this many of the peer's rounds, the warm-up included. Default 1. */
  readonly checkAfter?: number;
  /** By how much their NashConv may differ then. */
  readonly tolerance: number;
}

export const PEERS_SCRIPT = fileURLToPath(new URL("cfr-peers.py", import.meta.url));

/** Enough iterations for evosage to take a tenth of a second or more. */
export const roundLength = ({ nodes }: Game): number => Math.ceil(3e7 / nodes);

/** The built-in rule, called through the rule interface on a new thread, as `solve` does it. */
export async function evosage({ form }: Game): Promise<Contender> {
  const workerData = { form, kernel: await kernelBinary() };
  const worker = new Worker(new URL("cfr-evosage.js", import.meta.url), { workerData, execArgv: [] });
  const run = async (iterations: number): Promise<number> => {
    worker.postMessage(iterations);
    return (await once(worker, "message"))[0];
  };
  return { name: "evosage", run, nashConv: () => run(0), close: () => void worker.terminate() };
}

/** A program that reads a number of iterations a line, and answers each with their CPU seconds, or 0 with NashConv. */
export function program(name: string, command: string, args: readonly string[], env = process.env): Contender {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"], env });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const run = async (iterations: number): Promise<number> => {
    child.stdin.write(`${iterations}\n`);
    const { done, value } = await answers.next();
    if (done) throw new Error(`${name} ended without an answer.`);
    return Number(value);
  };
  return { name, run, nashConv: () => run(0), close: () => void child.kill() };
}

/** Times a peer and evosage in alternating rounds, and prints the result. Throws if their answers differ. */
export async function race(game: Game, peer: Contender, settings: RaceSettings): Promise<void> {
  const { iterations, rounds, checkAfter = 1, tolerance } = settings;
  const ours = await evosage(game);
  const [ourTimes, peerTimes]: number[][] = [[], []];
  try {
    console.log(`\n${game.name}, ${game.nodes.toLocaleString("en")} nodes`);
    await ours.run(checkAfter * iterations);
    const expected = await ours.nashConv();
    for (let round = 0; round <= rounds; round++) {
      peerTimes.push((await peer.run(iterations)) / iterations);
      ourTimes.push((await ours.run(roundLength(game))) / roundLength(game));
      if (round + 1 !== checkAfter) continue;
      const found = await peer.nashConv();
      console.log(`  NashConv after ${checkAfter * iterations} iterations: ${peer.name} ${found}, evosage ${expected}`);
      if (!(Math.abs(found - expected) <= tolerance)) throw new Error("The two solvers disagree.");
    }
  } finally {
    ours.close();
    peer.close();
  }
  const [our, their] = [ourTimes, peerTimes].map((times) => rounded(1e6 * median(times.slice(1))));
  console.log(`  CPU time per iteration: ${peer.name} ${their} µs, evosage ${our} µs`);
  const ratios = peerTimes.map((time, round) => time / ourTimes[round]).slice(1);
  const slower = median(ratios) < 1;
  const shown = slower ? ratios.map((ratio) => 1 / ratio) : ratios;
  const [middle, least, most] = [median(shown), Math.min(...shown), Math.max(...shown)].map(rounded);
  const verdict = slower ? `takes ${middle} times as long` : `is ${middle} times as fast`;
  console.log(`  evosage ${verdict} (median of ${rounds} warm rounds; from ${least} to ${most})`);
}

export const rounded = (number: number): string => number.toLocaleString("en", { maximumSignificantDigits: 3 });
