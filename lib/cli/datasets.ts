import type { Command } from "commander";

export function addDatasets(_program: Command): void {}
