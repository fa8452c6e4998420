import { costOf, NOTHING, type Spend } from "../../models/budget/spend.js";
import type { Goal } from "./goal.js";
import { preview } from "./preview.js";
import type { RunContext } from "./context.js";

/** What reaching a goal is likely to take. */
export interface Estimate extends Omit<Spend, "usd" | "seconds"> {
  readonly candidates: number;
  /** Null if a model's price is unknown. */
  readonly usd: number | null;
  /** Null until a generation has been made with the present settings. */
  readonly seconds: number | null;
  /** `history`: the average of the latest generations. `prompt`: the next prompt's size, and a guess at the replies'. */
  readonly basis: "history" | "prompt";
}

/** The generations that an average is taken over. */
const WINDOW = 10;
const CHARACTERS_PER_TOKEN = 3.5;
/** The guess at a reply, reasoning included, in tokens. */
const REPLY_TOKENS = 1500;

/** Null if the goal does not say how many candidates it needs. */
export function estimate(context: RunContext, goal: Goal): Estimate | null {
  const { engine, ensemble, history } = context;
  const { head, evaluations, settings } = engine.population;
  const wanted = Math.min(
    ((goal.generation ?? Infinity) - head.generation) * settings.batch,
    (goal.candidates ?? Infinity) - head.upto,
    (goal.evaluations ?? Infinity) - evaluations,
  );
  if (wanted === Infinity) return null;
  const candidates = Math.max(0, Math.ceil(wanted / settings.batch)) * settings.batch;

  const since = Math.max(history.last("settings")!.generation, head.generation - WINDOW);
  const basis = since < head.generation ? "history" : "prompt";
  const each = basis === "history" ? average(context, since) : guess(context);
  const asked = history.consultations.total();
  const all = (unit: "calls" | "tokens" | "usd"): number => (each[unit] + asked[unit] / head.upto) * candidates;
  const isPriced = asked.unpriced === 0 && ensemble.models.every(({ price, billsItself }) => price && !billsItself);
  return {
    candidates,
    calls: Math.round(all("calls")),
    tokens: Math.round(all("tokens")),
    usd: isPriced ? all("usd") : null,
    seconds: basis === "history" ? each.seconds * candidates : null,
    basis,
  };
}

/** An estimate as a sentence. */
export function describeEstimate({ candidates, calls, tokens, usd, seconds, basis }: Estimate): string {
  const money =
    usd === null ? "an unknown price" : `$${usd.toPrecision(2).replace(/.*e.*/, (text) => String(Number(text)))}`;
  const time = seconds === null ? "" : `, ${Math.ceil(seconds / 60)} min`;
  const source = basis === "history" ? "the latest generations" : "the next prompt";
  return `${candidates} more candidates should take about ${calls} calls, ${tokens} tokens, ${money}${time}, judging by ${source}.`;
}

/** Per candidate, over the generations after `since`. */
function average({ history }: RunContext, since: number): Spend {
  const events = history
    .events()
    .flatMap((event) => (event.kind === "generation" && event.generation > since ? [event] : []));
  const entries = history
    .entries(history.moment(since).upto, history.head().upto)
    .filter(({ origin }) => origin !== "human");
  const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / entries.length;
  const paid = [...entries, ...events.flatMap(({ reflection }) => reflection ?? [])];
  return {
    usd: mean(paid.map(({ usd }) => usd)),
    tokens: mean(paid.map(({ tokens }) => tokens)),
    calls: mean(entries.map(({ exchanges }) => exchanges.length)),
    seconds: mean(events.map(({ seconds }) => seconds)),
  };
}

/** Per candidate, from the slots of the next generation. */
function guess(context: RunContext): Spend {
  const { engine, ensemble } = context;
  const { slots } = engine.nextPlan;
  const models = slots.flatMap(({ proposer }) =>
    [ensemble.proposers.find(({ name }) => name === proposer)?.model ?? [], ensemble.judge?.model ?? []].flat(),
  );
  if (models.length === 0) return NOTHING;
  const { system, user } = preview(context, 0);
  const input = (system.length + user.length) / CHARACTERS_PER_TOKEN;
  const costs = models.map((model) =>
    costOf(model, { input, output: Math.min(REPLY_TOKENS, model.maxTokens ?? Infinity) }),
  );
  const mean = (key: keyof Spend): number => costs.reduce((sum, cost) => sum + cost[key], 0) / slots.length;
  return { usd: mean("usd"), tokens: mean("tokens"), calls: mean("calls"), seconds: 0 };
}
