import { type Budget, BudgetExhausted } from "./budget.js";
import { NOTHING } from "./spend.js";

/** Time is reserved this many seconds ahead. */
const LEASE = 1;

/** With no limit on time nothing is reserved, and what has passed is charged this often, in seconds. */
const UNLIMITED_TICK = 60;

/** Counts time until the returned function is called. `onEnd` is called if the time runs out first. */
export function startClock(budget: Budget, onEnd: (error: unknown) => void): () => void {
  if (budget.terms.timed === false) return () => {};
  let paidUntil = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const renew = (): void => {
    const { seconds: limit } = budget.limits;
    const { seconds } = budget.charge(({ spent }) => {
      // A timer that fires late, because this thread was busy, has time to make up for.
      const owed = Math.max(0, performance.now() - paidUntil) / 1000;
      const left = (limit ?? Infinity) - spent.seconds;
      if (left < 1e-3) throw new BudgetExhausted(`The budget of ${limit} seconds is spent.`);
      return { ...NOTHING, seconds: limit === undefined ? owed : Math.min(left, LEASE + owed) };
    });
    paidUntil += seconds * 1000;
    timer = setTimeout(
      () => {
        try {
          renew();
        } catch (error) {
          onEnd(error);
        }
      },
      limit === undefined ? UNLIMITED_TICK * 1000 : Math.max(0, paidUntil - performance.now()),
    );
    if (limit === undefined) timer.unref();
  };
  renew();
  return () => {
    clearTimeout(timer);
    const unused = (paidUntil - performance.now()) / 1000;
    if (unused > 0.005 || budget.limits.seconds === undefined) budget.charge(() => ({ ...NOTHING, seconds: -unused }));
  };
}
