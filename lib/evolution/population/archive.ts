import { isDeepStrictEqual } from "node:util";
import type { Metrics } from "../program/candidate.js";

/** A working program, as selection sees it. */
export interface Member {
  readonly id: string;
  readonly score: number;
  readonly metrics: Metrics;
  readonly generation: number;
  readonly origin: string;
  readonly proposer: string;
  /** The island where it was born. */
  readonly island: number;
  /** Tokens in its blocks. */
  readonly size: number;
  /** Its bin on each axis of the grid. */
  readonly cell: readonly number[];
  /** How many children it has had. */
  children: number;
}

/** Sorts the higher score first, and of two equal scores the shorter program. */
export function byRank(a: Pick<Member, "score" | "size">, b: Pick<Member, "score" | "size">): number {
  return b.score - a.score || a.size - b.size;
}

/** Whether the evaluator sees no difference. An equal score is too little to tell, and so is a metric that repeats it. */
function areTwins(a: Member, b: Member): boolean {
  const saysMore = (value: number): boolean => Math.abs(value) !== Math.abs(a.score);
  return a.score === b.score && Object.values(a.metrics).some(saysMore) && isDeepStrictEqual(a.metrics, b.metrics);
}

/** A MAP-Elites grid: the best program seen in each cell. */
export class Island {
  readonly #cells = new Map<string, Member>();
  best: Member | undefined;
  /** Candidates born here since the best score last rose. */
  stall = 0;
  /** Set by a restart. The island takes no migrants, which would pull it straight back, until it stalls again. */
  sheltered = false;

  /**
   * Keeps the member if it is at least as good as its cell's elite: a tie lets the search drift over a plateau.
   * With `oneOfAKind`, it must also displace its twins, which would else fill the grid and leave no room for a
   * program that is different and not yet better.
   */
  offer(member: Member, oneOfAKind = false): void {
    const key = member.cell.join();
    const elite = this.#cells.get(key);
    if (elite && byRank(member, elite) > 0) return;
    const twins = oneOfAKind ? [...this.#cells].filter(([, other]) => areTwins(member, other)) : [];
    if (twins.some(([, twin]) => byRank(member, twin) > 0)) return;
    for (const [cell] of twins) this.#cells.delete(cell);
    this.#cells.set(key, member);
    if (!this.best || member.score > this.best.score) this.stall = 0;
    if (!this.best || byRank(member, this.best) <= 0) this.best = member;
  }

  /** Best first. */
  elites(): Member[] {
    return [...this.#cells.values()].sort(byRank);
  }

  find(id: string): Member | undefined {
    for (const member of this.#cells.values()) if (member.id === id) return member;
    return undefined;
  }
}

/** Copies each island's best program to the next island of the ring. */
export function migrate(islands: readonly Island[], oneOfAKind = false): void {
  const migrants = islands.map((island) => island.best);
  migrants.forEach((migrant, i) => {
    const next = islands[(i + 1) % islands.length];
    if (migrant && !next.sheltered) next.offer(migrant, oneOfAKind);
  });
}
