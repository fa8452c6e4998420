import type { AgentStatus } from "../agent/history/events.js";
import type { Attempt } from "./attempt.js";
import { signTest } from "./sign-test.js";

/** The normal quantile for 95%. */
const Z = 1.959964;

/** Dollars are null if a model's price is unknown. */
interface Cost {
  readonly usd: number | null;
  readonly tokens: number | null;
  readonly calls: number | null;
  readonly seconds: number | null;
}

/** One try of one variant at one task, with how often it used what the variants take away. */
export interface AttemptRow extends Cost, Readonly<Attempt["used"]> {
  readonly task: string;
  readonly split: string;
  readonly kind?: string;
  readonly variant: string;
  /** From 1. */
  readonly repeat: number;
  /** Null if it is unfinished, for lack of budget or of a reply. */
  readonly passed: boolean | null;
  readonly status: AgentStatus;
  readonly reason: string;
}

/** One variant's finished attempts. Costs are means per attempt. Figures are null while there is none. */
export interface VariantRow extends Cost {
  readonly variant: string;
  readonly tasks: number;
  readonly attempts: number;
  /** The share of attempts that passed, with each task counted equally, and its 95% interval. */
  readonly success: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** The tasks on which it did better and worse than `full`, and the two-sided sign test of those. */
  readonly better: number | null;
  readonly worse: number | null;
  readonly p: number | null;
}

export function summarise(rows: readonly AttemptRow[], variants: readonly string[]): VariantRow[] {
  const finishedBy = (name: string): AttemptRow[] =>
    rows.filter(({ variant, passed }) => variant === name && passed !== null);
  const full = ratesOf(finishedBy("full"));
  return variants.map((variant) => {
    const own = finishedBy(variant);
    const rates = ratesOf(own);
    const success = mean([...rates.values()]);
    // Repeats of one task tend to agree, so only tasks count as evidence.
    const [low, high] = success === null ? [null, null] : wilson(success, rates.size);
    const gains = [...rates].flatMap(([task, rate]) => (full.has(task) ? [rate - full.get(task)!] : []));
    const [better, worse] = [1, -1].map((sign) => gains.filter((gain) => Math.sign(gain) === sign).length);
    const isCompared = variant !== "full" && gains.length > 0;
    const p = Math.min(1, 2 * signTest(Math.max(better, worse), Math.min(better, worse)));
    const cost = (unit: keyof Cost): number | null => mean(own.flatMap((row) => row[unit] ?? []));
    return {
      ...{ variant, tasks: rates.size, attempts: own.length, success, low, high },
      ...(isCompared ? { better, worse, p } : { better: null, worse: null, p: null }),
      ...{ usd: cost("usd"), tokens: cost("tokens"), calls: cost("calls"), seconds: cost("seconds") },
    };
  });
}

function ratesOf(rows: readonly AttemptRow[]): Map<string, number> {
  const byTask = new Map<string, number[]>();
  for (const { task, passed } of rows) byTask.set(task, [...(byTask.get(task) ?? []), Number(passed)]);
  return new Map([...byTask].map(([task, outcomes]) => [task, mean(outcomes)!]));
}

function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : values.reduce((sum, value) => sum + value) / values.length;
}

/** Wilson's score interval, which unlike the normal one keeps its width at 0 and 1. */
function wilson(share: number, count: number): [number, number] {
  const weight = (Z * Z) / count;
  const centre = (share + weight / 2) / (1 + weight);
  const half = Math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return [share === 0 ? 0 : centre - half, share === 1 ? 1 : centre + half];
}
