// Each function here joins two objects, which are easily swapped or left without their `await`.
import type { Skills } from "../agent/skills/open.js";
import type { RunReader } from "../evolution/run.js";
import type { Memory } from "../memory/memory.js";

export function checkSkills(skills: Skills, what: string): void {
  if (typeof skills?.draft !== "function") throw new Error(`${what}: expected skills, from await openSkills().`);
}

export function checkRun(run: RunReader, what: string): void {
  if (typeof run?.lineage !== "function") throw new Error(`${what}: expected a run, from await evolve().`);
}

export function checkMemory(memory: Memory, what: string): void {
  if (typeof memory?.remember !== "function") throw new Error(`${what}: expected a memory, from await openMemory().`);
}
