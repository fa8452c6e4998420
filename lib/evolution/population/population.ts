import { byRank, Island, type Member, migrate } from "./archive.js";
import { Attempts, isBreakthrough } from "./attempts.js";
import { Experience } from "./experience.js";
import { cellOf } from "../program/features.js";
import { marked, type RunEvent } from "../history/events.js";
import { type Brief, type History, TURNED_AWAY, wasEvaluated } from "../history/history.js";
import { Front } from "./pareto.js";
import { Random } from "../../base/random.js";
import type { Settings } from "../history/settings.js";

/** The most programs of the Pareto front that are kept for breeding. */
const FRONT_SIZE = 100;

/** What a run's history amounts to at one moment: the archive, and all else that the next generation depends on. */
export class Population {
  /** The latest event applied. */
  head!: RunEvent;
  settings!: Settings;
  goal = "";
  hints: readonly string[] = [];
  lessons: string | null = null;
  /** Lessons of earlier runs. */
  recalled: readonly string[] = [];
  readonly islands: Island[] = [];
  front = new Front<Member>([]);
  readonly initial: Member[] = [];
  /** Each program that was once the best, in order. */
  readonly records: Member[] = [];
  readonly pinned = new Map<string, Member>();
  /** The programs that people have added since the last generation. Each breeds in the next. */
  newcomers: Member[] = [];
  readonly experience = new Experience();
  readonly restarts: { readonly generation: number; readonly island: number }[] = [];
  evaluations = 0;
  failures = 0;
  /** Candidates since the best score last rose. */
  stall = 0;
  /** Candidates since the last breakthrough. */
  plateau = 0;
  readonly attempts = new Attempts();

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

  get best(): Member | undefined {
    return this.records.at(-1);
  }

  /** Takes in the next event and the candidates that it brought. */
  apply(event: RunEvent, briefs: readonly Brief[] = this.history.briefs(this.head?.upto ?? 0, event.upto)): void {
    this.head = event;
    if (event.kind === "settings") this.#configure(event.settings);
    if (event.kind === "task") this.goal = event.task.goal;
    if (event.kind === "hints") this.hints = event.hints;
    if (event.kind === "recalled") this.recalled = event.lessons;
    if (event.kind === "pin") event.ids.forEach((id) => this.pinned.set(id, this.#member(this.history.entry(id))));
    if (event.kind === "unpin") event.ids.forEach((id) => this.pinned.delete(id));
    if (event.kind === "generation") {
      this.newcomers = [];
      this.experience.age(briefs.length);
    }
    briefs.forEach((brief) => this.#admit(brief));
    if (event.kind !== "generation" || event.generation === 0) return;
    this.lessons = event.reflection?.lessons ?? this.lessons;
    if (event.reflection?.advice) this.experience.adopt(event.reflection.advice);
    if (event.generation % this.settings.migrateEvery === 0) migrate(this.islands, this.#oneOfAKind);
    this.#restartIfStalled(event.generation);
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

  get #oneOfAKind(): boolean {
    return this.settings.dropsTwins === true && this.experience.isFlat;
  }

  #configure(settings: Settings): void {
    this.settings = settings;
    while (this.islands.length < settings.islands) this.islands.push(new Island());
    if (this.front.objectives.join() === settings.objectives.join()) return;
    this.front = new Front(settings.objectives, FRONT_SIZE);
    for (const brief of this.history.briefs(0, this.head.upto)) {
      if (brief.score !== null && !brief.duplicateOf && !this.banned.has(brief.id))
        this.front.offer(this.#member(brief));
    }
  }

  #admit(brief: Brief): void {
    const island = this.islands[brief.island];
    if (wasEvaluated(brief)) this.evaluations++;
    if (brief.score === null && !TURNED_AWAY.includes(brief.status)) this.failures++;
    if (this.head.kind === "generation" && brief.origin !== "initial") {
      this.stall++;
      this.plateau++;
      this.attempts.add(brief);
      island.stall++;
      const parent = island.find(brief.parents[0]);
      if (parent) parent.children++;
      this.experience.count(brief, island.best?.score ?? -Infinity);
    }
    if (brief.score === null || this.banned.has(brief.id)) return;

    const member = this.#member(brief);
    if (this.head.kind === "edit" || this.head.kind === "inject") this.newcomers.push(member);
    if (brief.duplicateOf !== null) return;
    if (brief.origin === "initial")
      this.initial.splice(this.initial.filter((each) => byRank(each, member) <= 0).length, 0, member);
    for (const home of brief.origin === "initial" ? this.islands : [island]) home.offer(member, this.#oneOfAKind);
    this.front.offer(member);
    if (this.best && member.score > this.best.score) this.stall = 0;
    if (this.best && isBreakthrough(member.score, this.best.score, this.records[0].score)) this.plateau = 0;
    if (!this.best || byRank(member, this.best) < 0) this.records.push(member);
  }

  /** Empties the most stalled island, other than the best program's own, and starts it again from an early record. */
  #restartIfStalled(generation: number): void {
    const { restartAfter, seed } = this.settings;
    if (restartAfter === 0 || !this.best) return;
    for (const island of this.islands) if (island.stall >= restartAfter / 2) island.sheltered = false;
    const stalls = this.islands.map(({ stall }, i) => (i === this.best!.island ? -1 : stall));
    const index = stalls.indexOf(Math.max(...stalls));
    if (stalls[index] < restartAfter) return;
    const early = this.records.slice(0, Math.ceil(this.records.length / 2));
    this.islands[index] = new Island();
    this.islands[index].offer({ ...new Random(seed, generation, "restart").pick(early), children: 0 });
    this.islands[index].sheltered = true;
    this.restarts.push({ generation, island: index });
  }

  #member(brief: Brief): Member {
    const { id, metrics, generation, origin, proposer, island, size } = brief;
    const cell = cellOf(this.settings.features, brief);
    return { id, score: brief.score!, metrics, generation, origin, proposer, island, size, cell, children: 0 };
  }
}
