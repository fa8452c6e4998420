// This file also runs in the sandbox, so it uses nothing of Node.
import type { SequenceForm } from "./tree/game.js";
import { Kernel } from "./kernel.js";
import { averagingNewPolicy, HistoryRegrets, type Reading, visits } from "./readings.js";
import type { InfoSet, Rule, RuleModule, RuleSetup } from "./rule.js";

/** The rule broke its contract, for instance with a negative weight. */
export class InvalidRule extends Error {}

export interface SolverSettings {
  /** The planned number of iterations, which a rule may use in a schedule. */
  readonly iterations: number;
  readonly parameters?: RuleSetup["parameters"];
  readonly reading?: Reading;
}

/** One player's part of the rule's tables and of the kernel's, for copying between them. */
type Views = Readonly<Record<"instant" | "policy" | "kernelValue" | "kernelPolicy", Float64Array>>;

/**
 * Near the uniform start some regrets are exactly zero, and a rounding error of 1e-17 there turns a uniform policy into
 * a pure one. The opening iterations therefore add up regrets history by history, as OpenSpiel does, and so break
 * those ties as it does. Without this, runs on 4-player Kuhn and Goofspiel 5 part from OpenSpiel's by up to 0.05.
 */
const OPENING_ITERATIONS = 2;

const COMPONENTS = ["updateRegret", "updateAverage", "updatePolicy"] as const;

/**
 * The CFR skeleton, with alternating updates unless the reading says otherwise. The rule is not trusted: each of its
 * tables has a buffer of its own, and once it has seen them the solver touches them only through views that it
 * made before, or by index.
 */
export class CfrSolver {
  /** The number of iterations done. */
  iteration = 0;
  private readonly kernel: Kernel;
  private readonly sweep: (t: number, sets: Int32Array, from: number, to: number) => void;
  private readonly visits: Int32Array[];
  private readonly views: Views[];
  private readonly average: Float64Array;
  private readonly record: { -readonly [K in keyof InfoSet]: InfoSet[K] };
  private readonly reading: Reading;
  private readonly histories: HistoryRegrets | undefined;
  /** For each player, whether the kernel's `setValue` holds their counterfactual reaches. */
  private readonly reachesKnown: boolean[] = [];
  private player = 0;

  constructor(
    private readonly form: SequenceForm,
    kernelModule: WebAssembly.Module,
    ruleModule: RuleModule,
    { iterations, parameters, reading = "standard" }: SolverSettings,
  ) {
    const { players, size, firstSet, firstAction } = form;
    const kernel = (this.kernel = new Kernel(form, kernelModule));
    const regret = new Float64Array(size);
    const instant = new Float64Array(size);
    const policy = kernel.policy.slice(0, size);
    const average = new Float64Array(size);
    this.average = average.subarray();
    this.views = Array.from({ length: players }, (_, player) => {
      const own = (table: Float64Array): Float64Array =>
        table.subarray(firstAction[firstSet[player]], firstAction[firstSet[player + 1]]);
      return {
        instant: own(instant),
        policy: own(policy),
        kernelValue: own(kernel.value),
        kernelPolicy: own(kernel.policy),
      };
    });
    this.record = new SetRecord((index) => this.counterfactualReach(index));

    if (typeof ruleModule.createRule !== "function") throw new InvalidRule("a rule must export createRule(setup)");
    const sizes = { size, infosets: form.parent.length, players, iterations };
    let rule = ruleModule.createRule({ regret, instant, policy, average, ...sizes, parameters: { ...parameters } });
    const missing = COMPONENTS.find((name) => typeof rule?.[name] !== "function");
    if (missing) throw new InvalidRule(`createRule must return the function ${missing}`);
    this.reading = reading;
    this.visits = visits(form, reading, rule.skipForcedMoves === true);
    this.histories = reading === "average-per-history" ? new HistoryRegrets(form) : undefined;
    if (this.histories) rule = this.histories.wrap(rule, instant);
    if (reading === "average-new-policy") rule = averagingNewPolicy(rule, policy);
    // Bound, so that the JIT does not compile the rule once more inside `update`.
    this.sweep = sweep.bind(null, rule, this.record, firstAction, form.parent, kernel.plan);
  }

  /** Runs iterations until `iteration` of them are done in all. */
  runUntil(iteration: number): void {
    for (; this.iteration < iteration; this.iteration++) {
      if (this.reading === "simultaneous") this.updateTogether();
      else for (let player = 0; player < this.form.players; player++) this.update(player);
    }
  }

  /** A copy of the rule's cumulative policy, neither checked nor normalised. */
  averageWeights(): Float64Array {
    return this.average.slice();
  }

  private update(player: number): void {
    const sets = this.visits[player];
    this.measure(player);
    this.player = this.record.player = player;
    this.sweep(this.iteration, sets, 0, sets.length);
    this.adopt(player);
  }

  private updateTogether(): void {
    const { players, firstSet } = this.form;
    const [sets] = this.visits;
    for (let player = 0; player < players; player++) this.measure(player);
    for (let k = 0; k < sets.length; k++) {
      let owner = 0;
      while (firstSet[owner + 1] <= sets[k]) owner++;
      this.player = this.record.player = owner;
      this.sweep(this.iteration, sets, k, k + 1);
    }
    for (let player = 0; player < players; player++) this.adopt(player);
  }

  /** Gives the rule the player's regrets under the current policies. */
  private measure(player: number): void {
    const { kernel } = this;
    const { instant, kernelValue } = this.views[player];
    this.reachesKnown[player] = false;
    if (this.iteration < OPENING_ITERATIONS) kernel.computeRegretsByHistory(player);
    else kernel.evaluate(player, "regrets");
    instant.set(kernelValue);
    this.histories?.measure(player, kernel.policy);
  }

  /** Plays the weights that the rule wrote from now on. */
  private adopt(player: number): void {
    const { kernel } = this;
    const { policy, kernelPolicy } = this.views[player];
    kernelPolicy.set(policy);
    const bad = kernel.adoptPolicy(player);
    if (bad >= 0) {
      const { firstAction } = this.form;
      const weights = kernel.policy.subarray(firstAction[bad], firstAction[bad + 1]).join(", ");
      throw new InvalidRule(
        `at t = ${this.iteration}, updatePolicy wrote [${weights}]; weights must be non-negative with a finite sum`,
      );
    }
    policy.set(kernelPolicy);
  }

  private counterfactualReach(index: number): number {
    if (!this.reachesKnown[this.player]) this.kernel.evaluate(this.player, "reaches");
    this.reachesKnown[this.player] = true;
    return this.kernel.setValue[index];
  }
}

/** The hot loop. It is small so that the JIT compiles it early, with the rule's components inlined. */
function sweep(
  rule: Rule,
  set: CfrSolver["record"],
  firstAction: Int32Array,
  parent: Int32Array,
  plan: Float64Array,
  t: number,
  sets: Int32Array,
  from: number,
  to: number,
): void {
  for (let k = from; k < to; k++) {
    const index = sets[k];
    set.index = index;
    set.first = firstAction[index];
    set.end = firstAction[index + 1];
    set.reach = plan[parent[index]];
    rule.updateRegret(set, t);
    rule.updateAverage(set, t);
    rule.updatePolicy(set, t);
  }
}

class SetRecord implements InfoSet {
  index = 0;
  player = 0;
  first = 0;
  end = 0;
  // Not a whole number, so that the engine stores a double from the start.
  reach = NaN;
  readonly #lookUp: (index: number) => number;

  constructor(lookUp: (index: number) => number) {
    this.#lookUp = lookUp;
  }

  get counterfactualReach(): number {
    // A rule can write to `index`; without the conversion it could name any property of the kernel's array.
    return this.#lookUp(this.index | 0);
  }
}
