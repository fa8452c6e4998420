// Scores the initial program of OpenEvolve's and ShinkaEvolve's examples, apart from its evaluator and inside it.
//   npm run bench -- folders <python> <folder>...
import { tasks } from "../lib/index.js";

const ROUNDS = 3;

async function measure(folder: string, python: string, trustPrograms: boolean): Promise<string> {
  const task = tasks.fromFolder(folder, { python, trustPrograms });
  // The first evaluation also checks that the folder works with its program apart.
  const { status, score, reason } = await task.try(task.initial[0]);
  if (status !== "ok") return `${status}: ${reason}`;
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const began = performance.now();
    await task.try(task.initial[0]);
    times.push(performance.now() - began);
  }
  return `${score} in ${Math.min(...times).toFixed(0)} ms`;
}

async function main([python, ...folders]: string[]): Promise<void> {
  console.warn = () => {};
  for (const folder of folders) {
    const report = (trusts: boolean) => measure(folder, python, trusts).catch((error: Error) => error.message);
    console.log(`${folder}\n  by default:    ${await report(false)}\n  trustPrograms: ${await report(true)}`);
  }
}

void main(process.argv.slice(2));
