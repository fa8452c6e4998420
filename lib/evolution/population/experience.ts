import { NO_YIELD, type Yield } from "./bandit.js";
import { type Brief, wasEvaluated } from "../history/history.js";

/** How often a kind of change was tried, and what its children gained, in units of a typical gain. Older tries count less. */
export interface Tally {
  readonly tries: number;
  readonly gains: number;
}

/** A try counts half as much after this many later candidates. */
const HALF_LIFE = 300;

/** The reward for a child that beats its parent but not its island's best. */
const SMALL_GAIN = 0.25;

/** The most meta-prompts in use at once, the empty one included. */
const MAX_ADVICE = 6;

/** How many of the latest gains, and of the latest losses, are kept for a model to reflect on. */
const EXAMPLES = 5;

/** An operator is credited with each gain in units of the mean of about this many recent ones, up to a limit. */
const GAIN_WINDOW = 20;
const MAX_CREDIT = 3;

/** A search is flat when this share of its recent children, which are at least this many, tie with their parents. */
const FLAT = { ties: 0.2, children: 100 };

/** What has worked lately: by operator, by proposer and by meta-prompt. */
export class Experience {
  /** By proposer, then by operator. */
  readonly operators = new Map<string, Record<string, Tally>>();
  readonly proposers = new Map<string, Yield>();
  /** The meta-prompts in use. The empty one always stays, as the control. */
  readonly advice = new Map<string, Yield>([["", NO_YIELD]]);

  /** The recent working children, and the share of them that scored exactly as their parents did. */
  #working = 0;
  #ties = 0;
  #typicalGain = 0;
  #gainCount = 0;
  #gains: string[] = [];
  #losses: string[] = [];

  /** Whether many changes change nothing, as when only the order of a formula's values matters. */
  get isFlat(): boolean {
    return this.#working >= FLAT.children && this.#ties >= FLAT.ties;
  }

  /** The ids of the latest children that beat their parent, then of those that did not. */
  changes(): string[] {
    return [...this.#gains, ...this.#losses];
  }

  /** Lets the past fade, before a generation of this many candidates is counted. */
  age(candidates: number): void {
    const kept = 0.5 ** (candidates / HALF_LIFE);
    this.#working *= kept;
    for (const tallies of this.operators.values()) {
      for (const [name, { tries, gains }] of Object.entries(tallies)) {
        tallies[name] = { tries: tries * kept, gains: gains * kept };
      }
    }
    for (const yields of [this.proposers, this.advice]) {
      for (const [name, { tries, reward, usd }] of yields) {
        yields.set(name, { tries: tries * kept, reward: reward * kept, usd: usd * kept });
      }
    }
  }

  /** Counts a proposed child. `record` is the best score of its island before it. */
  count(child: Brief, record: number): void {
    const gained = child.duplicateOf === null && (child.gain ?? 0) > 0;
    if (child.duplicateOf === null && child.gain !== null) {
      this.#ties += (Number(child.gain === 0) - this.#ties) / ++this.#working;
    }
    if (gained) this.#gains = [...this.#gains, child.id].slice(-EXAMPLES);
    else if (wasEvaluated(child)) this.#losses = [...this.#losses, child.id].slice(-EXAMPLES);
    if (gained) this.#typicalGain += (child.gain! - this.#typicalGain) / Math.min(++this.#gainCount, GAIN_WINDOW);
    const credit = gained ? Math.min(MAX_CREDIT, child.gain! / this.#typicalGain) : 0;
    const tallies = this.operators.get(child.proposer) ?? {};
    const { tries, gains } = tallies[child.operator] ?? { tries: 0, gains: 0 };
    tallies[child.operator] = { tries: tries + 1, gains: gains + credit };
    this.operators.set(child.proposer, tallies);

    const reward = !gained ? 0 : child.score! > record ? 1 : SMALL_GAIN;
    const add = (old: Yield, usd: number): Yield => ({
      tries: old.tries + 1,
      reward: old.reward + reward,
      usd: old.usd + usd,
    });
    this.proposers.set(child.proposer, add(this.proposers.get(child.proposer) ?? NO_YIELD, child.usd));
    const advised = child.advice === null ? undefined : this.advice.get(child.advice);
    if (advised) this.advice.set(child.advice!, add(advised, 0));
  }

  /** Takes in a new meta-prompt, in place of the one whose children have gained least if there is no room. */
  adopt(advice: string): void {
    if (this.advice.has(advice)) return;
    if (this.advice.size >= MAX_ADVICE) {
      const rate = ({ tries, reward }: Yield): number => (reward + 0.5) / (tries + 2);
      const [worst] = [...this.advice].slice(1).reduce((a, b) => (rate(b[1]) < rate(a[1]) ? b : a));
      this.advice.delete(worst);
    }
    this.advice.set(advice, NO_YIELD);
  }
}
