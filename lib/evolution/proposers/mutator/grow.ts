import type { Random } from "../../../base/random.js";
import { apply, atom, type Expression, isNonNegative, number, parts } from "./expression.js";
import type { Variable } from "./outline.js";

/** Options with their weights. */
export type Choices<T> = readonly (readonly [weight: number, option: T])[];

export function choose<T>(random: Random, choices: Choices<T>): T {
  return random.weighted(choices, ([weight]) => weight)[1];
}

const ZERO = number(0);
const ONE = number(1);

/** Makes random expressions of the variables at one place, from the forms of ordinary algebra. */
export class Grower {
  constructor(
    private readonly random: Random,
    private readonly variables: readonly Variable[],
  ) {}

  /** A positive number, mostly of modest size. */
  constant(): Expression {
    if (this.random.chance(0.5)) return number(this.random.pick([0.1, 0.5, 0.5, 1, 2, 2, 3, 10]));
    return number(Number(Math.exp(2 * this.random.normal() - 0.5).toPrecision(1)));
  }

  /** A number by which to scale a value, often close to 1. */
  factor(): Expression {
    if (this.random.chance(0.5)) return this.constant();
    const gap = Number((10 ** (-0.3 - 1.7 * this.random.next())).toPrecision(1));
    return number(Number((this.random.chance(0.7) ? 1 - gap : 1 + gap).toPrecision(4)));
  }

  /** The weight of a new term. A small one is more often a gain, and can be tuned up later. */
  coefficient(): Expression {
    return number(Number((10 ** (0.4 - 2 * this.random.next() ** 1.5)).toPrecision(1)));
  }

  variable(): Expression {
    if (this.variables.length === 0) return this.constant();
    return atom(this.random.weighted(this.variables, ({ weight }) => weight).text);
  }

  /** A small expression, of at most a few operations. */
  term(): Expression {
    return this.#oneOf([
      [8, () => this.variable()],
      [1, () => apply("*", this.constant(), this.variable())],
      [1, () => apply("+", this.variable(), this.constant())],
      [2, () => this.power(this.variable())],
      [4, () => apply("*", this.variable(), this.variable())],
      [1, () => apply("-", this.variable(), this.variable())],
      [1, () => this.#ratio(this.variable())],
      [1, () => this.#ratio(this.constant())],
      [1, () => this.curve(this.variable())],
      [1, () => this.clamp(this.variable())],
    ]);
  }

  /** A comparison of `subject`, or of a variable, with zero or something small. */
  condition(subject = this.variable()): Expression {
    const limit = this.#oneOf([
      [4, () => ZERO],
      [2, () => this.constant()],
      [1, () => this.variable()],
    ]);
    return apply(this.random.pick(["<", ">"]), subject, limit);
  }

  power(base: Expression): Expression {
    return apply("**", base, number(this.random.pick(isNonNegative(base) ? [0.5, 0.8, 1.2, 1.5, 2] : [2, 2, 3])));
  }

  clamp(value: Expression): Expression {
    const limit = this.#oneOf([
      [4, () => ZERO],
      [1, () => this.constant()],
      [1, () => apply("negate", this.constant())],
      [2, () => this.variable()],
    ]);
    return apply(this.random.pick(["max", "min"]), value, limit);
  }

  curve(value: Expression): Expression {
    return this.#oneOf([
      [3, () => apply("abs", value)],
      [2, () => apply(this.random.pick(["sqrt", "log1p"]), apply("abs", value))],
      [1, () => apply("negate", value)],
      [1, () => apply("tanh", value)],
      [1, () => apply("exp", this.random.chance(0.5) ? value : apply("negate", value))],
      [1, () => apply(this.random.pick(["sin", "cos", "sign"]), value)],
    ]);
  }

  /**
   * A larger expression that contains `value` once. Short additions are few and the likeliest to pay, so they get most
   * draws. Those that the run has tried on this parent are passed over, which leaves more and more to the long ones.
   */
  around(value: Expression): Expression {
    return this.random.chance(0.7) ? this.#oneStepFrom(value) : this.#anyStepFrom(value);
  }

  #oneStepFrom(value: Expression): Expression {
    return this.#oneOf([
      [5, () => apply("*", value, this.variable())],
      [3, () => apply("+", value, this.variable())],
      [1, () => apply("-", value, this.variable())],
      [2, () => apply("*", this.factor(), value)],
      [3, () => apply("max", value, ZERO)],
      [0.5, () => apply("min", value, ZERO)],
      [1, () => this.power(value)],
    ]);
  }

  #anyStepFrom(value: Expression): Expression {
    const plusOrMinus = (term: Expression): Expression => apply(this.random.chance(0.6) ? "+" : "-", value, term);
    return this.#oneOf([
      [4, () => plusOrMinus(this.term())],
      [6, () => plusOrMinus(apply("*", this.coefficient(), this.term()))],
      [0.5, () => plusOrMinus(this.constant())],
      [5, () => apply("*", value, this.term())],
      [3, () => apply("*", this.factor(), value)],
      [1, () => apply("*", value, apply("+", ONE, this.term()))],
      [1, () => apply("*", value, apply("if", this.condition(), this.factor(), ONE))],
      [1, () => this.#ratio(value)],
      [3, () => this.clamp(value)],
      [2, () => this.power(value)],
      [1.5, () => this.curve(value)],
    ]);
  }

  /** A choice between `value` and a variant of it. */
  branch(value: Expression): Expression {
    const variant = this.#oneOf([
      [3, () => apply("*", this.factor(), value)],
      [2, () => this.around(value)],
      [1, () => this.term()],
    ]);
    return apply("if", this.condition(this.random.chance(0.5) ? value : undefined), variant, value);
  }

  /** `value`, made quite different beyond a threshold of one variable, or between two. */
  step(value: Expression): Expression {
    // What a formula already depends on is likely to matter.
    const read = this.variables.filter(({ text }) => parts(value).some((part) => part.text === text));
    const subject = read.length > 0 && this.random.chance(0.6) ? atom(this.random.pick(read).text) : this.variable();
    const low = this.#ofAnySize(-1, 2);
    const high = number(Number((low.value! * 10 ** (0.15 + 0.85 * this.random.next())).toPrecision(2)));
    const test = this.random.chance(0.4)
      ? apply(this.random.pick(["<", ">"]), subject, low)
      : apply("and", apply(">", subject, low), apply("<", subject, high));
    return this.#oneOf([
      [3, () => apply(this.random.pick(["+", "-"]), value, apply("if", test, this.#ofAnySize(-1, 5), ZERO))],
      [1, () => apply("*", value, apply("if", test, this.#ofAnySize(-2, 2), ONE))],
      [1, () => apply("*", value, apply("if", test, number(this.random.pick([-1, 0])), ONE))],
    ]);
  }

  /** A number between two powers of ten. Nothing tells the size of a variable, so each is as likely. */
  #ofAnySize(least: number, most: number): Expression {
    return number(Number((10 ** (least + (most - least) * this.random.next())).toPrecision(1)));
  }

  /** The added constant keeps a variable that is zero from being a divisor. */
  #ratio(numerator: Expression): Expression {
    const divisor = this.random.chance(0.5) ? this.variable() : apply("abs", this.variable());
    return apply("/", numerator, apply("+", divisor, this.constant()));
  }

  #oneOf(forms: Choices<() => Expression>): Expression {
    return choose(this.random, forms)();
  }
}
