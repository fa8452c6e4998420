/** The longest silence, in seconds. */
const QUIET = 15;

/** Writes a long search's best to standard error when it changes, and now and then when it does not. */
export function progressLines(): (best: string, cost: { seconds: number; attempts: number }) => void {
  let last = { best: "", seconds: -Infinity };
  return (best, { seconds, attempts }) => {
    if (best === last.best && seconds - last.seconds < QUIET) return;
    last = { best, seconds };
    console.error(`${seconds.toFixed(1).padStart(7)} s  attempt ${attempts}: ${best}`);
  };
}
