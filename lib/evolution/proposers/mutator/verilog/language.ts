// Verilog's moves work on whole words, since synthesis already finds the small ones. Many are right only for some widths
// or values, and the task's proof sorts them out.
import type { Draft, LanguageWithMoves, Move } from "../draft.js";
import { numbersIn } from "../numbers.js";
import type { Span } from "../outline.js";
import { assignedTerms, type Term } from "./terms.js";

/** Gives the texts that could stand for a term. `text` gives any term as an operand, and `others` are those before it. */
type Rule = (term: Term, text: (term: Term) => string, others: readonly Term[]) => string[];

const KIN = ["+ | ^", "& *", "< <=", "> >=", "^ !=", "&& &", "|| |"].map((ops) => ops.split(" "));
const COMMUTES = new Set(["+", "*", "&", "|", "^"]);
/** Each operator with those that it distributes over. */
const OVER: Record<string, string[]> = {
  "*": ["+", "-"],
  "&": ["|", "^"],
  "|": ["&"],
  "<<": ["+", "-", "|", "^", "&"],
};

const isBinary = ({ op, args }: Term): boolean => args.length === 2 && op !== "{";

const relatedOperator: Rule = (term, text) => {
  const kin = isBinary(term) ? KIN.filter((ops) => ops.includes(term.op)).flat() : [];
  return kin.filter((op) => op !== term.op).map((op) => term.args.map(text).join(` ${op} `));
};

const otherSignal: Rule = (term, text, others) =>
  others
    .filter(({ op }) => op === "")
    .map(text)
    .slice(-20);

const oneSide: Rule = (term, text) =>
  (term.op === "?" ? term.args.slice(1) : isBinary(term) ? term.args : []).map(text);

/** (a + b) + c becomes a + (b + c) or (a + c) + b. */
const regroup: Rule = ({ op, args }, text) =>
  args.flatMap((inner, side) => {
    if (!COMMUTES.has(op) || args.length !== 2 || inner.op !== op || !isBinary(inner)) return [];
    const [a, b, c] = [...inner.args, args[1 - side]].map(text);
    return [`${a} ${op} (${b} ${op} ${c})`, `(${a} ${op} ${c}) ${op} ${b}`];
  });

/** For two terms with the same operator and a common operand: one such term, whose other operand joins their others. */
function share(
  left: Term,
  right: Term,
  text: (term: Term) => string,
  join: (a: string, b: string) => string,
): string[] {
  if (left.op !== right.op || !isBinary(left) || !isBinary(right)) return [];
  const [[a, b], [c, d], { op }] = [left.args.map(text), right.args.map(text), left];
  const orders = COMMUTES.has(op)
    ? [
        [c, d],
        [d, c],
      ]
    : [[c, d]];
  return orders.flatMap(([x, y]) =>
    a === x ? `${a} ${op} (${join(b, y)})` : b === y ? `(${join(a, x)}) ${op} ${b}` : [],
  );
}

/** a * b + a * c becomes a * (b + c). */
const factor: Rule = (term, text) => {
  const [left, right] = term.args;
  return isBinary(term) && OVER[left.op]?.includes(term.op)
    ? share(left, right, text, (a, b) => `${a} ${term.op} ${b}`)
    : [];
};

/** s ? a + b : c + d becomes (s ? a : c) + (s ? b : d), so that one operator serves both. */
const chooseFirst: Rule = ({ op, args: [test, left, right] }, text) => {
  if (op !== "?" || left.op !== right.op || !isBinary(left) || !isBinary(right)) return [];
  const join = (a: string, b: string): string => `${text(test)} ? ${a} : ${b}`;
  const shared = share(left, right, text, join);
  const both = [0, 1].map((side) => `(${join(text(left.args[side]), text(right.args[side]))})`);
  return shared.length > 0 ? shared : [both.join(` ${left.op} `)];
};

/** A product with 7 becomes (a << 3) - a: a shift for each digit of the number's form with signed digits. */
const shifts: Rule = (term, text) =>
  (term.op === "*" && isBinary(term) ? [0, 1] : []).flatMap((side) => {
    let rest = Number(/^(?:\d*'d)?(\d{1,9})$/.exec(text(term.args[side]))?.[1] ?? 0);
    let sum = "";
    for (let place = 0; rest > 0; place++, rest >>= 1) {
      const digit = rest & 1 && 2 - (rest & 3);
      if (digit) sum = ` ${digit > 0 ? "+" : "-"} (${text(term.args[1 - side])} << ${place})${sum}`;
      rest -= digit;
    }
    return sum ? [sum.slice(3)] : [];
  });

const isEditable = ({ outline }: Draft, { start, end }: Span): boolean =>
  outline.blocks!.some((block) => block.start <= start && end <= block.end);

/** The move that applies a rule to a random term to which it applies. */
function moveOf(rule: Rule): Move {
  return (draft) => {
    const within = (term: Term): Term[] => [term, ...term.args.flatMap(within)];
    const wholes = assignedTerms(draft.outline.text);
    const terms = wholes.flatMap(within);
    const isClosed = (term: Term): boolean =>
      term.op === "" || term.op === "{" || ((isBinary(term) || term.op === "?") && term.start < term.args[0].start);
    const text = (term: Term): string => (isClosed(term) ? draft.source(term) : `(${draft.source(term)})`);
    const first = draft.random.int(Math.max(1, terms.length));
    const order = terms.map((_, i) => (first + i) % terms.length).filter((i) => isEditable(draft, terms[i]));
    const chosen = order.find((i) => rule(terms[i], text, terms.slice(Math.max(0, i - 100), i)).length > 0);
    if (chosen === undefined) return undefined;
    const term = terms[chosen];
    const written = draft.random.pick(rule(term, text, terms.slice(Math.max(0, chosen - 100), chosen)));
    const isBare = wholes.includes(term) || /^[\w']+(\[[^\]]*\])?$/.test(written);
    const change = `${draft.source(term)} → ${written}`.replace(/\s+/g, " ");
    return draft.overwrite(term, isBare ? written : `(${written})`) ? change.slice(0, 160) : undefined;
  };
}

/** Takes some top bits off a wire that is not a port. */
const narrow: Move = (draft) => {
  const ranges = draft.outline.text.matchAll(
    /(?<=;(?:\s|\/\/.*\n){0,200})(?:wire|reg|logic)(?: signed)? *\[([1-9]\d*):0\] *(\w+)/dg,
  );
  const spans = Array.from(ranges, ({ indices, 2: name }) => ({ start: indices![1]![0], end: indices![1]![1], name }));
  const open = spans.filter((span) => isEditable(draft, span));
  if (open.length === 0) return undefined;
  const span = draft.random.pick(open);
  const top = Number(draft.source(span));
  const lower = top - 1 - (draft.random.chance(0.5) ? 0 : draft.random.int(Math.ceil(top / 2)));
  return draft.overwrite(span, String(lower)) ? `${span.name} has ${lower + 1} bits, not ${top + 1}` : undefined;
};

const numbers = numbersIn("main.v");

export const verilog: LanguageWithMoves = {
  paths: /\.s?v$/i,
  levels: ["constants", "operators", "structure"],
  outline(text, blocks) {
    const { sites, ...rest } = numbers.outline(text, blocks);
    // The range of a port must stay, and the size of a number is no setting.
    const isFixed = ({ start, end }: Span): boolean =>
      text[end] === "'" || /\b(input|output)\b[\w\s]*\[[^\]]*$/.test(text.slice(Math.max(0, start - 60), start));
    return { ...rest, sites: sites.filter((site) => !isFixed(site)), blocks };
  },
  print: numbers.print,
  moves: {
    operators: [
      [3, moveOf(relatedOperator)],
      [1, moveOf(otherSignal)],
    ],
    structure: [
      [3, moveOf(chooseFirst)],
      [3, moveOf(factor)],
      [2, moveOf(regroup)],
      [1, moveOf(shifts)],
      [1, moveOf(oneSide)],
      [1, narrow],
    ],
  },
};
