import type { Command } from "commander";

export function addAgent(_program: Command): void {}
