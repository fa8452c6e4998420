// This file also runs in the sandbox, so it uses nothing of Node.
import type { SequenceForm } from "./game.js";
import { Kernel } from "./kernel.js";
import type { InfoSet, Rule, RuleModule, RuleSetup } from "./rule.js";

/** The rule broke its contract, for instance with a negative weight. */
export class InvalidRule extends Error {}

export interface SolverSettings {
  /** The planned number of iterations, which a rule may use in a schedule. */
  readonly iterations: number;
  readonly parameters?: RuleSetup["parameters"];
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
 * The CFR skeleton, with alternating updates. The rule is not trusted: each of its tables has a buffer of its own, and
 * once it has seen them the solver touches them only through views that it made before.
 */
export class CfrSolver {
  /** The number of iterations done. */
  iteration = 0;
  private readonly kernel: Kernel;
  private readonly rule: Rule;
  private readonly views: Views[];
  private readonly average: Float64Array;
  private readonly record: { -readonly [K in keyof InfoSet]: InfoSet[K] };
  private player = 0;
  private reachesKnown = false;

  constructor(
    private readonly form: SequenceForm,
    kernelModule: WebAssembly.Module,
    ruleModule: RuleModule,
    { iterations, parameters }: SolverSettings,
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
    this.rule = ruleModule.createRule({ regret, instant, policy, average, ...sizes, parameters: { ...parameters } });
    const missing = COMPONENTS.find((name) => typeof this.rule?.[name] !== "function");
    if (missing) throw new InvalidRule(`createRule must return the function ${missing}`);
  }

  /** Runs iterations until `iteration` of them are done in all. */
  runUntil(iteration: number): void {
    for (; this.iteration < iteration; this.iteration++) {
      for (let player = 0; player < this.form.players; player++) this.update(player);
    }
  }

  /** A copy of the rule's cumulative policy, neither checked nor normalised. */
  averageWeights(): Float64Array {
    return this.average.slice();
  }

  private update(player: number): void {
    const { kernel, form } = this;
    const { instant, policy, kernelValue, kernelPolicy } = this.views[player];
    this.player = this.record.player = player;
    this.reachesKnown = false;
    if (this.iteration < OPENING_ITERATIONS) kernel.computeRegretsByHistory(player);
    else kernel.computeRegrets(player);
    instant.set(kernelValue);
    const { firstSet, firstAction, parent } = form;
    sweep(
      this.rule,
      this.record,
      this.iteration,
      firstSet[player],
      firstSet[player + 1],
      firstAction,
      parent,
      kernel.plan,
    );
    kernelPolicy.set(policy);
    const bad = kernel.adoptPolicy(player);
    if (bad >= 0) {
      const weights = kernel.policy.subarray(firstAction[bad], firstAction[bad + 1]).join(", ");
      throw new InvalidRule(
        `at t = ${this.iteration}, updatePolicy wrote [${weights}]; weights must be non-negative with a finite sum`,
      );
    }
    policy.set(kernelPolicy);
  }

  private counterfactualReach(index: number): number {
    if (!this.reachesKnown) this.kernel.computeReaches(this.player);
    this.reachesKnown = true;
    return this.kernel.setValue[index];
  }
}

/** The hot loop. It is small so that the JIT compiles it early, with the rule's components inlined. */
function sweep(
  rule: Rule,
  set: CfrSolver["record"],
  t: number,
  from: number,
  to: number,
  firstAction: Int32Array,
  parent: Int32Array,
  plan: Float64Array,
): void {
  for (let index = from; index < to; index++) {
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
