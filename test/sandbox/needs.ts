import { osIsolation } from "../../lib/sandbox/backends/levels.js";
import { which } from "../../lib/sandbox/which.js";
import { skip } from "../support/skip.js";

/** Skips a suite where there is no sandbox or one of these programs is missing, except in CI. */
export function needs(...programs: string[]): void {
  before(function () {
    try {
      osIsolation();
      for (const name of programs) if (!which(name)) throw new Error(`${name} is not installed.`);
    } catch (error) {
      if (process.env.CI === "true") throw error;
      skip(this, error.message);
    }
  });
}
