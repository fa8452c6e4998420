import { execFile, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Runs the built command to its end. */
export function evosage(args, options = {}): Promise<{ status: number; stdout: string; stderr: string }> {
  return new Promise((resolve) =>
    execFile(process.execPath, [main, ...args], { maxBuffer: 1 << 28, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? Number(error.code ?? -1) : 0, stdout: String(stdout), stderr: String(stderr) }),
    ),
  );
}

/** Starts the built command, for a test that ends it. */
export const launch = (args, options = {}) => spawn(process.execPath, [main, ...args], { stdio: "ignore", ...options });
