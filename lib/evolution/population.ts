import { byRank, Island, type Member, migrate } from "./archive.js";
import { cellOf } from "./features.js";
import { marked, type RunEvent } from "./history/events.js";
import type { Brief, History } from "./history/history.js";
import type { Tally } from "./proposer.js";
import type { Settings } from "./settings.js";

/** A try counts half as much after this many later candidates. */
const HALF_LIFE = 300;

/** What a run's history amounts to at one moment: the archive, and all else that the next generation depends on. */
export class Population {
  /** The latest event applied. */
  head!: RunEvent;
  settings!: Settings;
  islands: Island[] = [];
  best: Member | undefined;
  readonly pinned = new Map<string, Member>();
  /** The programs that people have added since the last generation. Each breeds in the next. */
  newcomers: Member[] = [];
  /** By proposer, then by operator. */
  readonly tallies = new Map<string, Record<string, Tally>>();
  evaluations = 0;
  failures = 0;

  private constructor(
    private readonly history: History,
    readonly banned: ReadonlySet<string>,
  ) {}

  /**
   * Derives the population from the events up to number `last`. A program that is banned by then is left out from the
   * start, so that those it displaced come back. Hence a ban or its undo needs a new replay.
   */
  static replay(history: History, last?: number, visit?: (population: Population) => void): Population {
    const events = history.events(last);
    const population = new Population(history, marked(events, "ban"));
    for (const event of events) {
      population.apply(event);
      visit?.(population);
    }
    return population;
  }

  /** Takes in the next event and the candidates that it brought. */
  apply(event: RunEvent, briefs: readonly Brief[] = this.history.briefs(this.head?.upto ?? 0, event.upto)): void {
    this.head = event;
    if (event.kind === "settings") {
      this.settings = event.settings;
      while (this.islands.length < event.settings.islands) this.islands.push(new Island());
    }
    if (event.kind === "pin") event.ids.forEach((id) => this.pinned.set(id, this.#member(this.history.entry(id))));
    if (event.kind === "unpin") event.ids.forEach((id) => this.pinned.delete(id));
    if (event.kind === "generation") this.#age(briefs.length);
    briefs.forEach((brief) => this.#admit(brief));
    const { generation } = event;
    if (event.kind === "generation" && generation > 0 && generation % this.settings.migrateEvery === 0) {
      migrate(this.islands);
    }
  }

  /** The pinned programs that may breed. */
  favourites(): Member[] {
    return [...this.pinned.values()].filter(({ id, score }) => score !== null && !this.banned.has(id));
  }

  /** The best, each island's elites and the pinned programs, once each, best first. */
  elites(): Member[] {
    const all = [this.best ?? [], ...this.islands.map((island) => island.elites()), this.favourites()].flat();
    return [...new Map(all.map((member) => [member.id, member])).values()].sort(byRank);
  }

  #age(candidates: number): void {
    this.newcomers = [];
    const kept = 0.5 ** (candidates / HALF_LIFE);
    for (const operators of this.tallies.values()) {
      for (const [name, { tries, gains }] of Object.entries(operators)) {
        operators[name] = { tries: tries * kept, gains: gains * kept };
      }
    }
  }

  #admit(brief: Brief): void {
    const isNew = brief.hash !== null && brief.duplicateOf === null;
    const island = this.islands[brief.island];
    if (isNew) this.evaluations++;
    if (brief.score === null) this.failures++;
    if (brief.origin !== "initial" && brief.origin !== "human") this.#count(brief, isNew);
    if (brief.score === null || this.banned.has(brief.id)) return;

    const member = this.#member(brief);
    if (brief.origin === "human") this.newcomers.push(member);
    if (!isNew) return;
    for (const home of brief.origin === "initial" ? this.islands : [island]) home.offer(member);
    if (!this.best || byRank(member, this.best) < 0) this.best = member;
  }

  #count(child: Brief, isNew: boolean): void {
    const island = this.islands[child.island];
    island.stall++;
    const parent = island.find(child.parents[0]);
    if (parent) parent.children++;
    const operators = this.tallies.get(child.proposer) ?? {};
    const { tries, gains } = operators[child.operator] ?? { tries: 0, gains: 0 };
    operators[child.operator] = { tries: tries + 1, gains: gains + Number(isNew && (child.gain ?? 0) > 0) };
    this.tallies.set(child.proposer, operators);
  }

  #member(brief: Brief): Member {
    const { id, metrics, generation, origin, island, size } = brief;
    const cell = cellOf(this.settings.features, brief);
    return { id, score: brief.score!, metrics, generation, origin, island, size, cell, children: 0 };
  }
}
