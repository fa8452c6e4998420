/**
 * How much a job wants a machine that it fits on. The highest wins. All four are shares of a machine: what the job
 * needs, and what is free before it starts.
 */
export function priority(cpu: number, memory: number, freeCpu: number, freeMemory: number): number {
  // EVOLVE-BLOCK-START
  const cpuLeft = freeCpu - cpu;
  const memoryLeft = freeMemory - memory;
  return -(cpuLeft + memoryLeft);
  // EVOLVE-BLOCK-END
}
