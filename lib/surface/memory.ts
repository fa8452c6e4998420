export { openMemory } from "../memory/memory.js";

export type { Entity, Fact, NewFact } from "../memory/facts.js";
export type { Memory, MemoryOptions } from "../memory/memory.js";
export type { TraceEvent, TraceRun } from "../memory/traces.js";
export type { Graph } from "../memory/walk.js";
